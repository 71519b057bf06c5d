package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/yard/fleet"
	"railyard/test/rig"
)

func TestStandbysTakeTurnsAndEndWithTheYard(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Config: "heartbeat: {interval: 200ms, stale: 10m}"})
	y.Ry("db", "init")
	y.Ry("stop") // an order from before their start is not for them
	leads := func(p *rig.Process) {
		y.Until("a standby leads", func() bool { return y.Status().Yardmaster.PID == p.Process.Pid })
	}
	standBy := func() *rig.Process {
		p := y.Spawn("yardmaster", "--standby")
		y.Until("it stands by", func() bool { return strings.Contains(p.Output(), "standing by") })
		return p
	}
	first := y.Spawn("yardmaster", "--standby")
	leads(first)

	// An old heartbeat may be the database's fault, so one who has not watched for long takes nothing.
	y.Suspend(first.Process.Pid)
	y.SQL("UPDATE heartbeats SET beat_at = '2020-01-01'")
	alive := filepath.Join(y.Shared, "alive")
	y.Env = append(y.Env, fleet.EnvAlive+"="+alive)
	second := standBy()
	require.NoError(t, os.Remove(alive))
	y.AwaitFile("alive")

	y.Crash(first.Process.Pid)
	leads(second)
	third := standBy()

	y.Git("-C", y.Repo, "config", "receive.advertiseAtomic", "false")
	id := y.HandIn("work", "touch work")
	y.Until("the bead names the remedy", func() bool { return strings.Contains(y.Bead(id).Reason, "merge.fence: false") })
	y.Configure(rig.Options{Config: "heartbeat: {interval: 200ms, stale: 10m}\nmerge: {fence: false}"})
	y.AwaitStatus(id, bead.Done)

	y.Ry("stop")
	require.Zero(t, second.Exit(), second.Output())
	require.Zero(t, third.Exit(), third.Output())
	require.Empty(t, y.Leftovers())
}

func TestWhatAnotherHostLeftBehind(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Config: "limits: {attempts: 1}"})
	id := y.Task("job", "[ $N = 2 ] || exit 1; touch job; finish")
	y.Exits(3, "work", "--engines", "1")
	y.Ry("bead", "retry", id)
	y.SQL("UPDATE beads SET session = 'far'")
	y.SQL("UPDATE runs SET session_id = 'far'")
	y.SQL("UPDATE engines SET machine = 'far', host = 'far', live = true, started_at = '2020-01-01'")
	y.SQL("UPDATE yard SET master_id = 'ym-far', master_pid = 1, master_machine = 'far'")
	y.SQL("DELETE FROM heartbeats")

	status := y.Status()
	require.False(t, status.Running, "its processes are silent")
	require.Zero(t, status.Yardmaster.PID)
	require.Contains(t, y.Exits(3, "wait", "--timeout", "1ms"), "not running")

	y.Spawn("yardmaster")
	y.Spawn("engine", "start")
	y.AwaitStatus(id, bead.Done)
	require.Contains(t, y.Starts(id)[1].Prompt, "The earlier session is on another host")
}
