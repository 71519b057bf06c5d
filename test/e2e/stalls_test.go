package e2e

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/test/rig"
)

const stallingAgent = `[ "$RY_BEAD_TITLE" = cycles ] || { sleep 600 & echo $! > "$SHARED/$RY_BEAD.pid"; }
echo half > "$RY_BEAD.half"
case "$RY_BEAD_TITLE" in
tool) echo '{"type":"tool_start","name":"make"}' ;;
patient) echo '{"type":"tool_start"}'; sleep 5; ry complete "$RY_BEAD" waited; exit ;;
error) for i in 1 2 3; do echo "error: no such table" >&2; done ;;
esac
wait`

func TestStalledRunsAreEndedSavedAndReported(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: stallingAgent, Config: "limits: {attempts: 1, cycles: 2, tool: 300ms}"})
	causes := map[string]string{y.Create("tool"): "limits.tool", y.Create("error"): "no such table"}
	cycling := y.Create("cycles")
	causes[cycling] = "limits.cycles"
	require.Equal(t, 3, y.Try("work", "--engines", "1").Code)
	// A limit on silence could end the others first on a slow machine.
	y.Configure(rig.Options{Config: "limits: {attempts: 1, silence: 3s}"})
	causes[y.Create("silence")] = "limits.silence"
	patient := y.Create("patient")
	require.Equal(t, 3, y.Try("work", "--engines", "2").Code)
	y.RequireBead(patient, bead.Done, 0)

	told := rig.JSON[[]store.Message](y, "inbox", "--agent", "yardmaster", "--all")
	require.Len(t, told, len(causes))
	for _, m := range told {
		b := y.Bead(m.Bead)
		require.Contains(t, m.Body, causes[b.ID])
		require.Equal(t, bead.Blocked, b.Status)
		require.Contains(t, b.Reason, causes[b.ID])
		require.Equal(t, "half", y.Git("-C", y.Repo, "show", b.Branch+":"+b.ID+".half"))
		if b.ID != cycling {
			require.Empty(t, y.ProcessState(y.AwaitPID(b.ID+".pid")))
		}
	}
	require.Len(t, y.Starts(cycling), 2)
	require.Len(t, y.Starts(""), 6, "a command agent is not asked to supervise")
	require.Len(t, y.Inbox(), len(causes))
}

func TestSilentEngineAndYardmasterAreReplaced(t *testing.T) {
	t.Parallel()
	patient := rig.Options{Agent: heldAgent, Config: "heartbeat: {interval: 500ms, stale: 10m}"}
	y := rig.New(t, patient)
	id := y.Create("job")
	engine, master := y.Spawn("engine", "start"), y.Spawn("yardmaster")
	y.AwaitPID(id + ".pid")
	y.Until("the yardmaster leads", func() bool { return y.Status().Yardmaster.PID != 0 })
	frozen := []*rig.Process{engine, master}
	for _, p := range frozen {
		require.NoError(t, p.Process.Signal(syscall.SIGSTOP))
	}

	// Only frozen processes run while the limit is short.
	y.Configure(rig.Options{Config: "heartbeat: {interval: 100ms, stale: 3s}"})
	y.Until("the engine is overdue", func() bool { return strings.Contains(y.Ry("engine", "list"), "stalled") })
	var successor *rig.Process
	y.Until("another yardmaster takes over", func() bool {
		if successor == nil || y.ProcessState(successor.Process.Pid) == "" {
			successor = y.Spawn("yardmaster")
		}
		return y.Status().Yardmaster.PID == successor.Process.Pid
	})
	y.AwaitStatus(id, bead.Open)
	require.Contains(t, y.Ry("bead", "show", id), "gave no heartbeat")
	require.Contains(t, y.Ry("inbox", "--all"), "reassigned")

	y.Configure(patient)
	for _, p := range frozen {
		require.NoError(t, p.Process.Signal(syscall.SIGCONT))
		require.Equal(t, 1, p.Exit(), p.Output())
	}
	require.Equal(t, successor.Process.Pid, y.Status().Yardmaster.PID)
}

func TestAPersonReassignsABeadAndBlocksOneUntilItsBlockerLands(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: heldAgent})
	first := y.Create("job")
	second := y.Create("job", "--blocked-by", first)
	y.Ry("bead", "update", second, "--status", "blocked", "--reason", "not before the first")
	work := y.Spawn("work", "--engines", "1")
	agent := y.AwaitPID(first + ".pid")

	y.Ry("bead", "reassign", first)
	y.Until("the bead runs again", func() bool { return len(y.Starts(first)) == 2 })
	require.Empty(t, y.ProcessState(agent))
	require.Contains(t, y.Starts(first)[1].Prompt, "Reassigned")
	require.Contains(t, y.Ry("inbox", "--agent", "broadcast", "--all"), first+" is open again")

	y.Signal("job")
	require.Zero(t, work.Exit(), work.Output())
	require.Equal(t, []string{first, second}, y.Landings())
	y.RequireBead(first, bead.Done, 0)
}
