package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/test/modelserver"
	"railyard/test/rig"
)

// heldAgent leaves a file and its pid, and finishes on the signal named by its bead's title.
const heldAgent = `echo half > "$RY_BEAD.half"; echo "at work on $RY_BEAD_TITLE"; echo $$ > "$SHARED/$RY_BEAD.pid"
` + `until [ -e "$SHARED/$RY_BEAD_TITLE" ]; do sleep 0.1; done
` + rig.Finish

const apiAndWeb = `[{name: api, engine_slots: 1, test: "true"}, {name: web, engine_slots: 1, test: "true"}]`

func TestEngineObeysOrdersInTheMiddleOfARun(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: heldAgent, Tracks: apiAndWeb})
	y.Spawn("yardmaster")
	process := y.Spawn("engine", "start", "--track", "api")
	engine := y.AwaitFleet("api")[0].ID
	first := y.Create("first", "--track", "api")
	agent := y.AwaitPID(first + ".pid")
	awaitFrozen := func(frozen bool) {
		y.Until("the agent freezes or thaws", func() bool { return (y.ProcessState(agent) == "T") == frozen })
	}

	y.Tell(engine, "pause", "")
	awaitFrozen(true)
	y.AwaitEngineStatus(engine, store.Paused)
	y.Tell("broadcast", "Resume", "")
	awaitFrozen(false)
	y.Tell(first, "pause", "")
	awaitFrozen(true)
	y.Tell(first, "resume", "")
	awaitFrozen(false)
	y.Ry("pause")
	awaitFrozen(true)
	require.Equal(t, 3, y.Try("wait").Code)
	y.Ry("resume")
	awaitFrozen(false)

	guidance := y.Tell(first, "guidance", "use the old client")
	y.AwaitReceipt(y.Tell(engine, "lunch", "is served"))
	require.Contains(t, process.Output(), "lunch is served")
	require.False(t, y.Thread(guidance)[0].Acknowledged, "a command takes no guidance while it runs")

	y.Tell(engine, "abort", "wrong approach")
	aborted := y.AwaitStatus(first, bead.Blocked)
	require.Contains(t, aborted.Reason, "wrong approach")
	y.AwaitEngineStatus(engine, store.Idle)
	require.Empty(t, y.ProcessState(agent))
	require.Equal(t, "half", y.Git("-C", y.Repo, "show", aborted.Branch+":"+first+".half"))

	y.Ry("bead", "retry", first)
	y.Until("the second run starts", func() bool { return len(y.Starts(first)) == 2 })
	require.Contains(t, y.Starts(first)[1].Prompt, "use the old client")
	require.True(t, y.Thread(guidance)[0].Acknowledged)

	for _, to := range []string{engine, first} {
		y.Exits(2, "message", "send", "--to", to, "--subject", "switch-track", "--body", "wbe")
	}
	second, third := y.Create("second", "--track", "web"), y.Create("third", "--track", "web")
	y.Tell(engine, "switch-track", "web")
	require.Equal(t, first, y.AwaitFleet("web")[0].Bead, "the run goes on")
	y.Signal("first")
	y.AwaitPID(second + ".pid")

	y.Tell("broadcast", "drain", "")
	y.AwaitEngineStatus(engine, store.Draining)
	y.Signal("second")
	require.Zero(t, process.Exit(), process.Output())
	y.Ry("wait", first, second)
	require.Empty(t, y.Starts(third))

	// The orders to all were for those alive at the time, and a paused yard starts nothing.
	y.Ry("pause")
	y.Spawn("engine", "start", "--track", "web")
	require.Equal(t, store.Paused, y.AwaitFleet("web")[0].Status)
	require.Contains(t, y.Ry("why", third), "paused")
	require.Empty(t, y.Starts(third))
	y.Signal("third")
	y.Ry("resume")
	y.Ry("wait")
	require.Equal(t, []string{first, second, third}, y.Landings())
}

func TestGuidanceReachesClaudeInTheMiddleOfItsRun(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("runs Claude Code")
	}
	claude := modelserver.Claude(t)
	server := modelserver.StartFunc(t, func(r modelserver.Request) modelserver.Step {
		switch {
		case strings.Contains(r.Text, "call it kettle"):
			return modelserver.Step{Shell: `ry bead update "$RY_BEAD" --status blocked --reason "heard of the kettle"`}
		case r.Turns == 0:
			return modelserver.Step{Shell: `touch "$SHARED/busy"; ` + rig.Await("guided")}
		case strings.Contains(r.Last, "call it teapot"):
			return modelserver.Step{Shell: `echo teapot > name.txt && ry complete "$RY_BEAD" named`}
		}
		return modelserver.Step{Text: "Done."}
	})
	y := rig.New(t, rig.Options{Config: "agent: {command: '" + claude + "'}\nlimits: {attempts: 1, cycles: 1}", Env: server.Env()})
	id := y.Create("name it")
	work := y.Spawn("work", "--engines", "1")
	y.AwaitFile("busy")
	y.AwaitReceipt(y.Tell(id, "guidance", "call it teapot"))
	y.Signal("guided")

	require.Zero(t, work.Exit(), work.Output())
	require.Equal(t, "teapot\n", y.Landed("name.txt"))
	require.Len(t, rig.JSON[[]store.Run](y, "runs", id), 1)

	// Guidance outlives a run that ends before its model has read it.
	for _, signal := range []string{"busy", "guided"} {
		require.NoError(t, os.Remove(filepath.Join(y.Shared, signal)))
	}
	id = y.Create("name another")
	work = y.Spawn("work", "--engines", "1")
	y.AwaitFile("busy")
	y.AwaitReceipt(y.Tell(id, "guidance", "call it kettle"))
	y.Crash(y.AwaitFleet("main")[0].PID)
	require.Equal(t, 3, work.Exit(), work.Output())
	require.Contains(t, y.Bead(id).Reason, "heard of the kettle")
}
