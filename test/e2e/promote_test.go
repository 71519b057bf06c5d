package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/role/mergequeue"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard"
	"railyard/internal/yard/ops"
	"railyard/test/rig"
)

// onTrial returns a stopped yard that lands on the branch try, as do the changes that the test makes by hand.
func onTrial(t *testing.T, o rig.Options) *rig.Yard {
	t.Helper()
	y := rig.New(t, o)
	require.Contains(t, y.Exits(2, "base", "sync"), "needs a trial branch")
	y.Ry("work", "--base", "try")
	y.Branch = "try"
	return y
}

func landNow(y *rig.Yard, title, script string) string {
	id := y.HandIn(title, script)
	y.Ry("switch", id)
	return id
}

func changeMain(y *rig.Yard, script string) {
	onMain := *y
	onMain.Branch = "main"
	onMain.PushChange("main", script)
}

func requireGap(y *rig.Yard, ahead, behind int) {
	y.T.Helper()
	require.Equal(y.T, &yard.Trial{Base: "main", Ahead: ahead, Behind: behind}, rig.JSON[ops.YardStatus](y, "status").Trial)
}

func TestATrialBranchIsSyncedAndPromotedOnlyIfTheResultPasses(t *testing.T) {
	t.Parallel()
	y := onTrial(t, rig.Options{Tracks: `[{name: main, test: "[ ! -e first ] || [ ! -e clash ] || { echo they clash; false; }"}]`})
	changeMain(y, "touch early")
	require.Equal(t, y.Git("-C", y.Repo, "rev-parse", "main"), rig.JSON[mergequeue.Transfer](y, "base", "sync").Commit)
	first := landNow(y, "first", "touch first")
	changeMain(y, "touch clash")
	require.Regexp(t, "(?s)try is 1 commit ahead of main and 1 behind.*a plain `ry start` lands on main", y.Ry("status"))

	before := y.Git("-C", y.Repo, "rev-parse", "main", "try")
	require.Contains(t, y.Exits(1, "base", "sync"), "they clash")
	require.Contains(t, y.Exits(1, "base", "promote"), "main is unchanged")
	require.Contains(t, y.Exits(1, "base", "promote", "absent"), `no branch "absent"`)
	require.Equal(t, before, y.Git("-C", y.Repo, "rev-parse", "main", "try"))

	changeMain(y, "rm clash; touch theirs")
	require.Contains(t, y.Ry("base", "sync"), "The tests passed (main)")
	require.Contains(t, y.Ry("base", "sync"), "try already has all of main")
	requireGap(y, 1, 0)

	done := rig.JSON[mergequeue.Transfer](y, "base", "promote")
	require.Equal(t, mergequeue.Transfer{
		From: "try", To: "main", Commit: y.Git("-C", y.Repo, "rev-parse", "main"), Moved: true, Changes: 1, Tested: []string{"main"}, Base: "main",
	}, done)
	require.Nil(t, rig.JSON[ops.YardStatus](y, "status").Trial)
	require.Contains(t, y.Ry("base", "promote", "try"), "main already has all of try")

	y.Ry("switch", rig.JSON[store.Reversion](y, "revert", first).ID)
	require.Equal(t, "README\nearly\ntheirs", y.Git("-C", y.Repo, "ls-tree", "--name-only", "main"))
	require.Contains(t, y.Ry("bead", "drafts"), "reverted by be-")
	require.NotContains(t, y.Ry("report"), "publish --all")
}

func TestLeavingATrialSaysHowToKeepItsWork(t *testing.T) {
	t.Parallel()
	y := onTrial(t, rig.Options{})
	landNow(y, "first", "touch first")
	require.Contains(t, y.Exits(0, "work"), "main lacks work that has landed on try; land that branch with `ry base promote try`")
}

func TestAPromotionKeepsASquashedHistoryStraightAndRevertible(t *testing.T) {
	t.Parallel()
	y := onTrial(t, rig.Options{Config: "merge: {method: squash}", Embedded: true})
	landNow(y, "one", "echo 1 > file")
	changeMain(y, "touch theirs")
	y.Ry("base", "promote")

	// The trial goes on, over lines that the base has only as a copy.
	require.Contains(t, y.Exits(0, "work", "--base", "try"), "try lacks commits of main (1)")
	requireGap(y, 0, 1)
	two := landNow(y, "two", "echo 2 > file")
	y.Ry("base", "sync")
	clashing := landNow(y, "clashing", "echo ours > clash")
	landNow(y, "apart", "touch apart")
	changeMain(y, "echo theirs > clash")
	requireGap(y, 3, 1)
	require.Contains(t, y.Exits(1, "base", "promote"), "conflict in clash; merge main into try by hand")
	y.PushChange("try", "git -c user.name=o -c user.email=o@example.invalid merge -q origin/main || echo both > clash")
	y.Ry("base", "promote")

	require.Equal(t, "clashing\napart\ntwo\nBy hand\none\nBy hand\nStart", y.Git("-C", y.Repo, "log", "--format=%s", "main"))
	require.Empty(t, y.Git("-C", y.Repo, "diff", "main", "try"))
	require.Equal(t, y.Git("-C", y.Repo, "rev-parse", "main"), y.Bead(clashing).MergeCommit)

	y.Git("-C", y.Repo, "branch", "-D", "try")
	y.Ry("switch", rig.JSON[store.Reversion](y, "revert", two).ID)
	require.Equal(t, "1", y.Git("-C", y.Repo, "show", "main:file"))
	backup := filepath.Join(y.Shared, "backup")
	y.Ry("db", "backup", backup)
	y.Ry("db", "restore", backup)
	y.RequireBead(two, bead.Draft, 0)
}

func TestASyncThatTheYardmasterOvertakesIsTestedAgain(t *testing.T) {
	t.Parallel()
	const holdFirstSync = `ls | xargs >> "$SHARED/tested"; [ ! -e theirs ] || { touch "$SHARED/testing"; until [ -e "$SHARED/go" ]; do sleep 0.05; done; }`
	y := onTrial(t, rig.Options{Test: holdFirstSync})
	landNow(y, "first", "touch first")
	changeMain(y, "touch theirs")
	y.Spawn("yardmaster")
	sync := y.Spawn("base", "sync")
	y.AwaitFile("testing")
	require.Contains(t, y.Exits(1, "base", "promote"), "is under way")
	landNow(y, "second", "touch second")
	y.Write(filepath.Join(y.Shared, "go"), "")
	require.Zero(t, sync.Exit())
	require.Equal(t, []string{"README first", "README first theirs", "README first second", "README first second theirs"}, y.SharedLines("tested"))

	require.Contains(t, y.Ry("base", "promote"), "Work still lands on try")
	requireGap(y, 0, 0)
	landNow(y, "third", "touch third")
	requireGap(y, 1, 0)
}

func TestAPromotionFastForwardsACheckoutAndLeavesOutTracksThatAreNotThereYet(t *testing.T) {
	t.Parallel()
	o := rig.Options{Checkout: true, Tracks: "[{name: main, test: none}, {name: later, dir: later, test: 'false'}]"}
	y := onTrial(t, o)
	y.PushChange("try", "touch work")
	require.Contains(t, y.Ry("base", "promote"), "none ran")
	require.Equal(t, y.Git("rev-parse", "try"), y.Git("rev-parse", "HEAD"))
	require.FileExists(t, filepath.Join(y.Dir, "work"))
}
