package yard

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/config"
	"railyard/internal/store"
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
		require.Equal(t, filepath.Join(root, c.want, y.ID), y.Dir)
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
	require.Equal(t, one.Dir, other.Dir)
}

func TestASpoiltIDNeverNamesAnotherFolder(t *testing.T) {
	t.Setenv("RY_HOME", t.TempDir())
	dir := t.TempDir()
	path, id := newConfig(t, dir), filepath.Join(dir, "."+idFile)
	for _, spoilt := range []string{"", "../elsewhere"} {
		write(t, id, spoilt)
		_, err := Locate(path)
		require.ErrorContains(t, err, "does not hold a yard's id")
	}
	require.NoError(t, errors.Join(os.Remove(id), os.Mkdir(id, 0o700)))
	_, err := Locate(path)
	require.ErrorContains(t, err, "keep the yard's id")
}

func TestPersistOutlastsAnOutageButNotItsContext(t *testing.T) {
	away, refused := &store.Unavailable{Cause: errors.New("frozen")}, errors.New("refused")
	answers := []error{away, refused}
	require.Equal(t, refused, Persist(t.Context(), func() (err error) { err, answers = answers[0], answers[1:]; return err }))

	ended, end := context.WithCancel(t.Context())
	end()
	require.ErrorIs(t, Persist(ended, func() error { return away }), away)
}

func TestAVigilStartsOverAfterAGapOrAClockThatIsSetBack(t *testing.T) {
	var v Vigil
	start := time.Now()
	for _, look := range []struct{ at, stretch time.Duration }{{0, 0}, {2, 2}, {4, 4}, {60, 0}, {61, 1}, {5, 0}} {
		require.Equal(t, look.stretch*time.Second, v.Extend(start.Add(look.at*time.Second), 3*time.Second))
	}
}
