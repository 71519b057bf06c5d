package repo

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestADeletedLineStaysDeleted(t *testing.T) {
	var lines strings.Builder
	for n := range 70_000 {
		fmt.Fprintln(&lines, n)
	}
	long := lines.String()
	for name, c := range map[string]struct{ ancestor, ours, theirs, union, alone string }{
		"beside an addition": {"log\nA\n", "log\n", "log\nA\nB\n", "log\nB\n", "log\nB\n"},
		"by the other side":  {"log\nA\n", "log\nA\nB\n", "log\n", "log\nB\n", "log\n"},
		"reworded":           {"A\n", "A2\n", "A\nB\n", "A2\nB\n", "B\n"},
		"on top":             {"A\n\nold\n\n", "old\n\n", "B\n\nA\n\nold\n\n", "B\n\nold\n\n", "B\n\nold\n\n"},
		"a long file":        {long + "A\n", long, long + "A\nB\n", long + "B\n", long + "B\n"},
		"the same addition":  {"A\r\n", "B\r\n", "A\r\nB\r\n", "B\r\n", "B\r\n"},
	} {
		ours, theirs := editOf(c.ancestor, c.ours), editOf(c.ancestor, c.theirs)
		require.Equal(t, c.union, unionOf(c.ancestor, ours, theirs), name)
		require.Equal(t, c.alone, theirsAlone(c.ancestor, ours, theirs), name)
	}
}
