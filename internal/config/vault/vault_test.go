package vault_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"railyard/internal/config/vault"
)

func newVault(t *testing.T) vault.Vault {
	return vault.Vault{Dir: filepath.Join(t.TempDir(), "vault"), KeyFile: filepath.Join(t.TempDir(), "keys", "vault.key")}
}

func set(t *testing.T, v vault.Vault, name, value string) {
	t.Helper()
	_, err := v.Set(name, value)
	require.NoError(t, err)
}

func TestASecretIsStoredEncryptedAndPrivate(t *testing.T) {
	v := newVault(t)
	require.Zero(t, v.Changed())
	set(t, v, "Token", "the first value")
	set(t, v, "TOKEN", "the second value")
	require.NotZero(t, v.Changed())
	require.Equal(t, []string{"the second value"}, v.Values())

	file := filepath.Join(v.Dir, "token.age")
	sealed, err := os.ReadFile(file)
	require.NoError(t, err)
	require.True(t, strings.HasPrefix(string(sealed), "age-encryption.org/v1\n"))
	require.NotContains(t, string(sealed), "value")
	for _, path := range []string{file, v.Dir, v.KeyFile, filepath.Dir(v.KeyFile)} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		require.Zero(t, info.Mode()&0o077, path)
	}

	require.NoError(t, v.Remove("token"))
	require.ErrorIs(t, v.Remove("token"), vault.ErrNoSecret)
	_, err = v.Get("token")
	require.ErrorIs(t, err, vault.ErrNoSecret)
}

func TestFirstUsesAtOnceAgreeOnOneKey(t *testing.T) {
	v := newVault(t)
	var setters sync.WaitGroup
	for i := range 16 {
		setters.Go(func() {
			_, err := v.Set(fmt.Sprint("secret-", i), "a value")
			assert.NoError(t, err)
		})
	}
	setters.Wait()
	require.Len(t, v.Values(), 16)
}

func TestALostOrDamagedKeyIsNamedAndNeverReplaced(t *testing.T) {
	v := newVault(t)
	set(t, v, "old", "a value")
	require.NoError(t, os.WriteFile(v.KeyFile, []byte("AGE-SECRET-KEY-1DAMAGED\n"), 0o600))
	_, err := v.Set("new", "a value")
	require.ErrorContains(t, err, v.KeyFile)
	require.NotContains(t, err.Error(), "DAMAGED")

	require.NoError(t, os.Remove(v.KeyFile))
	_, err = v.Get("old")
	require.ErrorContains(t, err, "put that key back")
	set(t, v, "new", "another value")
	_, err = v.Get("old")
	require.ErrorContains(t, err, "ry secret set old")
	require.Equal(t, []string{"another value"}, v.Values())
}

func TestAFileInThePlaceOfTheVaultIsAnError(t *testing.T) {
	v := newVault(t)
	require.NoError(t, os.WriteFile(v.Dir, nil, 0o600))
	_, err := v.Set("token", "a value")
	require.ErrorContains(t, err, "store the secret token")
	_, err = v.List()
	require.ErrorContains(t, err, "list the secrets")
}

func TestANameCannotLeaveTheVault(t *testing.T) {
	v := newVault(t)
	for _, name := range []string{"", "../key", "a/b", "-x", "token=hunter2", strings.Repeat("n", 65)} {
		_, setErr := v.Set(name, "a value")
		_, getErr := v.Get(name)
		for _, err := range []error{setErr, getErr, v.Remove(name)} {
			require.ErrorContains(t, err, "a secret's name is")
			require.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func TestTheKeyLivesWithTheUsersSettings(t *testing.T) {
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", vault.EnvKeyFile} {
		t.Setenv(name, "")
	}
	_, err := vault.Vault{Dir: t.TempDir(), KeyFile: vault.KeyFile()}.Set("token", "a value")
	require.ErrorContains(t, err, "set HOME")
	for _, c := range []struct{ variable, value, want string }{
		{"HOME", "/home/alice", "/home/alice/.config/railyard/vault.key"},
		{"XDG_CONFIG_HOME", "/settings", "/settings/railyard/vault.key"},
		{vault.EnvKeyFile, "/media/key", "/media/key"},
	} {
		t.Setenv(c.variable, c.value)
		require.Equal(t, c.want, vault.KeyFile())
	}
}

func TestValuesAreReadAsPeopleSaveThem(t *testing.T) {
	for saved, want := range map[string]string{
		"abc\n": "abc", "\ufeffabc\r\n": "abc", "\xff\xfea\x00b\x00\r\x00\n\x00": "ab", "a b \r\n": "a b ", "one\ntwo\n": "one\ntwo", "caf\xe9": "caf\xe9",
	} {
		got, err := vault.ReadValue(strings.NewReader(saved))
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	for fault, r := range map[string]io.Reader{
		"empty": strings.NewReader(" \n"), "NUL": strings.NewReader("ab\x00"), "64 KiB": strings.NewReader(strings.Repeat("x", 70_000)),
		"read the value": iotest.ErrReader(io.ErrClosedPipe),
	} {
		_, err := vault.ReadValue(r)
		require.ErrorContains(t, err, fault)
	}
}
