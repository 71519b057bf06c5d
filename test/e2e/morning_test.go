package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/test/rig"
)

func TestTheTerminalShowsWhyABeadIsBlockedAndHidesNothingInItsDiff(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{
		Agent: `[ "$RY_PHASE" = implement ] || exit 0` + "\n" + rig.ByTitle, Config: "limits: {attempts: 1}",
		Test: "test ! -e bug || { echo the start; seq 100; echo wanted 2; exit 1; }",
	})
	red := y.Task("red", `printf '\tis\342\200\213admin  \033[8mhidden\r\n' > bug; finish`)
	crashed := y.Task("crashed", "echo out of memory; exit 1")
	y.Try("work")

	for _, command := range [][]string{{"why"}, {"bead", "show"}} {
		require.Regexp(t, `(?s)The last failure.*│ the start.*│ \[\d+ more lines\].*│ wanted 2.*ry logs `+red+" --tests`", y.Ry(append(command, red)...))
		require.Regexp(t, "(?s)The last failure.*│ out of memory.*ry logs "+crashed+"`", y.Ry(append(command, crashed)...))
	}
	y.Terminal("ry bead show " + red + " --diff").Await("is<U+200B>admin  <U+001B>[8mhidden<CR>")
	require.Contains(t, y.Ry("bead", "show", red, "--diff"), "+\tis\u200badmin  \x1b[8mhidden\r\n", "a patch that is saved still applies")
}
