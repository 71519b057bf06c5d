package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFileIsReplacedOrKept(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	require.NoError(t, Write(path, []byte("first"), Options{Keep: true, Sync: true}))
	require.ErrorIs(t, Write(path, []byte("second"), Options{Keep: true}), fs.ErrExist)
	require.ErrorIs(t, Write(path, []byte("third"), Options{Hold: func(*os.File) error { return fs.ErrPermission }}), fs.ErrPermission)
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, "first", string(content))

	require.NoError(t, Write(path, []byte("fourth"), Options{}))
	content, err = os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, "fourth", string(content))
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, left, 1)
}

func TestAFolderThatIsGoneIsAnError(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "folder")
	require.NoError(t, os.Mkdir(dir, 0o700))
	folder, err := os.OpenRoot(dir)
	require.NoError(t, err)
	defer folder.Close()
	require.NoError(t, os.Remove(dir))
	require.ErrorIs(t, WriteIn(folder, "file", nil, Options{}), fs.ErrNotExist)
	require.ErrorIs(t, Write(filepath.Join(dir, "file"), nil, Options{}), fs.ErrNotExist)
}
