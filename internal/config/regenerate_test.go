package config

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRegenerateForFindsTheProjectsOwnLockFiles(t *testing.T) {
	t.Parallel()
	rules := RegenerateFor([]string{"web/pnpm-lock.yaml", "Cargo.lock", "Cargo.toml", "a/testdata/go.sum", "[x]/go.sum", "yarn.lock"})
	require.Equal(t, []Regenerate{
		{Files: []string{"Cargo.lock"}, Run: "cargo update --workspace"},
		{Files: []string{"web/pnpm-lock.yaml"}, Run: lockFileCommands["pnpm-lock.yaml"], Dir: "web"},
	}, rules)

	c := &Config{Merge: Merge{Regenerate: rules}}
	rule, covered := c.RegenerateRule("web/pnpm-lock.yaml")
	require.True(t, covered)
	require.Equal(t, rules[1], rule)
	_, covered = c.RegenerateRule("pnpm-lock.yaml")
	require.False(t, covered)
}

func TestFaultsInRegenerate(t *testing.T) {
	t.Parallel()
	for rule, want := range map[string]string{
		"{run: x}":                         "names no files",
		"{files: [a], run: ' '}":           "has no command",
		"{files: [a], run: x, dir: ../up}": "leaves the repository",
		"{files: ['a, b'], run: x}":        "looks like several",
	} {
		_, err := Parse("f", []byte(minimal+"merge: {regenerate: ["+rule+"]}"))
		require.ErrorContains(t, err, want)
	}
}
