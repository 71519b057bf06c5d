package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/test/rig"
)

func TestInterruptedOrKilledWorkLosesNothing(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: `echo run >> runs.txt; echo $$ > "$SHARED/$(wc -l < runs.txt | tr -d ' ').pid"` + "\n" + rig.Await("finish") + rig.Finish})
	y.Ry("work")
	id := y.Create("job")
	for i, c := range []struct {
		signal syscall.Signal
		code   int
	}{{syscall.SIGINT, 3}, {syscall.SIGKILL, -1}} {
		work := y.Spawn("work", "--engines", "1")
		agent := y.AwaitPID(strconv.Itoa(i+1) + ".pid")
		require.NoError(t, work.Process.Signal(c.signal))
		require.Equal(t, c.code, work.Exit(), work.Output())
		y.Until("its processes have left", func() bool { return !y.Status().Running })
		require.Empty(t, y.ProcessState(agent))
	}

	// An engine that dies with no keeper and no yardmaster leaves its files to `ry stop`.
	engine := y.Spawn("engine", "start")
	y.AwaitPID("3.pid")
	require.NoError(t, engine.Process.Signal(syscall.SIGKILL))
	engine.Exit()
	y.Ry("stop")
	require.Empty(t, y.Leftovers())

	y.Signal("finish")
	require.Contains(t, y.Ry("work", "--engines", "1"), "Landed 1 bead")
	require.Equal(t, "run\nrun\nrun\nrun\n", y.Landed("runs.txt"))
	require.Zero(t, y.Bead(id).Attempts)
}

func TestWaitEndsWithWhatBecameOfTheBeads(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: heldAgent})
	y.Ry("wait")
	id, stuck := y.Create("job"), y.Create("stuck")
	y.Ry("bead", "update", stuck, "--status", "blocked", "--reason", "needs a decision")
	require.Equal(t, 3, y.Try("wait", stuck).Code)
	require.Equal(t, 1, y.Try("wait", "be-fffff").Code)

	done := y.Create("done")
	y.Ry("complete", done, "nothing to do")
	y.Ry("wait", done, "--timeout", "1ns")
	require.Contains(t, y.Exits(3, "wait", id, "--timeout", "0"), "not running")

	// With a timeout it outlasts the wait that has none, and sees the yard start.
	patient := y.Spawn("wait", id, "--timeout", "10m")
	y.Until("it says what it waits for", func() bool { return strings.Contains(patient.Output(), "not running yet") })
	impatient := y.Try("wait", id)
	require.Equal(t, 3, impatient.Code)
	require.Contains(t, impatient.Stderr, "not running")

	work := y.Spawn("work", "--engines", "1")
	y.AwaitPID(id + ".pid")
	require.Equal(t, 3, y.Try("wait", id, "--timeout", "200ms").Code)
	y.Signal("job")
	require.Zero(t, patient.Exit(), patient.Output())
	require.Equal(t, 3, work.Exit(), work.Output())
	require.Contains(t, work.Output(), "needs a decision")
}

func TestWorkKeepsAMacAwakeAndDrainsWhenItsTimeIsUp(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: heldAgent})
	y.NeedTmux()
	y.Write(filepath.Join(y.Shared, "bin", "caffeinate"), "#!/bin/sh\n"+`echo "$@" > "$SHARED/asked"; echo $$ > "$SHARED/caffeinate.pid"; exec sleep 600`)
	y.Env = append(y.Env, "PATH="+filepath.Join(y.Shared, "bin")+":"+os.Getenv("PATH"))
	first, second := y.Create("first"), y.Create("second")
	work := y.Spawn("work", "--engines", "1", "--until", "1h")
	caffeinate := y.AwaitPID("caffeinate.pid")
	require.Equal(t, "-i -w "+strconv.Itoa(work.Process.Pid)+"\n", y.Read(filepath.Join(y.Shared, "asked")))
	y.AwaitPID(first + ".pid")
	require.WithinDuration(t, time.Now().Add(time.Hour), *y.Status().DrainAt, rig.Patience)

	// The hour is up.
	y.SQL("UPDATE yard SET drain_at = '2001-01-01', seq = seq + 1")
	y.Until("the engine drains", func() bool { return y.Status().Engines[0].Status == "draining" })
	require.Contains(t, y.Try("start").Stderr, "draining")
	y.Signal("first")
	require.Equal(t, 3, work.Exit(), work.Output())
	require.Equal(t, []string{first}, y.Landings())
	require.Equal(t, bead.Open, y.Bead(second).Status)
	require.Empty(t, y.ProcessState(caffeinate))
}
