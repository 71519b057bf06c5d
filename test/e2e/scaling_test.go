package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/test/rig"
)

func onMain(engines int) []string { return slices.Repeat([]string{"main"}, engines) }

func TestScalingUnderLoadLosesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: heldAgent})
	y.Write("backlog.yaml", "beads:\n"+strings.Repeat("  - {title: load}\n", 8))
	var ids []string
	for _, b := range rig.JSON[[]bead.Bead](y, "bead", "import", "backlog.yaml") {
		ids = append(ids, b.ID)
	}
	require.Contains(t, y.Try("engine", "scale", "--count", "2").Stderr, "not running")
	work := y.Spawn("work", "--engines", "2")
	y.Until("two agents run", func() bool { return len(y.Starts("")) == 2 })

	tooMany := y.Try("engine", "scale", "--track", "main", "--count", "6")
	require.Equal(t, 2, tooMany.Code)
	require.Contains(t, tooMany.Stderr, "engine_slots")
	require.Equal(t, 2, y.Try("engine", "scale", "--track", "mian", "--count", "1").Code)
	y.Ry("engine", "scale", "--count", "5")
	y.Until("five agents run", func() bool { return len(y.Starts("")) == 5 })

	last := y.Create("last", "--priority", "4")
	y.Ry("engine", "scale", "--count", "1")
	y.Until("four engines drain", func() bool { return strings.Count(y.Ry("engine", "list"), "draining") == 4 })
	y.Signal("load")
	y.AwaitPID(last + ".pid")
	busy := y.AwaitFleet(onMain(1)...)[0]

	y.Ry("engine", "scale", "--count", "2")
	y.AwaitFleet(onMain(2)...)
	y.Ry("engine", "scale", "--count", "1")
	require.Equal(t, busy.ID, y.AwaitFleet(onMain(1)...)[0].ID, "the idle engine goes first")

	// With no engine wanted, nothing moves without a person.
	left := y.Create("left")
	y.Tell(busy.ID, "drain", "")
	y.AwaitEngineStatus(busy.ID, store.Draining)
	y.Signal("last")
	require.Equal(t, 3, work.Exit(), work.Output())
	require.Empty(t, y.Starts(left))
	require.ElementsMatch(t, append(ids, last), y.Landings())
	require.Len(t, y.Starts(""), len(ids)+1)
}

func TestOneEngineRoamsToWhereTheWorkIs(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Tracks: apiAndWeb})
	first := y.Create("first", "--track", "web")
	second := y.Create("second", "--track", "api", "--blocked-by", first)
	third := y.Create("third", "--track", "web", "--blocked-by", second)
	y.Ry("work", "--engines", "1")
	require.Equal(t, []string{first, second, third}, y.Landings())
	require.Len(t, rig.JSON[[]store.Engine](y, "engine", "list", "--all"), 1)
}

func TestProcessesStartedByHandAreLeftAlone(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: heldAgent})
	y.NeedTmux()
	master, process := y.Spawn("yardmaster", "--json"), y.Spawn("engine", "start", "--json")
	y.Until("the yardmaster leads", func() bool { return y.Status().Yardmaster.PID == master.Process.Pid })
	second := y.Try("yardmaster")
	require.Equal(t, 1, second.Code)
	require.Contains(t, second.Stderr, "pid "+strconv.Itoa(master.Process.Pid))
	require.Equal(t, 2, y.Try("engine", "start", "--track", "mian").Code)

	id := y.Create("job")
	y.AwaitPID(id + ".pid")
	old := y.AwaitFleet("main")[0]
	y.Ry("engine", "restart", old.ID)
	y.Until("the bead runs again", func() bool { return len(y.Starts(id)) == 2 })
	restarted := y.AwaitFleet("main")[0]
	require.NotEqual(t, old.ID, restarted.ID)
	require.Equal(t, process.Process.Pid, restarted.PID)

	y.Ry("start", "--engines", "1")
	y.AwaitFleet(onMain(2)...)
	y.Ry("engine", "scale", "--count", "0")
	require.Equal(t, restarted.ID, y.AwaitFleet("main")[0].ID)
	require.Equal(t, master.Process.Pid, y.Status().Yardmaster.PID)
	y.Signal("job")
	y.Ry("wait")
	require.Zero(t, y.Bead(id).Attempts)

	y.Ry("stop")
	require.Zero(t, process.Exit(), process.Output())
	require.Zero(t, master.Exit(), master.Output())
}

func TestAnotherMachinesYardmasterIsReplacedOnlyOnceItIsSilent(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Config: "heartbeat: {stale: 1h}"})
	id := y.Create("job")
	y.SQL("UPDATE yard SET master_id = 'afar', master_pid = 1, master_host = 'afar', master_machine = 'afar'")
	y.SQL("INSERT INTO heartbeats VALUES ('afar', UTC_TIMESTAMP(), UTC_TIMESTAMP())")
	work := y.Spawn("work", "--engines", "1")
	y.AwaitStatus(id, bead.Merging)
	require.Equal(t, "afar", y.Status().Yardmaster.Host)
	require.NotContains(t, y.Read(filepath.Join(y.Status().State, "logs", "keeper.log")), "started yardmaster")

	y.Configure(rig.Options{Config: "heartbeat: {interval: 200ms, stale: 8s}"})
	require.Zero(t, work.Exit(), work.Output())
	require.Equal(t, []string{id}, y.Landings())
}

func TestCrashedProcessesComeBack(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: heldAgent})
	y.NeedTmux()
	id := y.Create("job")
	y.Ry("start", "--engines", "1")
	awaitRuns := func(n int) { y.Until(fmt.Sprint("run ", n, " starts"), func() bool { return len(y.Starts(id)) == n }) }
	awaitRuns(1)
	y.Ry("engine", "restart", y.AwaitFleet("main")[0].ID)
	awaitRuns(2)
	require.NoError(t, syscall.Kill(y.AwaitFleet("main")[0].PID, syscall.SIGKILL))
	awaitRuns(3)

	kills := 0
	y.Until("crashes in a row raise an alert", func() bool {
		s := y.Status()
		if len(s.Alerts) == 0 && s.Yardmaster.PID != 0 && syscall.Kill(s.Yardmaster.PID, syscall.SIGKILL) == nil {
			kills++
		}
		return len(s.Alerts) > 0
	})
	require.GreaterOrEqual(t, kills, alert.Strikes-1)
	alerts := y.Status().Alerts
	require.Len(t, alerts, 1)
	require.Contains(t, alerts[0].Message, "back-off")

	y.Signal("job")
	y.Ry("wait")
	require.Zero(t, y.Bead(id).Attempts)
	y.Until("the alert clears", func() bool { return len(y.Status().Alerts) == 0 })
	require.Equal(t, 1, strings.Count(y.Ry("inbox"), "alert: crash"))

	keeper, err := strconv.Atoi(strings.TrimSpace(y.Exec("pgrep", "-P", strconv.Itoa(y.Window("keeper").PID())).Stdout))
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(keeper, syscall.SIGKILL))
	require.NoError(t, syscall.Kill(y.AwaitFleet("main")[0].PID, syscall.SIGKILL))
	y.AwaitStatus(y.Create("job"), bead.Done)
}
