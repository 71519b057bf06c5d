package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/test/rig"
)

func TestAChangelogAndALockFileCostNoSecondRun(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{
		Files: map[string]string{".gitattributes": "CHANGELOG merge=union\n", "CHANGELOG": "# Next\n", "deps.lock": ""},
		Agent: `touch "$SHARED/in.$RY_BEAD"; until [ $(ls "$SHARED"/in.* | wc -l) = 3 ]; do sleep 0.05; done
			echo "- $RY_BEAD" >>CHANGELOG; touch "$RY_BEAD.dep"; ls *.dep >deps.lock; ry complete "$RY_BEAD" added`,
		Test:   "ls *.dep 2>/dev/null | cmp - deps.lock",
		Config: "merge: {regenerate: [{files: [deps.lock], run: 'ls *.dep >deps.lock'}]}",
	})
	ids := []string{y.Create("a"), y.Create("b"), y.Create("c")}
	y.Ry("work", "--engines", "3")
	for _, id := range ids {
		require.Len(t, y.Starts(id), 1)
		require.Contains(t, y.Landed("CHANGELOG"), id)
		require.Contains(t, y.Landed("deps.lock"), id)
	}
}

func TestABeadThatPointsAtAMissingSubmoduleCommitHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Config: "limits: {attempts: 1}", Files: map[string]string{".gitattributes": "*.ipynb filter=strip\n"}})
	bad := y.HandIn("bad", `git config -f .gitmodules submodule.lib.path lib; git config -f .gitmodules submodule.lib.url ../nowhere
		mkdir lib; git update-index --add --cacheinfo 160000,1111111111111111111111111111111111111111,lib`)
	good := y.HandIn("good", "touch good")
	y.Try("work")
	require.Equal(t, []string{good}, y.Landings())
	require.Contains(t, y.Ry("bead", "show", bad), "cannot be checked out in full")
	require.Contains(t, y.Try("doctor").Stdout, `the filter "strip"`)
}

func TestTheYardFollowsTheHostsDefaultBranch(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Branch: "master"})
	first := y.Create("first")
	y.Ry("work")
	y.Git("-C", y.Repo, "branch", "-m", "master", "main")
	y.Branch = "main"
	second := y.Create("second", "--blocked-by", first)
	require.Contains(t, y.Exits(0, "work"), "is now main and no longer master")
	require.Equal(t, []string{first, second}, y.Landings())

	third := y.Create("third", "--blocked-by", second)
	y.Git("-C", y.Repo, "branch", "older", "main^")
	y.Git("-C", y.Repo, "symbolic-ref", "HEAD", "refs/heads/older")
	require.Contains(t, y.Try("doctor").Stdout, "older of ")
	require.Equal(t, bead.Blocked, y.Bead(third).Status)
}
