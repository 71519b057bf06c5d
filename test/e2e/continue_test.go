package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
	"railyard/test/modelserver"
	"railyard/test/rig"
)

func TestClaudeCodeContinuesItsSessionOrStartsAfresh(t *testing.T) {
	t.Parallel()
	claude := modelserver.Claude(t)
	model := modelserver.StartFunc(t, func(r modelserver.Request) modelserver.Step {
		if r.Index%2 == 1 {
			return modelserver.Step{Text: "Done."}
		}
		return modelserver.Step{Text: fmt.Sprint("Thought number ", r.Index/2), Shell: `echo "$RY_RUN" >> runs; ry complete "$RY_BEAD" "Add a line"`}
	})
	y := rig.New(t, rig.Options{Env: model.Env(), Config: fmt.Sprintf("agent: {runtime: claude, command: %q}\nmerge: {mode: manual}", claude)})
	id := y.Create("Keep a list")
	require.Contains(t, y.Exits(1, "continue", id, "more"), "no work to continue")
	y.Exits(3, "work", "--engines", "1")

	require.Contains(t, y.Ry("continue", id, "Sort it too"), "Reopened "+id)
	y.Exits(3, "work", "--engines", "1")
	require.Regexp(t, `(?s)Thought number 0.*Sort it too`, model.Requests()[2].Text)
	runs := rig.JSON[[]store.Run](y, "runs", id)
	require.Equal(t, runs[0].SessionID, runs[1].SessionID)
	require.Contains(t, runs[1].Prompt, "Sort it too")
	require.Contains(t, y.Ry("runs"), runs[0].SessionID)
	y.Ry("approve", id)
	y.Ry("switch", id)

	followUp := rig.JSON[store.Continuation](y, "continue", id, "Now number it")
	require.Equal(t, []string{id}, followUp.RelatesTo)
	y.Exits(3, "work", "--engines", "1")
	require.Regexp(t, `(?s)Thought number 1.*Now number it`, model.Requests()[4].Text)

	y.Ry("progress", followUp.ID, "The list has three lines")
	require.NoError(t, os.RemoveAll(filepath.Join(y.Dir, "..", "home", ".claude", "projects")))
	y.Ry("continue", followUp.ID, "One more")
	y.Exits(3, "work", "--engines", "1")
	afresh := model.Requests()[6].Text
	require.NotContains(t, afresh, "Thought number")
	require.Contains(t, afresh, "The list has three lines")
	require.Contains(t, afresh, "One more")
	require.Contains(t, y.Ry("bead", "show", followUp.ID), "session is gone")
	y.RequireBead(followUp.ID, bead.Review, 0)
	y.Ry("approve", followUp.ID)
	y.Ry("switch", followUp.ID)
	require.Len(t, strings.Fields(y.Landed("runs")), 4)
}

func TestCleanUpRemovesOnlyWorkspacesThatAreDueAndSafe(t *testing.T) {
	t.Parallel()
	options := rig.Options{Agent: `[ "$RY_BEAD_TITLE" != running ] || { : > "$SHARED/running"; ` + rig.Await("finish") + "}\n" + rig.Finish}
	y := rig.New(t, options)
	id := map[string]string{}
	for _, title := range []string{"due", "pinned", "manual", "uncommitted", "unpushed"} {
		id[title] = y.Create(title)
	}
	y.Ry("workspace", "policy", id["pinned"], "Pinned")
	y.Ry("workspace", "policy", id["manual"], "manual")
	y.Ry("work", "--engines", "2")
	look := func(title string) ops.Workspace { return rig.JSON[ops.Workspace](y, "workspace", "path", id[title]) }
	before := look("due")
	require.Equal(t, time.Hour, before.Due.Sub(before.LastUsed))
	require.Positive(t, before.Bytes)
	y.Ry("bead", "show", id["due"])
	require.True(t, look("due").Due.After(*before.Due), "viewing counts as use")
	require.Contains(t, y.Ry("workspace", "clean"), "Kept "+id["due"]+": it is not due until")
	require.Regexp(t, id["pinned"]+` +done +\d+ kB +\S.* pinned +- `, y.Ry("workspace", "list"))

	y.Write(filepath.Join(look("uncommitted").Path, "mine"), "x")
	y.Git("-C", look("unpushed").Path, "-c", "user.name=tester", "-c", "user.email=tester@example.invalid", "commit", "--allow-empty", "-m", "mine")
	options.Config = "workspaces: {finished: 1ms, idle: 1ms, alert_gb: 0.000001}"
	y.Configure(options)
	id["running"] = y.Create("running")
	y.Spawn("engine", "start", "--track", "main")
	y.AwaitFile("running")
	planned := y.Ry("workspace", "clean", "--dry-run")
	for title, why := range map[string]string{
		"pinned": "it is pinned", "manual": "its policy is manual", "running": "it is running",
		"uncommitted": "it has uncommitted work", "unpushed": "it has unpushed work",
	} {
		require.Contains(t, planned, "Kept "+id[title]+": "+why)
	}
	require.Contains(t, planned, "Would remove "+id["due"])
	require.DirExists(t, before.Path)

	y.Spawn("yardmaster")
	y.Until("the alert is sent", func() bool { return len(y.AlertsSent(alert.DiskUse)) == 1 })
	require.NoDirExists(t, before.Path)
	require.Contains(t, y.Exits(1, "workspace", "path", id["due"]), "has no workspace")
	require.Contains(t, y.Ry("workspace", "clean", id["manual"], id["pinned"]), "Removed "+id["manual"])
	require.Len(t, rig.JSON[[]ops.Workspace](y, "workspace", "list"), 4)
	y.Signal("finish")
}
