// Package safetext keeps other people's text inert and secrets out of sight.
package safetext

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Text makes text safe for a terminal: escape sequences go, and so do the
// controls that move the cursor or reorder what is shown. Lines and tabs stay.
func Text(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(s, "\uFFFD")))
}

// Line is Text on one line.
func Line(s string) string { return strings.Join(strings.Fields(Text(s)), " ") }

// Short is Line, cut to a width in terminal cells.
func Short(s string, width int) string { return ansi.Truncate(Line(s), width, "…") }

// Tail keeps the last bytes of a text.
func Tail(s string, bytes int) string {
	if len(s) <= bytes {
		return s
	}
	return "…" + strings.ToValidUTF8(s[len(s)-bytes:], "")
}
