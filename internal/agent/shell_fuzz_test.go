package agent

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzFirstWord(f *testing.F) {
	for _, line := range []string{`A=1 exec "my agent" --fast`, `exec exec`, `=`, `2>log x`, `'open`, `(x)`} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		word := firstWord(line)
		require.NotEmpty(t, word)
		require.False(t, strings.ContainsAny(word, "`\\*?#"), "only the shell can tell what %q is", word)
	})
}

// Whatever call is permitted, a command after it is not.
func FuzzOnlyRunsRy(f *testing.F) {
	for _, line := range []string{`ry complete "$RY_BEAD" 'a; b'`, "cat <<'EOF' | ry bead import -\n[]\nEOF", `echo "x" | ry doc put`} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if !onlyRunsRy(line) {
			return
		}
		for _, more := range []string{"; touch x", "\ntouch x", " | tee x", " $(touch x)", " > x"} {
			require.False(t, onlyRunsRy(line+more), more)
		}
	})
}
