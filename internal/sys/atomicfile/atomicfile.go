// Package atomicfile writes files so that no reader ever sees a part of one.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Options say how to write a file. The zero value replaces it, readable by its owner alone.
type Options struct {
	Mode fs.FileMode
	// Keep leaves a file that exists as it is. The error then matches fs.ErrExist.
	Keep bool
	// Sync has the content reach the disk before the file gets its name.
	Sync bool
	// Hold, if set, is given the open file just before it gets its name, and must close it later.
	Hold func(*os.File) error
}

// Write writes the file at path, whose folder must exist.
func Write(path string, content []byte, o Options) error {
	folder, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	return WriteIn(folder, filepath.Base(path), content, o)
}

// WriteIn writes a file in an open folder, so that no link can lead the write elsewhere.
func WriteIn(folder *os.Root, name string, content []byte, o Options) error {
	// Git skips a name that ends in .lock when it lists refs.
	draft := "new-" + rand.Text() + ".lock"
	file, err := folder.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, cmp.Or(o.Mode, 0o600))
	if err != nil {
		return err
	}
	defer func() { _ = folder.Remove(draft) }() // after a rename it is gone already
	if err := fill(file, content, o); err != nil {
		file.Close()
		return err
	}
	if o.Keep {
		// A link fails if the name exists. A file system without links gets a rename, and the last writer wins.
		if err := folder.Link(draft, name); err == nil || errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return folder.Rename(draft, name)
}

func fill(file *os.File, content []byte, o Options) error {
	_, err := file.Write(content)
	if err == nil && o.Sync {
		err = file.Sync()
	}
	switch {
	case err != nil:
		return err
	case o.Hold != nil:
		return o.Hold(file)
	}
	return file.Close()
}
