package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/config/yamlfile"
)

func TestFindTakesTheNamedOrNearestConfig(t *testing.T) {
	top := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(top, "a", "b"), 0o700))
	t.Chdir(filepath.Join(top, "a", "b"))
	t.Setenv("RY_CONFIG", "")
	write := func(name, text string) {
		require.NoError(t, os.WriteFile(filepath.Join(top, name), []byte(text), 0o600))
	}
	finds := func(explicit, want string) {
		t.Helper()
		got, err := Find(explicit)
		require.NoError(t, err)
		require.Equal(t, filepath.Join(top, want), got)
	}

	for _, explicit := range []string{"", "missing.yaml"} {
		_, err := Find(explicit)
		require.ErrorAs(t, err, new(*yamlfile.Error))
		require.ErrorContains(t, err, "ry init")
	}
	write("railyard.yml", minimal)
	write("a/config.yaml", "owner: another program")
	finds("", "railyard.yml")
	write("railyard.yaml", minimal)
	finds("", "railyard.yaml")
	write("a/config.yaml", minimal)
	finds("", "a/config.yaml")
	write("a/config.yaml", minimal+"\tbroken")
	finds("", "a/config.yaml")
	t.Setenv("RY_CONFIG", top)
	finds("", "railyard.yaml")
	finds("../../railyard.yml", "railyard.yml")
}

func TestLoadReportsAMissingFile(t *testing.T) {
	_, err := Load(filepath.Join(t.TempDir(), FileName))
	require.ErrorAs(t, err, new(*yamlfile.Error))
	require.ErrorContains(t, err, "no such file")
}
