package backup

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/config"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard"
	"railyard/test/dolttest"
)

func TestMain(m *testing.M) { os.Exit(dolttest.Main(m)) }

// openNew opens a yard with an embedded server of its own, and one bead.
func openNew(t *testing.T) (y *yard.Yard, id string) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("RY_HOME", t.TempDir())
	git := exec.CommandContext(t.Context(), "sh", "-c", "git init -q -b main && git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m First")
	git.Dir = t.TempDir()
	require.NoError(t, git.Run())
	write(t, filepath.Join(git.Dir, config.FileName), "{owner: alice, repo: ., tracks: [{name: main, test: none}]}")
	y, err := yard.Open(t.Context(), git.Dir)
	require.NoError(t, err)
	t.Cleanup(func() { y.Close(); require.NoError(t, y.Server().Stop(context.Background())) })
	return y, create(t, y)
}

func create(t *testing.T, y *yard.Yard) string {
	created, err := y.Store.Create(t.Context(), y.Settings.Naming(), bead.Spec{Title: "A bead"})
	require.NoError(t, err)
	return created[0].ID
}

func TestTheBackupBeforeAMigrationCanBeRestored(t *testing.T) {
	ctx := t.Context()
	y, id := openNew(t)
	options, err := y.StoreOptions(ctx)
	require.NoError(t, err)
	write(t, y.State.Path("backups"), "in the way")
	require.Error(t, options.BeforeMigration(ctx, y.Store, 1), "no migration goes ahead without its backup")
	require.NoError(t, os.Remove(y.State.Path("backups")))
	require.NoError(t, options.BeforeMigration(ctx, y.Store, 1))
	create(t, y)

	y.Close()
	interrupted, interrupt := context.WithCancel(ctx)
	interrupt()
	require.ErrorIs(t, errOf(Restore(interrupted, y, y.State.Path("backups", "before-schema-2"))), context.Canceled)
	_, err = Restore(ctx, y, y.State.Path("backups", "before-schema-2"))
	require.NoError(t, err)
	beads, err := y.Store.Beads(ctx, store.Filter{})
	require.NoError(t, err)
	require.Len(t, beads, 1)
	require.Equal(t, id, beads[0].ID)
}

func TestAnIncompleteBackupOrRestoreSaysSo(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	y, _ := openNew(t)
	bundle := filepath.Join(dir, backupWork)
	require.NoError(t, os.Mkdir(bundle, 0o700))
	require.ErrorContains(t, errOf(Write(ctx, y, dir)), backupWork)

	require.NoError(t, os.Remove(bundle))
	_, err := y.Repo.Fetch(ctx, "main")
	require.NoError(t, err)
	require.NoError(t, errOf(Write(ctx, y, dir)))
	whole, err := os.Stat(bundle)
	require.NoError(t, err)
	require.NoError(t, os.Truncate(bundle, whole.Size()-30))
	later := create(t, y)
	_, err = Restore(ctx, y, dir)
	require.ErrorContains(t, err, "nothing was restored")
	_, err = y.Store.Bead(ctx, later)
	require.NoError(t, err)

	require.NoError(t, os.Remove(bundle))
	require.NoError(t, os.RemoveAll(filepath.Join(y.Config().Dir(), ".git")))
	y.Close()
	_, err = Restore(ctx, y, dir)
	require.ErrorContains(t, err, "work may be done twice")

	// A database that cannot be read is not taken for one in which nothing runs.
	y.Close()
	_, err = y.Fleet().Running(ctx)
	require.Error(t, err)
	_, err = y.Fleet().Reap(ctx, y.Store)
	require.Error(t, err)
	_, err = y.Fleet().Overdue(ctx, "anyone")
	require.Error(t, err)
	require.Error(t, errOf(Write(ctx, y, dir)))
}

func errOf[T any](_ T, err error) error { return err }

func write(t *testing.T, path, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
}

func TestAnAutomaticBackupThatFailsLeavesNoHalfAndIsMadeLater(t *testing.T) {
	ctx := t.Context()
	y, _ := openNew(t)
	require.NoError(t, os.Remove(y.MadeMarker())) // a yard of unknown age is due
	write(t, y.State.Path("backups"), "in the way")
	require.Error(t, errOf(WriteIfDue(ctx, y)))
	require.ErrorContains(t, errOf(Write(ctx, y, y.State.Path("backups"))), "make the backup's folder")
	y.Close()
	require.Error(t, errOf(WriteIfDue(ctx, y)), "a database that cannot be read is not taken for one that has not changed")
	require.NoError(t, y.Connect(ctx))
	require.NoError(t, os.Remove(y.State.Path("backups")))
	require.NoError(t, os.RemoveAll(y.MadeMarker()))

	require.NoError(t, errOf(y.Repo.Fetch(ctx, "main")))
	refs := filepath.Join(y.Repo.MirrorDir(), "packed-refs")
	write(t, refs, "damaged")
	require.Error(t, errOf(WriteIfDue(ctx, y)))
	require.Empty(t, y.State.AutoBackups())
	require.NoDirExists(t, y.State.Path("backups", "unfinished"))
	require.NoError(t, os.Remove(refs))
	t.Setenv("RY_MIN_FREE_MB", "1000000000000")
	require.ErrorContains(t, errOf(WriteIfDue(ctx, y)), "free some space")
	t.Setenv("RY_MIN_FREE_MB", "0")
	require.NoError(t, errOf(WriteIfDue(ctx, y)))
	require.Len(t, y.State.AutoBackups(), 1)
}

func TestARestoreThatCannotReadTheBaseSaysSo(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	y, _ := openNew(t)
	require.NoError(t, errOf(Write(ctx, y, dir)))
	require.NoError(t, os.Remove(filepath.Join(y.Config().Dir(), ".git", "refs", "heads", "main")))
	y.Close()
	require.ErrorContains(t, errOf(Restore(ctx, y, dir)), "does not know what has landed")
}
