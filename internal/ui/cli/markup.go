package cli

import (
	"fmt"
	"reflect"
	"strings"

	"railyard/internal/sys/safetext"
)

// markup is text that is safe for a terminal: its only escapes are the colours put there by this file. Everything else
// that is printed passes through safetext first.
type markup string

// inert makes one line of any value.
func inert(v any) markup {
	if m, ok := v.(markup); ok {
		return m
	}
	return markup(safetext.Line(fmt.Sprint(v)))
}

// markupf formats like fmt.Sprintf, with every string among the arguments made inert.
func markupf(format markup, args ...any) markup {
	safe := make([]any, len(args))
	for i, arg := range args {
		safe[i] = arg
		if reflect.ValueOf(arg).Kind() == reflect.String {
			safe[i] = inert(arg)
		}
	}
	return markup(fmt.Sprintf(string(format), safe...))
}

// joined sets the parts that are not empty in a row.
func joined(parts ...markup) markup {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, string(part))
		}
	}
	return markup(strings.Join(kept, " · "))
}

// style is the parameter of an SGR escape.
type style string

const (
	normal style = "0"
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
	invert style = "7"
)

func (s style) of(v any) markup {
	text := inert(v)
	if text == "" {
		return ""
	}
	return "\x1b[" + markup(s) + "m" + text + "\x1b[0m"
}

// spelledOut keeps a line's spacing, and names each character that cannot be seen where `of` would drop it.
func (s style) spelledOut(line string) markup {
	var out strings.Builder
	for seen, name := range safetext.SplitUnseen(line) {
		fmt.Fprintf(&out, "\x1b[%sm%s\x1b[0m", s, seen)
		if name != "" {
			out.WriteString(string(invert.of("<" + name + ">")))
		}
	}
	return markup(out.String())
}
