package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
	"railyard/test/rig"
)

func TestARevertGoesThroughTheTrainAndLeavesADraft(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Test: "[ ! -e user ] || [ -e model ]", Files: map[string]string{"old_test.go": "package old\n"}})
	model := y.Task("model", `ls > "$SHARED/seen"; echo $N > model; rm old_test.go; finish`)
	user := y.Task("user", "touch user; finish", "--blocked-by", model)
	require.Contains(t, y.Exits(1, "revert", model), "nothing to revert")
	y.Ry("work", "--engines", "1")
	landed := y.Bead(model)

	report := rig.JSON[ops.Report](y, "report")
	require.Contains(t, report.Landed, ops.Landing{
		ID: model, Title: "model", Summary: "did model", Commit: landed.MergeCommit, CostUSD: landed.CostUSD,
		Files: 2, Added: 1, Removed: 1, DeletedTests: []string{"old_test.go"},
	})
	require.Regexp(t, `(?s)2 beads landed.*Deleted tests: old_test.go`, y.Ry("report"))
	require.Regexp(t, `(?s)human +`+model+` +created.*eng-\w+ .*claimed.*merging.*yardmaster .*done`, y.Ry("history", model))
	require.Equal(t, bead.Done, rig.JSON[bead.Bead](y, "bead", "show", model, "--as-of", "HEAD").Status)
	require.Contains(t, y.Ry("db", "sql", "SELECT message FROM dolt_log"), "Land "+model)

	revert := rig.JSON[store.Reversion](y, "revert", model)
	require.Equal(t, []string{user}, revert.Dependents)
	require.Contains(t, y.Exits(1, "revert", model), "being reverted already")
	y.Write(filepath.Join(y.Shared, "Revert: model.sh"), "rm user; finish")
	y.Ry("work", "--engines", "1")

	y.RequireBead(revert.ID, bead.Done, 1) // the inverse alone failed the tests
	require.Equal(t, "README\nold_test.go", y.Git("-C", y.Repo, "ls-tree", "--name-only", "main"))
	require.Equal(t, "* main", y.Git("-C", y.Repo, "branch"))
	require.NotEqual(t, landed.Branch, y.RequireBead(model, bead.Draft, 0).Branch)
	require.Contains(t, y.Ry("report"), "ry bead publish")

	y.Ry("bead", "publish", model)
	y.Ry("work", "--engines", "1")
	require.Equal(t, []string{"README", "old_test.go"}, y.SharedLines("seen"))
	require.Equal(t, "2\n", y.Landed("model"))
}

func TestRevertingAnEpicUndoesItsChildrenAndNothingElse(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{})
	epic := y.Create("epic", "--type", "epic")
	land := func(title, script string, flags ...string) string {
		id := y.HandIn(title, script, flags...)
		y.Ry("switch", id)
		return id
	}
	last := y.Create("last", "--parent", epic)
	first := land("first", "echo 1 > file", "--parent", epic)
	other := land("other", "touch other")
	second := land("second", "echo 2 > file; touch second", "--parent", epic)
	y.Ry("complete", last, "nothing was left")
	y.RequireBead(epic, bead.Done, 0)

	y.Ry("switch", rig.JSON[store.Reversion](y, "revert", epic).ID)
	require.Equal(t, "README\nother", y.Git("-C", y.Repo, "ls-tree", "--name-only", "main"))
	for _, id := range []string{epic, first, second} {
		y.RequireBead(id, bead.Draft, 0)
	}

	y.Git("-C", y.Repo, "branch", "-f", "main", y.Git("rev-parse", "HEAD"))
	require.Contains(t, y.Exits(1, "revert", other), "is not on the base branch")
}

func TestARevertReopensOnlyWhatItHasUndone(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{})
	epic := y.Create("epic", "--type", "epic")
	early, late := y.HandIn("early", "touch early", "--parent", epic), y.HandIn("late", "touch late", "--parent", epic)
	y.Ry("switch", early)
	revert := rig.JSON[store.Reversion](y, "revert", epic)
	require.Equal(t, []string{early}, revert.Undoes)
	y.Ry("switch", late)
	y.Ry("switch", revert.ID)

	require.Equal(t, "README\nlate", y.Git("-C", y.Repo, "ls-tree", "--name-only", "main"))
	y.RequireBead(early, bead.Draft, 0)
	y.RequireBead(late, bead.Done, 0)
	y.RequireBead(epic, bead.Open, 0)
}

func TestARevertThatComesToNothingIsBlocked(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: `git checkout --theirs file; git add file; ry complete "$RY_BEAD" "kept the later text" --no-change`})
	first := y.HandIn("first", "echo 1 > file")
	y.Ry("switch", first)
	y.Ry("switch", y.HandIn("second", "echo 2 > file"))
	revert := rig.JSON[store.Reversion](y, "revert", first).ID
	y.Exits(3, "work", "--engines", "1")
	require.Contains(t, y.RequireBead(revert, bead.Blocked, 0).Reason, first+" is not reverted")
	y.RequireBead(first, bead.Done, 0)
}
