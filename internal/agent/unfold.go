package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
)

// Unfolded is a tool's whole input or output, of which a transcript has only a summary.
type Unfolded struct {
	Text string
	// Language names the text's syntax, or a file that is written in it. It is empty for plain text.
	Language string
}

// Unfold finds the tool call or result, as kind says, in an event's raw line. Of a line that it does not know, it returns all.
func Unfold(kind Kind, raw string) Unfolded {
	for _, unfold := range []func(Kind, []byte) (Unfolded, bool){unfoldClaude, unfoldCodex, unfoldGemini} {
		if found, ok := unfold(kind, []byte(raw)); ok {
			return found
		}
	}
	return indented([]byte(raw))
}

func unfoldClaude(_ Kind, raw []byte) (Unfolded, bool) {
	var in claudeLine
	if json.Unmarshal(raw, &in) != nil {
		return Unfolded{}, false
	}
	for _, b := range in.Message.Content {
		switch b.Type {
		case "tool_use":
			return unfoldInput(b.Input), true
		case "tool_result":
			return Unfolded{Text: b.output()}, true
		}
	}
	return Unfolded{}, false
}

// unfoldCodex needs the kind, since a finished command's line holds both call and result. Of an edit, Codex tells only the paths.
func unfoldCodex(kind Kind, raw []byte) (Unfolded, bool) {
	var in codexLine
	if json.Unmarshal(raw, &in) != nil {
		return Unfolded{}, false
	}
	switch item := in.Item; {
	case item.Command != "" && kind == ToolResult:
		return Unfolded{Text: item.Output}, true
	case item.Command != "":
		return Unfolded{item.Command, "bash"}, true
	case len(item.Changes) > 0:
		return Unfolded{Text: strings.Join(item.paths(), "\n")}, true
	}
	return Unfolded{}, false
}

func unfoldGemini(_ Kind, raw []byte) (Unfolded, bool) {
	var in geminiLine
	if json.Unmarshal(raw, &in) != nil {
		return Unfolded{}, false
	}
	if in.Type == "tool_use" {
		return unfoldInput(in.Parameters), true
	}
	return Unfolded{Text: cmp.Or(in.Error.Message, in.Output)}, in.Type == "tool_result"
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
