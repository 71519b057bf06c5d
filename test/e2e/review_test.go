package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/role/mergequeue"
	"railyard/internal/rules/bead"
	"railyard/test/rig"
)

func TestProtectedFilesWaitForApprovalOfThatCommit(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Test: "[ ! -e bad ]", Config: `merge: {protected: ["ci/**"]}`, Files: map[string]string{"ci/run": "run"}})
	config := y.Task("config", `echo 'tracks: [{name: main, test: none}]' > railyard.yaml; if [ $N = 1 ]; then touch bad; else rm bad; fi; finish`)
	moved := y.Task("moved", `if [ $N = 1 ]; then mv ci/run run; else cp run ci/run; fi; finish`)
	plain := y.Task("plain", rig.Finish)
	y.Spawn("yardmaster")
	y.Spawn("engine", "start")
	y.Exits(3, "wait")
	require.Equal(t, []string{plain}, y.Landings())
	require.Contains(t, y.RequireBead(config, bead.Review, 0).Reason, "railyard.yaml")
	require.Contains(t, y.Exits(3, "switch", moved), "ci/run")

	y.Ry("reject", moved, "--reason", "leave CI alone")
	y.Ry("approve", config)
	y.Exits(3, "wait")
	y.RequireBead(moved, bead.Done, 0)
	require.Contains(t, y.Starts(moved)[1].Prompt, "leave CI alone")
	y.RequireBead(config, bead.Review, 1) // approval waived no test, and does not cover the repair

	y.Ry("approve", config)
	y.Ry("wait")
	require.Equal(t, []string{plain, moved, config}, y.Landings())
}

func TestInManualModeEveryChangeWaitsForApproval(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Config: "merge: {mode: manual}"})
	id := y.HandIn("change", "touch change")
	require.Contains(t, y.Ry("switch", id, "--dry-run"), "It would wait for `ry approve`")
	y.Exits(3, "switch", id)
	require.Contains(t, y.Ry("why", id), "ry approve "+id)
	require.Empty(t, y.Landings())

	y.Ry("approve", id)
	y.Ry("switch", id)
	require.Equal(t, []string{id}, y.Landings())
}

func TestSwitchLandsOneBeadByHand(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Test: "[ ! -e bad ] || { echo it is bad; false; }"})
	bad, clash, good := y.HandIn("bad", "touch bad"), y.HandIn("clash", "echo 1 > file"), y.HandIn("good", "echo 2 > file")

	want := mergequeue.Rehearsal{ID: good, Base: "main", Files: []string{"file"}, Tested: []string{"main"}, Passed: true}
	require.Equal(t, want, rig.JSON[mergequeue.Rehearsal](y, "switch", good, "--dry-run"))
	require.Contains(t, y.Exits(1, "switch", bad, "--dry-run"), "it is bad")
	require.Empty(t, y.Landings())

	y.Ry("pause")
	require.Contains(t, y.Exits(1, "switch", good), "ry resume")
	y.Ry("resume")
	require.Equal(t, bead.Done, rig.JSON[bead.Bead](y, "switch", good[:len(good)-1]).Status)
	y.Ry("switch", good)
	require.Equal(t, []string{good}, y.Landings())
	require.Contains(t, y.Exits(1, "switch", good, "--dry-run"), "no finished work")
	require.Contains(t, y.Exits(1, "switch", clash, "--dry-run"), "merge conflict in file")
	y.RequireBead(bad, bead.Merging, 0)
	y.RequireBead(clash, bead.Merging, 0)

	require.Contains(t, y.Exits(1, "switch", clash), "merge conflict in file")
	require.Contains(t, y.Exits(1, "switch", clash), "not in the merge queue")
	y.Exits(1, "switch", "be-fffffff")
}

func TestFinishingByHandLandsWhatThereIs(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: `echo half > half; pwd > "$SHARED/workspace"; exit 1`, Config: "limits: {attempts: 1}"})
	stuck := y.Create("stuck")
	y.Exits(3, "work", "--engines", "1")
	y.Write(filepath.Join(y.SharedLines("workspace")[0], "rest"), "rest\n")
	require.Equal(t, bead.Merging, rig.JSON[bead.Bead](y, "complete", stuck, "finished it").Status)

	nothing := y.Create("nothing to land")
	require.Equal(t, bead.Done, rig.JSON[bead.Bead](y, "complete", nothing, "talked it over").Status)

	moved := y.Bead(y.Create("moved by hand"))
	y.PushChange(moved.Branch, "touch moved")
	for _, status := range []string{"claimed", "in_progress", "done"} {
		y.Ry("bead", "update", moved.ID, "--status", status, "--assignee", "alice")
	}
	y.RequireBead(moved.ID, bead.Merging, 0)

	merged := y.Bead(y.HandIn("merged by hand", "touch merged"))
	y.Git("-C", y.Repo, "branch", "-f", "main", merged.Commit)

	y.Ry("work", "--engines", "1")
	require.Equal(t, []string{stuck, moved.ID}, y.Landings())
	require.Equal(t, "half\nrest\n", y.Landed("half")+y.Landed("rest"))
	require.Equal(t, merged.Commit, y.Bead(merged.ID).MergeCommit)
}
