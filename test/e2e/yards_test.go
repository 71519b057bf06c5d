package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/yard/roster"
	"railyard/test/rig"
)

func TestOnlyAStoppedYardIsRemoved(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{})
	y.Create("unfinished", "--draft")
	y.Spawn("engine", "start")
	y.AwaitFleet("main")
	listed := rig.JSON[[]roster.Entry](y, "yard", "list")[0]
	require.Equal(t, roster.Running, listed.State)
	require.Contains(t, y.Exits(1, "yard", "remove", listed.ID, "--force"), "is running")

	y.Ry("stop")
	y.Write(filepath.Join(listed.StateDir, "last-good.yaml"), "owner: [")
	require.Contains(t, y.Exits(1, "yard", "remove", listed.ID), "cannot tell")
	require.NoError(t, os.MkdirAll(filepath.Join(y.Home, "no yard"), 0o700))
	y.Ry("yard", "remove", listed.ID, "--force")
	require.NoDirExists(t, listed.StateDir)
	require.Empty(t, rig.JSON[[]roster.Entry](y, "yard", "list"))

	y.Ry("stop") // makes the folder, but no database
	y.Ry("yard", "remove", listed.ID)
}
