package yard

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"railyard/internal/repo"
	"railyard/internal/store"
)

// What a backup folder holds.
const (
	backupDatabase = "dolt"
	backupWork     = "work.bundle"
	backupOrigin   = "origin.json"
)

// Backup copies the database and all work, pushed or not, to a folder. The yard may be running.
// It returns a warning for each workspace that it could not read in full.
func (y *Yard) Backup(ctx context.Context, dir string) (warnings []string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	if err := y.label(ctx, dir); err != nil {
		return nil, err
	}
	// The database goes first, so that every commit it names is in the bundle.
	if err := y.Store.Backup(ctx, filepath.Join(dir, backupDatabase)); err != nil {
		return nil, fmt.Errorf("back up the database to %s: %w", dir, err)
	}
	if !exists(filepath.Join(dir, backupDatabase, "manifest")) {
		return nil, fmt.Errorf("the database server wrote its backup to %s on its own disk; run `ry db backup` on its host", dir)
	}
	if warnings, err = y.Repo.Bundle(ctx, filepath.Join(dir, backupWork)); err != nil {
		return nil, err
	}
	return warnings, os.Chmod(filepath.Join(dir, backupWork), 0o600)
}

// label makes a backup folder this repository's, unless it is another's.
func (y *Yard) label(ctx context.Context, dir string) error {
	if err := y.checkLabel(ctx, dir); err != nil {
		return err
	}
	row, err := y.Store.Yard(ctx)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(dir, backupDatabase), 0o700); err != nil {
		return fmt.Errorf("make the backup's folder: %w", err)
	}
	label, _ := json.Marshal(row.Origin) // plain text
	return replaceFile(filepath.Join(dir, backupOrigin), label)
}

// checkLabel refuses a folder that holds the backup of another repository. The same history in another place is not one.
func (y *Yard) checkLabel(ctx context.Context, dir string) error {
	var theirs store.Origin
	label, _ := os.ReadFile(filepath.Join(dir, backupOrigin))
	if json.Unmarshal(label, &theirs) != nil || theirs.Location == repo.Normalize(y.first.Repo) {
		return nil
	}
	if mine := (store.Origin{DefaultBase: theirs.DefaultBase}); theirs.Root != "" && y.learn(ctx, &mine) == nil && mine.Root == theirs.Root {
		return nil
	}
	return fmt.Errorf("%s holds the backup of %s, not of %s; name another folder, or remove its %s if they are one repository", dir, theirs.Location, y.Repo, backupOrigin)
}
