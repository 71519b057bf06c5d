package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
	"railyard/test/rig"
)

// longLease is for the parts of a test in which a slow machine must not be taken for a dead one.
const longLease = "heartbeat: {interval: 500ms, stale: 10m}"

func TestAThawedEngineCompletesAndLandsNothing(t *testing.T) {
	t.Parallel()
	options := rig.Options{Agent: rig.ByTitle, Test: `touch "$SHARED/testing"; ` + rig.Await("pass"), Config: longLease}
	y := rig.New(t, options)
	id := y.Task("job", `echo "run $N" > work; [ $N = 1 ] || { finish; exit; }
echo $$ > "$SHARED/agent.pid"
`+rig.Await("late")+`finish && touch "$SHARED/accepted"; sleep 600`)
	y.Spawn("yardmaster")
	engine := y.Spawn("engine", "start")
	agent := y.AwaitPID("agent.pid")

	thaw := y.Suspend(engine.Process.Pid)
	y.Signal("late")
	y.Configure(rig.Options{Test: options.Test, Config: "heartbeat: {interval: 500ms, stale: 2s}"})
	y.AwaitStatus(id, bead.Open)
	y.Configure(options)
	thaw()
	require.Equal(t, 1, engine.Exit(), engine.Output())
	require.Empty(t, y.ProcessState(agent))
	require.NoFileExists(t, filepath.Join(y.Shared, "accepted"))
	branch := y.RequireBead(id, bead.Open, 0).Branch
	require.NotContains(t, y.Ry("history", id), "did job")

	// Only a replaced engine that was frozen in mid-push would write to the branch this late.
	y.Spawn("engine", "start")
	y.AwaitFile("testing")
	y.Git("-C", y.Repo, "branch", "-D", branch)
	y.PushChange(branch, "echo late > work")
	y.Signal("pass")
	y.AwaitStatus(id, bead.Done)
	require.Equal(t, "run 2\n", y.Landed("work"))
	require.Equal(t, []string{id}, y.Landings())
}

func TestAYardmasterKilledInMidLandingLandsOnce(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{})
	var ids []string
	// The first hook runs once the base has moved, and the second just before it does.
	for _, hook := range []string{"post-receive", "pre-receive"} {
		id := y.HandIn(hook, "touch "+hook)
		ids = append(ids, id)
		path := filepath.Join(y.Repo, "hooks", hook)
		y.Write(path, "#!/bin/sh\ngrep -q refs/heads/main || exit 0\n"+`touch "$SHARED/`+hook+`"`+"\n"+rig.Await(hook+".go"))
		master := y.Spawn("yardmaster")
		y.AwaitFile(hook)
		y.Crash(master.Process.Pid)
		y.RequireBead(id, bead.Merging, 0)
		require.Contains(t, y.Exits(1, "bead", "update", id, "--status", "cancelled"), id)

		work := y.Spawn("work", "--engines", "1")
		y.Until("another yardmaster leads", func() bool { return y.Status().Yardmaster.PID != 0 || y.Bead(id).Status == bead.Done })
		y.Signal(hook + ".go")
		require.Zero(t, work.Exit(), work.Output())
		require.Equal(t, y.Git("-C", y.Repo, "rev-parse", "main"), y.RequireBead(id, bead.Done, 0).MergeCommit)
		require.Equal(t, ids, y.Landings())
		require.NoError(t, os.Remove(path))
	}
	require.Empty(t, y.Starts(""))
}

func TestAnAgentEndsWithItsEngineAndItsFilesStay(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: rig.ByTitle})
	id := y.Task("job", `[ $N = 1 ] || { finish; exit; }
echo new > untracked; echo edited > README; trap '' TERM; echo $$ > "$SHARED/agent.pid"; sleep 600`)
	engine := y.Spawn("engine", "start")
	agent := y.AwaitPID("agent.pid")
	y.Crash(engine.Process.Pid)
	y.Until("the agent is gone, with nothing else running to end it", func() bool { return y.ProcessState(agent) == "" })

	y.Ry("work", "--engines", "1")
	y.RequireBead(id, bead.Done, 0)
	require.Equal(t, "new\nedited\n", y.Landed("untracked")+y.Landed("README"))
	require.Equal(t, bead.RunLost, rig.JSON[[]store.Run](y, "runs", id)[0].Status)
}

func TestAfterAPowerCutEveryBeadLandsOnce(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Embedded: true, Agent: rig.ByTitle, Test: `[ ! -e queued ] || { touch "$SHARED/testing"; ` + rig.Await("power") + "}"})
	y.NeedTmux()
	landed := y.Task("landed", "touch landed; finish")
	queued := y.Task("queued", "touch queued; finish", "--blocked-by", landed)
	ids := []string{
		landed, queued, y.Task("waiting", "cp queued waiting; finish", "--blocked-by", queued),
		y.Task("running", `echo $N >> running; touch "$SHARED/running"; `+rig.Await("power")+"finish"),
		y.Task("completed", `echo $N >> completed; finish; touch "$SHARED/completed"; `+rig.Await("power")),
	}
	y.Ry("start", "--engines", "3")
	for _, state := range []string{"testing", "running", "completed"} {
		y.AwaitFile(state)
	}
	y.CrashAll()
	y.Signal("power")

	one, other := y.Spawn("start", "--engines", "2"), y.Spawn("start", "--engines", "2")
	require.Zero(t, one.Exit(), one.Output())
	require.Zero(t, other.Exit(), other.Output())
	require.Len(t, y.Named("/ry-dolt "), 1)
	y.AwaitFleet("main", "main")
	y.Ry("wait")
	require.ElementsMatch(t, ids, y.Landings())
	require.Equal(t, "1\n2\n", y.Landed("running"))
	require.Equal(t, "1\n", y.Landed("completed"), "finished work is not done again")
	require.Len(t, y.Starts(""), len(ids)+1)
	for _, id := range ids {
		y.RequireBead(id, bead.Done, 0)
	}
}

func TestAnOutageOrASleepDeclaresNobodyDead(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("outlasts two leases")
	}
	const stale = 10 * time.Second
	y := rig.New(t, rig.Options{Embedded: true, Agent: rig.ByTitle, Config: fmt.Sprintf("heartbeat: {interval: 500ms, stale: %s}\nlimits: {silence: %[1]s}", stale)})
	id := y.Task("job", `hum() { until [ -e "$SHARED/$1" ]; do echo humming; sleep 0.2; done; }
touch "$SHARED/started"; hum outage
ry progress "$RY_BEAD" "noted in the outage" || exit
touch "$SHARED/noted"; hum morning
touch work; finish`)
	work := y.Spawn("work", "--engines", "1")
	y.AwaitFile("started")
	before := y.Status()
	outlastLease := func() { time.Sleep(stale + time.Second) }

	thaw := y.Suspend(before.Database.PID)
	y.Signal("outage")
	impatient := y.Exec("env", "RY_DOLT_TIMEOUT=1s", "ry", "bead", "list")
	require.Equal(t, 1, impatient.Code)
	require.Contains(t, impatient.Stderr, "does not answer")
	outlastLease()
	thaw()
	y.AwaitFile("noted")

	// On waking, the yardmaster may well look before the engine has beaten again.
	var thaws []func()
	for _, m := range y.Members() {
		if m.PID != before.Engines[0].PID {
			thaws = append(thaws, y.Suspend(m.PID))
		}
	}
	thawEngine := y.Suspend(before.Engines[0].PID)
	outlastLease()
	for _, thaw := range thaws {
		thaw()
	}
	time.Sleep(stale / 4)
	thawEngine()

	y.Signal("morning")
	require.Zero(t, work.Exit(), work.Output())
	require.Len(t, y.Starts(id), 1)
	require.Contains(t, y.Ry("bead", "show", id), "noted in the outage")
	require.Len(t, rig.JSON[[]store.Engine](y, "engine", "list", "--all"), 1)
	require.Equal(t, 1, strings.Count(y.Ry("history"), "yardmaster started"))
}

func TestFailuresAreCountedAcrossEngines(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: `until [ -e "$SHARED/$RY_RUN.fail" ]; do sleep 0.05; done; echo "no such table" >&2; exit 1`})
	id := y.Create("hopeless")
	for attempt := range 3 {
		engine := y.Spawn("engine", "start")
		y.Until("the agent starts", func() bool { return len(y.Starts(id)) > attempt })
		run := rig.JSON[[]store.Run](y, "runs", id)[attempt]
		y.Tell(run.Engine, "drain", "")
		y.AwaitEngineStatus(run.Engine, store.Draining)
		y.Signal(run.ID + ".fail")
		require.Zero(t, engine.Exit(), engine.Output())
	}
	y.Exits(3, "work", "--engines", "1")

	require.Contains(t, y.RequireBead(id, bead.Blocked, 3).Reason, "no such table")
	runs := rig.JSON[[]store.Run](y, "runs", id)
	require.Len(t, runs, 3)
	for i, backOff := range []time.Duration{time.Second, 2 * time.Second} {
		require.GreaterOrEqual(t, runs[i+1].StartedAt.Sub(*runs[i].EndedAt), backOff)
	}
	told := slices.DeleteFunc(y.Inbox(), func(m store.Message) bool { return m.Bead != id })
	require.Len(t, told, 1)
	require.Contains(t, told[0].Body, "ry bead retry "+id)
}

func TestWorkOutlivesProcessesThatNeverThaw(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Config: longLease})
	id := y.Task("job", `echo $N >> work; [ $N = 1 ] || { finish; exit; }; touch "$SHARED/started"; sleep 600`)
	work := y.Spawn("work", "--engines", "1")
	y.AwaitFile("started")
	var frozen ops.YardStatus
	y.Until("the yardmaster leads", func() bool { frozen = y.Status(); return frozen.Yardmaster.PID != 0 })
	y.Suspend(frozen.Yardmaster.PID)
	y.Suspend(frozen.Engines[0].PID)

	y.Configure(rig.Options{Config: "heartbeat: {interval: 200ms, stale: 3s}"})
	y.AwaitEngineStatus(frozen.Engines[0].ID, store.Dead)
	y.Configure(rig.Options{Config: longLease})
	require.Zero(t, work.Exit(), work.Output())
	require.Equal(t, []string{id}, y.Landings())
	require.Empty(t, y.ProcessState(frozen.Yardmaster.PID)+y.ProcessState(frozen.Engines[0].PID))
}

func TestTheKeeperOutlivesACtrlCAndIsMissedWhenItIsGone(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{})
	y.NeedTmux()
	y.Ry("start", "--engines", "1")
	window := y.Window("keeper")
	window.Press("C-c")
	y.Until("the keeper has ended", func() bool {
		return strings.Contains(y.Read(filepath.Join(y.Status().State, "logs", "keeper.err")), "`ry stop` is what stops")
	})
	old := y.Status().Engines[0]
	y.Crash(old.PID)
	y.Until("the engine is replaced", func() bool { engines := y.Status().Engines; return len(engines) == 1 && engines[0].ID != old.ID })

	y.Configure(rig.Options{Config: "heartbeat: {interval: 200ms, stale: 3s}"})
	require.NoError(t, syscall.Kill(-window.PID(), syscall.SIGKILL))
	y.Until("the person is told", func() bool {
		return slices.ContainsFunc(y.AlertsSent(alert.Crashing), func(alert string) bool { return strings.Contains(alert, "the keeper has ended") })
	})
}

func TestAYardWhoseDatabaseIsFrozenCanBeStopped(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Embedded: true, Agent: `touch half; echo $$ > "$SHARED/agent.pid"; sleep 600`})
	y.NeedTmux()
	id := y.Create("job")
	y.Ry("start", "--engines", "1")
	y.AwaitPID("agent.pid")
	y.Suspend(y.Status().Database.PID)
	require.Contains(t, y.Ry("stop", "--timeout", "0"), "Saved the unfinished work of "+id)
	require.Empty(t, y.Members())
}
