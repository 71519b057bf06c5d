package web

import (
	"fmt"
	"html/template"
	"strings"
	"unicode/utf8"

	"railyard/internal/sys/safetext"
)

// longestVisible is how many bytes are shown of one line of a diff.
const longestVisible = 20_000

// visible spells out the characters that cannot be seen, where other pages drop them: a person approves this text, so
// nothing in it may hide.
func visible(text string) template.HTML {
	end := min(len(text), longestVisible)
	for end < min(len(text), longestVisible+utf8.UTFMax) && !utf8.RuneStart(text[end]) {
		end++
	}
	var out strings.Builder
	for seen, name := range safetext.SplitUnseen(text[:end]) {
		out.WriteString(template.HTMLEscapeString(seen))
		if name != "" {
			fmt.Fprintf(&out, "<mark>%s</mark>", name)
		}
	}
	if end < len(text) {
		fmt.Fprintf(&out, "<mark>%d more bytes</mark>", len(text)-end)
	}
	return template.HTML(out.String())
}
