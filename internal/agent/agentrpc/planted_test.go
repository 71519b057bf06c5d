package agentrpc

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLinksAndPipesInTheFolderAreNotFollowed(t *testing.T) {
	dir, outside := t.TempDir(), filepath.Join(t.TempDir(), "outside")
	require.NoError(t, os.WriteFile(outside, []byte(`{"op":"private"}`), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a.request"), []byte(`{}`), 0o600))
	require.NoError(t, os.Symlink(outside, filepath.Join(dir, "a.reply.part")))
	answerAll(dir, func(Request) Reply { return Reply{Error: "overwritten"} })
	kept, err := os.ReadFile(outside)
	require.NoError(t, err)
	require.JSONEq(t, `{"op":"private"}`, string(kept))

	// Either may take a request's place after the folder was listed.
	linked, piped := filepath.Join(dir, "linked"), filepath.Join(dir, "piped")
	require.NoError(t, os.Symlink(outside, linked))
	require.NoError(t, syscall.Mkfifo(piped, 0o600))
	var request Request
	require.Error(t, take(linked, &request))
	require.Error(t, take(piped, &request))
	require.Empty(t, request.Op)
}
