package safetext

import (
	"fmt"
	"iter"
	"unicode"
	"unicode/utf8"
)

// SplitUnseen is for text that a person approves, in which nothing may hide. It yields each stretch that can be seen, with
// the name of the character after it that cannot, such as CR or U+200B. The name after the last stretch is empty.
func SplitUnseen(text string) iter.Seq2[string, string] {
	return func(yield func(seen, name string) bool) {
		start := 0
		for i := 0; i < len(text); {
			r, size := utf8.DecodeRuneInString(text[i:])
			if name := nameIfUnseen(r, text[i:i+size]); name != "" {
				if !yield(text[start:i], name) {
					return
				}
				start = i + size
			}
			i += size
		}
		yield(text[start:], "")
	}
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
