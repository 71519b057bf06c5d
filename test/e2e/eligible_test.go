package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/test/rig"
)

func TestOneRolesOutageLeavesTheOtherBeadsToRun(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Config: "roles: {researcher: {runtime: command, command: no-such-researcher}}"})
	for range 8 {
		y.Create("Old", "--workflow", "simple")
	}
	id := y.Create("New")
	y.Spawn("work", "--engines", "1")
	y.AwaitStatus(id, bead.Done)
}

func TestABlockerThatIsAddedLateIsWaitedFor(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{})
	blocker, queued := y.Create("Blocker", "--draft"), y.HandIn("Queued", "touch queued")
	y.Ry("bead", "dep", "add", queued, "--blocked-by", blocker)
	later := y.HandIn("Later", "touch later")
	y.Spawn("yardmaster")
	y.AwaitStatus(later, bead.Done)
	y.RequireBead(queued, bead.Merging, 0)
	require.Contains(t, y.Ry("why", queued), blocker)
	y.Ry("stop", "--timeout", "1h") // a drain does not wait for it
	require.NotContains(t, y.Ry("why", queued), "ry switch")
	y.Spawn("yardmaster")
	y.Ry("bead", "update", blocker, "--status", "cancelled")
	y.AwaitStatus(queued, bead.Done)
}

func TestWhyDoesNotCreditADeadEngine(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: rig.Await("never")})
	id := y.Create("Work")
	y.Spawn("engine", "start", "--config", y.Dir)
	y.AwaitStatus(id, bead.InProgress)
	y.Crash(y.Status().Engines[0].PID)
	require.Contains(t, y.Ry("why", id), "ry start")
}

func TestMessagesAboutABlockedBeadAreSettledWhenItMovesOn(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: "exit 1", Config: "limits: {attempts: 1}"})
	id := y.Create("Work")
	y.Try("work")
	require.Len(t, y.Inbox(), 1)
	y.Ry("bead", "retry", id)
	require.Empty(t, y.Inbox())
}
