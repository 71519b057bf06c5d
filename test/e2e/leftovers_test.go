package e2e

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/test/rig"
)

// daemon leaves the agent's session, ignores SIGTERM and keeps the agent's stdout. macOS has no setsid(1).
const daemon = `(perl -MPOSIX -e 'setsid; $SIG{TERM} = "IGNORE"; open F, ">$ENV{SHARED}/daemon.pid"; print F $$; close F; exec "sleep", 600' &)
until [ -s "$SHARED/daemon.pid" ]; do sleep 0.05; done
`

func TestWhatAnAgentLeavesBehindNeitherLivesNorLands(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("perl"); err != nil {
		t.Skip("needs perl: apt-get install perl-base")
	}
	y := rig.New(t, rig.Options{Agent: rig.ByTitle})
	namesake := y.Command(t.Context(), "sleep", "600")
	require.NoError(t, namesake.Start())
	t.Cleanup(func() { _ = namesake.Wait() })
	ids := []string{
		y.Task("stdout", `sleep 600 & echo $! > "$SHARED/child.pid"; touch a; finish`),
		y.Task("setsid", daemon+"touch b; finish"),
		y.Task("add all", `touch c; ry progress "$RY_BEAD" begun; git add -A -f; git commit -m all && finish`),
		y.Task("chatty", `for i in $(seq 50); do echo PASS; echo PASS >&2; done; touch d; finish`),
	}
	y.Ry("work", "--engines", "1")

	for _, id := range ids {
		y.RequireBead(id, bead.Done, 0)
	}
	require.Len(t, y.Starts(""), len(ids))
	require.Empty(t, y.ProcessState(y.AwaitPID("child.pid")))
	require.Empty(t, y.ProcessState(y.AwaitPID("daemon.pid")))
	require.NotEmpty(t, y.ProcessState(namesake.Process.Pid))
	require.Equal(t, "README\na\nb\nc\nd", y.Git("-C", y.Repo, "ls-tree", "-r", "--name-only", "main"))
}
