package yard

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/config"
)

func write(t *testing.T, path, content string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func newConfig(t *testing.T, dir string) string {
	return write(t, filepath.Join(dir, config.FileName), "{owner: alice, repo: ., tracks: [{name: main, test: none}]}")
}

func TestStateGoesWhereTheEnvironmentSays(t *testing.T) {
	root := t.TempDir()
	path := newConfig(t, root)
	t.Setenv("HOME", root)
	for _, c := range []struct{ home, xdg, want string }{
		{root + "/own", root + "/xdg", "own"},
		{"", root + "/xdg", "xdg/railyard"},
		{"", "relative", ".local/state/railyard"},
	} {
		t.Setenv("RY_HOME", c.home)
		t.Setenv("XDG_STATE_HOME", c.xdg)
		y, err := Locate(path)
		require.NoError(t, err)
		require.Equal(t, filepath.Join(root, c.want, y.State.ID), y.State.Dir)
	}
	t.Setenv("HOME", "")
	for _, home := range []string{"", path} {
		t.Setenv("RY_HOME", home)
		_, err := Open(t.Context(), path)
		require.ErrorContains(t, err, "set RY_HOME")
	}
}

func TestALinkedWorktreeSharesItsCheckoutsYard(t *testing.T) {
	t.Setenv("RY_HOME", t.TempDir())
	checkout, linked := t.TempDir(), t.TempDir()
	git := filepath.Join(checkout, ".git")
	write(t, filepath.Join(git, "HEAD"), "ref: refs/heads/main\n")
	write(t, filepath.Join(git, "worktrees", "w", "commondir"), "../..\n")
	write(t, filepath.Join(linked, ".git"), "gitdir: "+filepath.Join(git, "worktrees", "w")+"\n")
	one, err := Locate(newConfig(t, checkout))
	require.NoError(t, err)
	other, err := Locate(newConfig(t, filepath.Join(linked, "sub")))
	require.NoError(t, err)
	require.Equal(t, one.State.Dir, other.State.Dir)
}

func TestASpoiltIDNeverNamesAnotherFolder(t *testing.T) {
	t.Setenv("RY_HOME", t.TempDir())
	dir := t.TempDir()
	path, id := newConfig(t, dir), filepath.Join(dir, ".railyard-id")
	for _, spoilt := range []string{"", "../elsewhere"} {
		write(t, id, spoilt)
		_, err := Locate(path)
		require.ErrorContains(t, err, "does not hold a yard's id")
	}
	require.NoError(t, errors.Join(os.Remove(id), os.Mkdir(id, 0o700)))
	_, err := Locate(path)
	require.ErrorContains(t, err, "keep the yard's id")
}
