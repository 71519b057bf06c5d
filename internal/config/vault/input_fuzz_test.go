package vault

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzReadValue(f *testing.F) {
	for _, input := range []string{"token\r\n", "\xef\xbb\xbftoken", "\xff\xfet\x00k\x00", "a\x00b", "\n"} {
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		if value, err := ReadValue(strings.NewReader(input)); err == nil {
			require.NotContains(t, value, "\x00")
			require.Regexp(t, `[^\r\n]$`, value)
		}
	})
}
