package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/role/keeper"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/test/rig"
)

const firstRelease = "1fb0754"

// runningRelease is a yard that the first release runs on a trial branch, with a bead in every status, each named after it.
func runningRelease(t *testing.T) (y, old *rig.Yard, ids map[bead.Status]string) {
	y = rig.New(t, rig.Options{
		Embedded: true, Agent: rig.ByTitle, Config: "merge: {protected: [guarded]}",
		Test: `[ ! -e slow ] || { touch "$SHARED/testing"; ` + rig.Await("pass") + ` }`,
	})
	y.NeedTmux()
	old = y.Release(firstRelease)
	ids = map[bead.Status]string{
		bead.Done:    old.Task("done", "touch done; finish"),
		bead.Review:  old.Task("review", "touch guarded; finish"),
		bead.Blocked: old.Task("blocked", `[ $N = 1 ] || { touch mended; finish; exit; }; ry bead update "$RY_BEAD" --status blocked --reason "no key"`),
		bead.Draft:   old.Task("draft", "touch draft; finish", "--draft"),
		bead.InProgress: old.Task("working", `[ $N = 1 ] || { echo second half >> working; finish; exit; }
echo first half > working; touch "$SHARED/working"; sleep 600`),
	}
	ids[bead.Open] = old.Task("waiting", "cp working waited; finish", "--blocked-by", ids[bead.InProgress])
	ids[bead.Cancelled] = old.Task("cancelled", "exit 1")
	old.Ry("bead", "cancel", ids[bead.Cancelled])
	old.Ry("start", "--engines", "2", "--base", "trial")
	for _, status := range []bead.Status{bead.Done, bead.Review, bead.Blocked} {
		old.AwaitStatus(ids[status], status)
	}
	ids[bead.Merging] = old.Task("merging", "touch slow; finish")
	old.AwaitFile("working")
	old.AwaitFile("testing")
	old.Ry("engine", "scale", "--count", "1")
	old.AwaitFleet("main")
	ids[bead.Claimed] = old.Create("claimed")
	old.Ry("bead", "update", ids[bead.Claimed], "--status", "claimed", "--assignee", "tester")
	ids[bead.Ready] = old.Task("ready", "touch ready; finish")
	return y, old, ids
}

func TestUpgradingARunningReleaseIsOneStart(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("builds the first release")
	}
	y, old, ids := runningRelease(t)
	before := old.Status()
	require.Contains(t, y.Exits(1, "status"), "`ry start` saves the work under way")
	require.True(t, old.Status().Running, "a refused command leaves the earlier release alone")

	started := rig.JSON[keeper.Started](y, "start")
	require.Equal(t, []any{false, "trial", map[string]int{"main": 1}}, []any{started.Already, started.Base, started.Engines})
	for _, pid := range []int{before.Yardmaster.PID, before.Engines[0].PID, before.Database.PID} {
		require.Empty(t, y.ProcessState(pid))
	}
	require.Contains(t, old.Exits(1, "status"), "upgrade Railyard")
	for _, status := range []bead.Status{bead.Done, bead.Review, bead.Blocked, bead.Draft, bead.Claimed, bead.Cancelled} {
		require.Equal(t, status, y.Bead(ids[status]).Status)
	}

	y.Signal("pass")
	y.Ry("approve", ids[bead.Review])
	y.Ry("bead", "retry", ids[bead.Blocked])
	y.Ry("bead", "publish", ids[bead.Draft])
	delete(ids, bead.Claimed)
	delete(ids, bead.Cancelled)
	for _, id := range ids {
		require.Zero(t, y.AwaitStatus(id, bead.Done).Attempts)
	}
	require.Empty(t, y.Landings(), "the real base has not moved")
	y.Branch = "trial"
	require.Len(t, y.Landings(), len(ids))
	require.Equal(t, "first half\nsecond half\n", y.Landed("waited"))

	// The backup is of the release's schema, so restoring it migrates once more.
	y.Ry("stop")
	y.Ry("db", "restore", filepath.Join(before.State, "backups", "before-schema-2"))
	require.Len(t, rig.JSON[[]store.Bead](y, "bead", "list", "--status", "done"), len(ids))
}

func TestUpgradingWaitsForOtherHostsAndStopLeavesTheSchema(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("builds the first release")
	}
	y := rig.New(t, rig.Options{Embedded: true})
	old := y.Release(firstRelease)
	engine := old.Spawn("engine", "start")
	old.AwaitFleet("main")
	y.SQL("UPDATE engines SET machine = 'another', host = 'far'")
	require.Contains(t, y.Exits(1, "start"), "run `ry stop`, install this release on far too")

	require.Equal(t, 1, rig.JSON[keeper.Stopped](y, "stop").Engines)
	require.Zero(t, engine.Exit(), engine.Output())
	id := old.Create("made by the release, after the stop")
	require.True(t, y.Bead(id).Ready)
}
