package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/sys/wake"
	"railyard/internal/yard/ops"
	"railyard/test/rig"
)

func TestABatchIsBisectedAndOnlyTheCulpritGoesBack(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{
		Test:   `echo compiling; ` + rig.Await("go") + `git rev-parse HEAD^{tree} >> "$SHARED/runs"; [ ! -e 3 ] && git rev-parse HEAD^{tree} >> "$SHARED/passed"`,
		Config: "merge: {batch: 6}\nlimits: {attempts: 1}",
	})
	var ids []string
	for i := range 7 {
		ids = append(ids, y.HandIn(fmt.Sprint("bead ", i), fmt.Sprint("touch ", i)))
	}
	y.Git("-C", y.Repo, "config", "core.logAllRefUpdates", "true")
	y.Spawn("yardmaster")

	var queue ops.QueueView
	y.Until("the queue shows the test's output", func() bool { queue = rig.JSON[ops.QueueView](y, "queue"); return len(queue.Output) > 0 })
	require.Equal(t, []string{"compiling"}, queue.Output)
	require.Equal(t, ids[:6], queue.Test.Beads)
	require.Regexp(t, `(?s)Testing.*`+ids[0]+`.*compiling.*Next.*`+ids[6], y.Ry("queue"))
	y.Signal("go")
	y.Exits(3, "wait")

	y.RequireBead(ids[3], bead.Blocked, 1)
	require.Equal(t, slices.Delete(ids, 3, 4), y.Landings())
	passed := y.SharedLines("passed")
	tips := strings.Fields(y.Git("-C", y.Repo, "log", "-g", "--format=%T", "main"))
	require.Len(t, tips, 2)
	require.Subset(t, passed, tips, "every tip was itself tested")
	require.Len(t, slices.Compact(slices.Sorted(slices.Values(passed))), len(passed)-1, "no tree passed twice but the base, before the blame")
	require.Len(t, y.SharedLines("runs"), 7, "the batch, the base, two halvings, the base again, a confirmation and the rest")
	require.NotNil(t, rig.JSON[ops.QueueView](y, "queue").EstimateSeconds)
}

func TestAChangeIsTestedByItsTrackAndByThoseItTouches(t *testing.T) {
	t.Parallel()
	track := func(name string) string {
		return fmt.Sprintf(`{name: %s, file_patterns: ["%[1]s/**"], dir: %[1]s, test: 'echo FAIL; echo "$CI ${PWD##*/}" >> "$SHARED/tested"'}`, name)
	}
	y := rig.New(t, rig.Options{
		Tracks: "[" + track("api") + ", " + track("web") + ", " + track("cli") + "]",
		Files:  map[string]string{"api/a": "a", "web/w": "w", "web/moved": "moved", "cli/c": "c"},
	})
	for _, c := range []struct{ change, tested string }{
		{"touch api/new", "true api"},
		{"touch cli/new", "true api,true cli"},
		{"mv web/moved api", "true api,true web"},
		{"touch Makefile", "true api,true web,true cli"},
	} {
		y.Write(filepath.Join(y.Shared, "tested"), "")
		y.Ry("switch", y.HandIn(c.change, c.change, "--track", "api"))
		require.Equal(t, c.tested, strings.Join(y.SharedLines("tested"), ","), c.change)
	}
}

func TestWorkMovesWhenEveryWakeUpIsLost(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Config: "heartbeat: {interval: 500ms, stale: 10m}"})
	master := y.Spawn("yardmaster")
	y.Spawn("engine", "start")
	y.AwaitFleet("main")
	y.Until("the yardmaster listens", func() bool { return strings.Contains(master.Output(), "lands on") })
	board := wake.Board(filepath.Join(y.Status().State, "wake"))
	require.NoError(t, os.Remove(board.Yardmaster()))
	require.NoError(t, os.Remove(board.Engine(y.Status().Engines[0].ID)))

	first := y.Create("first")
	second := y.Create("second", "--blocked-by", first)
	y.Ry("wait")
	require.Equal(t, []string{first, second}, y.Landings())
}

func TestTwentyEnginesStartEachOfTwoHundredAgentsOnce(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("heavy: run without -short")
	}
	y := rig.New(t, rig.Options{Config: "heartbeat: {stale: 10m}"})
	backlog := "beads:\n"
	for i := range 200 {
		backlog += fmt.Sprintf("  - {title: bead %d}\n", i)
	}
	y.Write("backlog.yaml", backlog)
	var ids, started []string
	for _, b := range rig.JSON[[]bead.Bead](y, "bead", "import", "backlog.yaml") {
		ids = append(ids, b.ID)
	}
	work := y.Spawn("work", "--engines", "20")
	for landed := 20; landed <= 200; landed += 20 {
		y.Until(fmt.Sprint(landed, " beads have landed"), func() bool { return len(y.Landings()) >= landed })
	}
	require.Zero(t, work.Exit(), work.Output())

	for _, start := range y.Starts("") {
		started = append(started, start.Bead)
	}
	require.ElementsMatch(t, ids, started)
	require.ElementsMatch(t, ids, y.Landings())
	require.Equal(t, 200, y.Status().Beads[bead.Done])
}
