package agent

import (
	"cmp"
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// Kind says what an event is.
type Kind string

// The kinds of event.
const (
	Started    Kind = "started"     // Session is set
	Said       Kind = "said"        // the model really answered; never an API error
	ToolCall   Kind = "tool_call"   // Text is a one-line summary
	ToolResult Kind = "tool_result" // Failed tells an error
	Retry      Kind = "retry"       // the provider failed and will be asked again
	Output     Kind = "output"      // a plain line, or one from stderr
	Other      Kind = "other"       // noise, unless it has Text
)

const (
	maxEventText = 64 << 10
	maxSummary   = 300
)

// Event is one thing that an agent did. Its text is valid UTF-8 of at most
// 64 KB, but may hold secrets and terminal escapes.
type Event struct {
	Kind                Kind
	Text, Tool, Session string
	Failed              bool
	Spent               bool // the run's usage has risen
	// Raw is the line of output. If one line gives several events, Raw is set on the first tool call, or else on the first event.
	Raw string
}

// Line renders the event for a transcript. It is empty for noise.
func (e Event) Line() string {
	switch {
	case e.Kind == Started:
		return "session " + e.Session
	case e.Kind == ToolCall:
		return strings.TrimSpace("→ " + e.Tool + " " + e.Text)
	case e.Kind == ToolResult && e.Failed:
		return "  ✗ " + summary(e.Text)
	case strings.TrimSpace(e.Text) == "":
		return ""
	case e.Kind == ToolResult:
		return "  ✓ " + summary(e.Text)
	}
	return e.Text
}

// arguments are those that best describe a tool call.
type arguments struct {
	Command, Pattern, URL, Query, Description string
	File                                      string `json:"file_path"`
}

func parseArguments(input json.RawMessage) (args arguments) {
	_ = json.Unmarshal(input, &args) // a tool may take anything
	return args
}

func describeCall(input json.RawMessage) string {
	a := parseArguments(input)
	return summary(cmp.Or(a.Command, a.File, a.Pattern, a.URL, a.Query, a.Description, string(input)))
}

// summary squeezes text into one short line.
func summary(text string) string {
	short := strings.Join(strings.Fields(cut(text, 8*maxSummary)), " ")
	if len(short) > maxSummary {
		return cut(short, maxSummary) + "…"
	}
	return short
}

// cut returns the start of text as valid UTF-8 of at most limit bytes.
func cut(text string, limit int) string {
	text = strings.ToValidUTF8(text[:min(len(text), limit+utf8.UTFMax)], "\uFFFD")
	// The copy lets go of what may be megabytes behind it.
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), limit)], ""))
}

// tail keeps the end of a growing text.
type tail struct {
	limit int
	text  []byte
}

func (t *tail) addLine(text string) {
	t.text = append(append(t.text, text...), '\n')
	if len(t.text) > 2*t.limit {
		t.text = append(t.text[:0], t.end()...)
	}
}

func (t *tail) end() []byte { return t.text[max(0, len(t.text)-t.limit):] }

func (t *tail) String() string {
	return strings.TrimRight(strings.ToValidUTF8(string(t.end()), ""), "\n")
}
