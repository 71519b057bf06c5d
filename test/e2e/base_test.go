package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/test/rig"
)

const mergeTry = "git -c user.name=other -c user.email=other@example.invalid merge -q --no-commit --no-ff origin/try"

func TestWorkOnAnIntegrationBranchDoesNotSlipOntoTheBase(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: rig.ByTitle})
	first := y.Task("first", "touch first; finish")
	begun := y.Task("begun", `touch begun; [ $N = 1 ] || { finish; exit; }; touch "$SHARED/begun"; sleep 600`)
	waiting := y.Task("waiting", "cp first waiting; finish", "--blocked-by", first, "--blocked-by", begun)
	y.Ry("bead", "dep", "add", begun, "--blocked-by", first)
	work := y.Spawn("work", "--engines", "1", "--base", "try")
	y.AwaitFile("begun")
	y.Ry("stop", "--timeout", "0")
	work.Exit()

	try := y.Git("-C", y.Repo, "rev-parse", "try")
	y.Git("-C", y.Repo, "branch", "-D", "try")
	apart := y.Task("apart", "touch apart; finish")
	require.Contains(t, y.Exits(3, "work", "--engines", "1"), "main lacks work that has landed on try")
	require.Equal(t, []string{apart}, y.Landings())
	require.Contains(t, y.RequireBead(begun, bead.Blocked, 0).Reason, "--base try")

	y.Git("-C", y.Repo, "branch", "try", try)
	y.PushChange("main", mergeTry)
	y.Ry("bead", "retry", begun, waiting)
	y.Ry("work", "--engines", "1")
	require.Equal(t, "README\napart\nbegun\nfirst\nwaiting", y.Git("-C", y.Repo, "ls-tree", "--name-only", "main"))
	require.Contains(t, y.Exits(2, "work", "--base", "ry"), "no room")
}

func TestARestoreAndARevertFollowWorkFromAnIntegrationBranch(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Embedded: true})
	id, backup := y.Create("job"), filepath.Join(y.Shared, "backup")
	y.Ry("db", "backup", backup)
	y.Ry("work", "--engines", "1", "--base", "try")
	y.Ry("db", "restore", backup)
	y.RequireBead(id, bead.Done, 0)

	y.Ry("work", "--base", "try")
	y.PushChange("main", mergeTry)
	y.Git("-C", y.Repo, "branch", "-D", "try")
	revert := rig.JSON[store.Reversion](y, "revert", id)
	require.Equal(t, "main", revert.Base)
	y.Ry("db", "restore", backup)
	y.RequireBead(id, bead.Done, 0)

	// A revert that was waiting at the backup gives way to the one that has landed since.
	overtaken := rig.JSON[store.Reversion](y, "revert", id).ID
	y.Ry("db", "backup", backup)
	y.Ry("bead", "cancel", overtaken)
	landed := rig.JSON[store.Reversion](y, "revert", id).ID
	y.Ry("switch", landed)
	require.Contains(t, y.Exits(1, "revert", landed), "is a revert itself")
	y.Ry("db", "restore", backup)
	y.RequireBead(overtaken, bead.Cancelled, 0)
	y.RequireBead(id, bead.Draft, 0)
	require.Equal(t, "README", y.Git("-C", y.Repo, "ls-tree", "--name-only", "main"))
}
