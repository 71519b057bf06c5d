package repo

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"railyard/internal/sys/atomicfile"
)

// beneath opens a workspace as a root if path is in its git folder, and returns path's name within that root. An agent
// can put symlinks there, and the root keeps them from leading the yard to read or write elsewhere. For any other path,
// the root is nil.
func beneath(path string) (root *os.Root, name string, err error) {
	i := strings.LastIndex(path, "/.git/")
	if i < 0 || filepath.Base(filepath.Dir(path[:i])) != "workspaces" {
		return nil, "", nil
	}
	root, err = os.OpenRoot(path[:i])
	return root, path[i+1:], err
}

// openRegular opens a file to read. A named pipe in its place would block for ever.
func openRegular(path string) (*os.File, fs.FileInfo, error) {
	open := os.OpenFile
	if root, name, err := beneath(path); err != nil {
		return nil, nil, err
	} else if root != nil {
		defer root.Close()
		open, path = root.OpenFile, name
	}
	f, err := open(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		f.Close()
		return nil, nil, cmp.Or(err, errors.New(path+" is not a regular file"))
	}
	return f, info, nil
}

// openFolder makes the folder that is to hold path, and opens it.
func openFolder(path string) (*os.Root, error) {
	root, name, err := beneath(path)
	switch {
	case err != nil:
		return nil, err
	case root == nil:
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return nil, err
		}
		return os.OpenRoot(filepath.Dir(path))
	}
	defer root.Close()
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return nil, err
	}
	return root.OpenRoot(filepath.Dir(name))
}

// replaceFile writes a file of git's or of the yard's atomically, and makes its folder if need be.
func replaceFile(path, content string) error {
	folder, err := openFolder(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	return atomicfile.WriteIn(folder, filepath.Base(path), []byte(content), atomicfile.Options{Mode: 0o644})
}

// holds reports whether the workspace has something of that name, other than by way of a link to elsewhere.
func (w *Workspace) holds(name string) bool {
	root, err := os.OpenRoot(w.Path())
	if err != nil {
		return false
	}
	defer root.Close()
	_, err = root.Lstat(name)
	return err == nil
}
