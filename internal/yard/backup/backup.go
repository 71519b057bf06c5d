// Package backup copies a yard's database and unlanded work to a folder, and brings them back.
package backup

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"railyard/internal/store"
	"railyard/internal/sys/atomicfile"
	"railyard/internal/yard"
)

// What a backup folder holds.
const (
	backupWork   = "work.bundle"
	backupOrigin = "origin.json"
)

// Write copies the database and all work, pushed or not, to a folder. The yard may be running.
// It returns a warning for each workspace that it could not read in full.
func Write(ctx context.Context, y *yard.Yard, dir string) (warnings []string, err error) {
	dir, err = filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := writeLabel(ctx, y, dir); err != nil {
		return nil, err
	}
	// The database goes first, so that every commit it names is in the bundle.
	if err := y.Store.Backup(ctx, filepath.Join(dir, yard.BackupDatabase)); err != nil {
		return nil, fmt.Errorf("back up the database to %s: %w", dir, err)
	}
	if !exists(filepath.Join(dir, yard.BackupDatabase, "manifest")) {
		return nil, fmt.Errorf("the database server wrote its backup to %s on its own disk; run `ry db backup` on its host", dir)
	}
	warnings, err = y.Repo.Bundle(ctx, filepath.Join(dir, backupWork))
	if err != nil {
		return nil, err
	}
	return warnings, os.Chmod(filepath.Join(dir, backupWork), 0o600)
}

// writeLabel makes a backup folder this repository's, unless it is another's.
func writeLabel(ctx context.Context, y *yard.Yard, dir string) error {
	if err := checkLabel(ctx, y, dir); err != nil {
		return err
	}
	row, err := y.Store.Yard(ctx)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(dir, yard.BackupDatabase), 0o700); err != nil {
		return fmt.Errorf("make the backup's folder: %w", err)
	}
	label, _ := json.Marshal(row.Origin) // plain text
	return atomicfile.Write(filepath.Join(dir, backupOrigin), label, atomicfile.Options{})
}

// checkLabel refuses a folder that holds the backup of another repository. The same history in another place counts as
// the same repository.
func checkLabel(ctx context.Context, y *yard.Yard, dir string) error {
	var theirs store.Origin
	label, _ := os.ReadFile(filepath.Join(dir, backupOrigin))
	if json.Unmarshal(label, &theirs) != nil || y.SharesHistory(ctx, theirs) {
		return nil
	}
	return fmt.Errorf("%s holds the backup of %s, not of %s; name another folder, or remove its %s if they are one repository", dir, theirs.Location, y.Repo, backupOrigin)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
