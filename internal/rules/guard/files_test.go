package guard

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
)

func added(path, text string) File { return File{After: version(path, text)} }

func TestNewSecretsAreFoundAndNotRepeated(t *testing.T) {
	// The values are put together here, so that no scanner takes this file for a leak.
	key := "-----BEGIN RSA " + "PRIVATE KEY-----\n" + strings.Repeat("MIIEow", 10)
	token := "ghp_" + strings.Repeat("a1B2", 9)
	vault := []string{"correct horse\n", "test"}
	for want, f := range map[string]File{
		"an environment file":   added("api/.env.local", "A=1"),
		"keys or passwords":     added("deploy/ID_RSA", "x"),
		"a private key":         added("account.json", fmt.Sprintf(`{"key": %q}`, key)),
		"a GitHub token":        {version("main.go", "package main"), version("main.go", "package main // "+token)},
		"from the yard's vault": added("notes.md", "log in with correct horse"),
	} {
		found := Secrets([]File{f}, vault)
		require.Len(t, found.Secrets(), 1, want)
		require.Contains(t, found[0].Message, want)
		require.NotContains(t, found[0].Message, f.After.Text)
	}
	require.Empty(t, Secrets([]File{
		added(".env.example", "A=1"), added("id_rsa.pub", "x"), added("src/env.go", "a test"), added("crypt/.env", "\x00GITCRYPT\x00x"),
		added("docs.md", "AKIA"+"IOSFODNN7EXAMPLE starts with -----BEGIN RSA "+"PRIVATE KEY-----"),
		{version(".env", "A=1"), version(".env", "A=2")}, {version("old/.env", "A=1"), version("new/.env", "A=1")},
		{Before: version("old.pem", key)}, added("keys.go", key),
	}, vault))
}

func TestJunkLargeFilesAndUnportablePathsAreFound(t *testing.T) {
	const mb = 1 << 20
	change := Change{
		Neighbours: []string{"Docs", "docs", "docs/a.md", "caf\u00e9", "cafe\u0301", "Old", "old"},
		Files: []File{
			added("main.go.orig", "x"), added("web/node_modules/a/node_modules/b.js", "x"), added("web/node_modules/c:d.js", "x"), added("vendor/modules.txt", "x"),
			{After: Version{Path: "big.bin", Size: 12 * mb}},
			added("docs/a.md", "x"), added("docs/b.md", "x"), added("cafe\u0301", "x"), added("what?.md", "x"), added("aux.c", "x"), added("dot./a", "x"),
			added("bad\xff", "x"), added(strings.Repeat("deep/", 52)+"x", "x"),

			added("testdata/merge.orig", "x"), added("auxiliary.c", "x"), added("vendor/new/lib.go", "x"),
			{Version{Path: "was.bin", Size: 6 * mb}, Version{Path: "is.bin", Size: 7 * mb}}, {After: Version{Path: "fits.bin", Size: 5 * mb}},
		},
	}
	var paths []string
	found := Examine(change, Policy{MaxFileBytes: 5 * mb, Mask: itself})
	for _, f := range found {
		require.Equal(t, bead.GuardFiles, f.Guard)
		paths = append(paths, f.Path)
	}
	require.Equal(t, []string{
		"main.go.orig", "web/node_modules/", "vendor/", "big.bin", "docs", "cafe\u0301", "what?.md", "aux.c", "dot.", "bad?", strings.Repeat("deep/", 52) + "x",
	}, paths)
	require.Equal(t, "big.bin: it has 12.0 MB, and merge.max_file_mb is 5", found[3].String())
	require.NotContains(t, Examine(change, Policy{Mask: itself}).List(), "big.bin", "0 is no limit")
}

func TestFindingsAreBoundedWithSecretsFirst(t *testing.T) {
	var files []File
	for i := range 100 {
		files = append(files, added(fmt.Sprint(i, ".orig"), "x"))
	}
	found := examine(append(files, added(".env", "A=1"))...)
	require.Len(t, found, mostFindings+1)
	require.True(t, found[0].Secret)
	require.Equal(t, "there are 71 more findings", found[mostFindings].String())
}

func TestATestFileTooLargeToReadIsNotTakenForDeleted(t *testing.T) {
	require.Empty(t, examine(File{version(goFile, project[goFile]), Version{Path: goFile, Size: 9 << 20}}))
}
