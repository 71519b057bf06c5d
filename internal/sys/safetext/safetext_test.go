package safetext

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func TestTextKeepsWordsAndDropsControls(t *testing.T) {
	require.Equal(t, "red\tnaïve 日本\nab\uFFFD", Text("\x1b[31mred\x1b]0;title\x07\tnaïve 日本\r\n\u202ea\bb\xff"))
	require.Equal(t, "one t…", Short(" one\n\ttwo ", 6))
	require.Equal(t, "…本", Tail("日本", 4))
	require.Equal(t, "日本", Tail("日本", 6))
}

func FuzzText(f *testing.F) {
	for _, text := range []string{"\x1b\x1b[2J[2J", "\u009b2J", "\x1bP\xff", "\x1b]8;;日\x07\u2066"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		clean := Text(text)
		require.True(t, utf8.ValidString(clean))
		require.False(t, strings.ContainsFunc(clean, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }), "%q", clean)
		require.Equal(t, clean, Text(clean))
	})
}

func TestSecretsAreMaskedInEveryFormThatALogHas(t *testing.T) {
	mask := Masker([]string{
		"API_KEY=abcdefgh", "LONG_TOKEN=abcdefgh-and-more", `DB_PASSWORD=say "please"`, "PRIVATE_KEY=first-line\nsecond-line\n",
		"DATABASE_URL=postgres://shop:p%40ssw0rd!@db/shop", "USE_TOKEN=true", "KEYBOARD=dvorak-programmer",
	}, "given", "").Replace
	for text, want := range map[string]string{
		"abcdefgh abcdefgh-and-more":               "[masked] [masked]",
		`say "please" {"p":"say \"please\""}`:      `[masked] {"p":"[masked]"}`,
		"second-line given":                        "[masked] [masked]",
		"postgres://shop:p%40ssw0rd!@db p@ssw0rd!": "postgres://shop:[masked]@db [masked]",
		"true dvorak-programmer":                   "true dvorak-programmer",
	} {
		require.Equal(t, want, mask(text))
	}
}

func FuzzMasker(f *testing.F) {
	f.Add("s3cr\"et\nvalue", "before ")
	f.Fuzz(func(t *testing.T, value, around string) {
		secret := "0123456789" + strings.TrimSpace(value)
		require.NotContains(t, Masker([]string{"A_TOKEN=" + secret}).Replace(around+" "+secret), secret)
	})
}
