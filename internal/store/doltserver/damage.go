//go:build gms_pure_go

package doltserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dolthub/dolt/go/libraries/doltcore/env"
	"github.com/dolthub/dolt/go/store/chunks"
)

// DamageError reports a database that cannot be read.
type DamageError struct {
	Dir   string
	Cause error
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("database %s is damaged: %v", e.Dir, e.Cause)
}

func (e *DamageError) Unwrap() error { return e.Cause }

// checkDatabases opens every database. Left to itself, Dolt passes over some
// that it cannot load, and a client would then take the yard for a new one.
// Dolt keeps them open, so the server does not read them a second time.
func checkDatabases(ctx context.Context, dataDir string) error {
	all, err := databases(dataDir)
	for _, dir := range all {
		for _, check := range []func(string) error{checkFiles, breakSeal, func(dir string) error { return checkContent(ctx, dir) }} {
			if err := check(dir); err != nil {
				return &DamageError{Dir: dir, Cause: err}
			}
		}
	}
	return err
}

// databases lists the databases' folders.
func databases(dataDir string) (dirs []string, err error) {
	entries, err := os.ReadDir(dataDir)
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			dirs = append(dirs, filepath.Join(dataDir, entry.Name()))
		}
	}
	return dirs, err
}

// checkFiles looks for what Dolt would silently replace with empty files.
func checkFiles(dir string) error {
	store := storeDir(dir)
	manifest, err := os.ReadFile(filepath.Join(store, "manifest"))
	if err != nil {
		return err
	}
	if !strings.Contains(string(manifest), chunks.JournalFileID) {
		return setAsideJournal(store)
	}
	journal, err := os.Stat(filepath.Join(store, chunks.JournalFileID))
	if err == nil && journal.Size() == 0 {
		return errors.New("its journal is empty")
	}
	return err
}

// setAsideJournal renames a journal that the manifest does not name. Dolt starts a new journal after a garbage
// collection, and names it in the manifest before it acknowledges a write. An unnamed journal therefore holds no
// acknowledged write, but this version of Dolt would read the database's root from it and lose the real root.
func setAsideJournal(store string) error {
	for _, name := range []string{"journal.idx", chunks.JournalFileID} {
		err := os.Rename(filepath.Join(store, name), filepath.Join(filepath.Dir(store), "unnamed-"+name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// checkContent reads the database as far as its latest commit and working set.
func checkContent(ctx context.Context, dir string) (err error) {
	defer func() {
		// Dolt panics on some malformed files.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	dEnv, err := loadEnv(ctx, dir)
	if err != nil {
		return err
	}
	env.LoadDoltDB(ctx, dEnv)
	if err := cmp.Or(dEnv.DBLoadError, dEnv.RSLoadErr); err != nil {
		return err
	}
	if _, err := dEnv.HeadCommit(ctx); err != nil {
		return err
	}
	_, err = dEnv.WorkingRoot(ctx)
	return err
}
