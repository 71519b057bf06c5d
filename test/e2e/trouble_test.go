package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/test/rig"
)

func TestTroubleOnTheMachineChargesNobodyAndLosesNothing(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{
		Agent:  rig.ByTitle,
		Tracks: `[{name: main, dir: app, setup: "true", test: "true"}]`,
		Files:  map[string]string{"brief.md": "Be brief."},
		Config: "workspaces: {push_every: 100ms}\nroles: {developer: {prompt_file: brief.md}}",
	})
	engine := y.Spawn("engine", "start")
	first := y.AwaitFleet("main")[0].ID
	y.Ry("engine", "restart", first)
	y.AwaitEngineStatus(first, store.Dead)
	y.AwaitFleet("main")
	awaitAlert := func(text string) {
		y.Until("an alert says "+text, func() bool {
			return slices.ContainsFunc(y.Status().Alerts, func(a alert.Alert) bool { return strings.Contains(a.Message, text) })
		})
	}

	// The repository refuses the bead's branch throughout, which on one machine holds nothing up.
	y.Write(filepath.Join(y.Repo, "hooks", "update"), "#!/bin/sh\ncase $1 in refs/heads/ry/*) echo no branches; exit 1; esac\n")
	y.Write("brief.md", "not UTF-8: \xff")
	id := y.Task("first", "mkdir app; echo work > app/file\n"+rig.Await("finish")+"finish")
	awaitAlert("brief.md")
	require.Empty(t, y.Starts(id))

	away := y.Repo + ".away"
	require.NoError(t, os.Rename(y.Repo, away))
	y.Write("brief.md", "Be brief.")
	awaitAlert(filepath.Base(y.Repo))
	require.NoError(t, os.Rename(away, y.Repo))

	y.Until("the unfinished work is refused", func() bool { return strings.Contains(engine.Output(), "push the unfinished work") })
	y.Signal("finish")
	y.AwaitStatus(id, bead.Merging)
	y.Ry("switch", id)
	y.RequireBead(id, bead.Done, 0)
	require.Equal(t, "work\n", y.Landed("app/file"))
	require.Len(t, y.Starts(id), 1)
}
