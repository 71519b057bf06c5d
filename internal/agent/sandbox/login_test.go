package sandbox

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/agent"
)

func TestALoginAndItsCopyFollowEachOther(t *testing.T) {
	home := t.TempDir()
	c, needed := CopyOf(agent.Home{Folder: ".agent", Logins: []string{"auth.json"}, ReplacesLogin: true}, home)
	require.True(t, needed)
	put := func(path, text string) { require.NoError(t, os.WriteFile(path, []byte(text), 0o600)) }
	bothHold := func(want string) {
		t.Helper()
		require.NoError(t, c.Sync())
		own, err := os.ReadFile(c.own)
		require.NoError(t, err)
		require.Equal(t, []string{want, want}, []string{string(own), string(readUntrusted(c.path()))})
	}
	require.NoError(t, c.Sync())
	require.NoDirExists(t, filepath.Join(home, ".agent"), "without a login nothing is made")

	// This user's login is a link into their dotfiles.
	kept, secret := filepath.Join(home, "kept.json"), filepath.Join(home, "secret.json")
	put(kept, `{"n":1}`)
	put(secret, `{"secret":1}`)
	require.NoError(t, os.Mkdir(filepath.Dir(c.own), 0o700))
	require.NoError(t, os.Symlink(kept, c.own))
	bothHold(`{"n":1}`)
	bothHold(`{"n":1}`)
	put(c.path(), `{"n":2}`)
	bothHold(`{"n":2}`)
	require.Equal(t, `{"n":2}`, string(readUntrusted(kept)))
	put(c.path(), `{"n":3}`)
	put(kept, `{"n":4}`)
	bothHold(`{"n":4}`)

	for _, spoil := range []func(path string) error{
		func(string) error { return nil },
		func(path string) error { return os.WriteFile(path, nil, 0o600) },
		func(path string) error { return os.Symlink(secret, path) },
		func(path string) error { return syscall.Mkfifo(path, 0o600) },
		func(path string) error { return os.MkdirAll(filepath.Join(path, "below"), 0o700) },
	} {
		require.NoError(t, os.Remove(c.path()))
		require.NoError(t, spoil(c.path()))
		bothHold(`{"n":4}`)
	}

	require.NoError(t, os.Remove(c.own))
	require.NoError(t, c.Sync())
	require.NoFileExists(t, c.path(), "a logout holds for the sandbox too")

	require.NoError(t, os.Mkdir(c.own, 0o700))
	require.ErrorContains(t, c.Sync(), "share the login "+c.own)
}
