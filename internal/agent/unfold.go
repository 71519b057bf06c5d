package agent

import (
	"bytes"
	"encoding/json"
	"strings"
)

// Unfolded is a tool's whole input or output, of which a transcript has only a summary.
type Unfolded struct {
	Text string
	// Language names the text's syntax, or a file that is written in it. It is empty for plain text.
	Language string
}

// Unfold finds the tool call or result in an event's raw line. Of a line that it does not know, it returns all.
func Unfold(raw string) Unfolded {
	var in claudeLine
	if json.Unmarshal([]byte(raw), &in) == nil {
		for _, b := range in.Message.Content {
			switch b.Type {
			case "tool_use":
				return unfoldInput(b.Input)
			case "tool_result":
				return Unfolded{Text: b.output()}
			}
		}
	}
	return indented([]byte(raw))
}

func unfoldInput(input []byte) Unfolded {
	var in struct {
		Command, Content string
		File             string `json:"file_path"`
		Old              string `json:"old_string"`
		New              string `json:"new_string"`
	}
	_ = json.Unmarshal(input, &in) // what does not fit is shown as JSON
	switch {
	case in.Command != "":
		return Unfolded{in.Command, "bash"}
	case in.Content != "":
		return Unfolded{in.Content, in.File}
	case in.Old != "":
		return Unfolded{marked("-", in.Old) + marked("+", in.New), "diff"}
	}
	return indented(input)
}

func marked(mark, text string) string {
	return mark + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+mark) + "\n"
}

func indented(text []byte) Unfolded {
	var out bytes.Buffer
	if json.Indent(&out, text, "", "  ") != nil {
		return Unfolded{Text: string(text)}
	}
	return Unfolded{out.String(), "json"}
}
