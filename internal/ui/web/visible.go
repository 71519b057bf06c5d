package web

import (
	"fmt"
	"html/template"
	"strings"
	"unicode"
	"unicode/utf8"
)

// longestVisible is how many bytes are shown of one line of a diff.
const longestVisible = 20_000

// visible spells out the characters that cannot be seen, where other pages drop them: a person approves this text, so
// nothing in it may hide.
func visible(text string) template.HTML {
	var out strings.Builder
	written := 0
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		name := nameIfUnseen(r, text[i:i+size])
		if i >= longestVisible {
			size = len(text) - i
			name = fmt.Sprint(size, " more bytes")
		}
		if name != "" {
			fmt.Fprintf(&out, "%s<mark>%s</mark>", escaped(text[written:i]), name)
			written = i + size
		}
		i += size
	}
	return template.HTML(out.String()) + escaped(text[written:])
}

// nameIfUnseen is empty for a character that a reader can tell from a space and from nothing.
func nameIfUnseen(r rune, encoded string) string {
	switch {
	case r >= ' ' && r <= '~', r == '\t':
		return ""
	case r == '\r':
		return "CR"
	case !utf8.ValidString(encoded):
		return fmt.Sprintf("0x%X", encoded)
	case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Z, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return fmt.Sprintf("%U", r)
	}
	return ""
}
