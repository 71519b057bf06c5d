package yard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"railyard/internal/embedded"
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
func (y *Yard) Backup(ctx context.Context, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if err := y.label(ctx, dir); err != nil {
		return err
	}
	// The database goes first, so that every commit it names is in the bundle.
	if err := y.Store.Backup(ctx, filepath.Join(dir, backupDatabase)); err != nil {
		return fmt.Errorf("back up the database to %s: %w", dir, err)
	}
	if !exists(filepath.Join(dir, backupDatabase, "manifest")) {
		return fmt.Errorf("the database server wrote its backup to %s on its own disk; run `ry db backup` on its host", dir)
	}
	if err := y.Repo.Bundle(ctx, filepath.Join(dir, backupWork)); err != nil {
		return err
	}
	return os.Chmod(filepath.Join(dir, backupWork), 0o600)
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

// Restore replaces the database with a backup's and brings back its work. It
// needs no Connect, and returns the folder where what it replaced is kept, if any.
func (y *Yard) Restore(ctx context.Context, dir string) (kept string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	if !exists(filepath.Join(dir, backupDatabase, "manifest")) {
		return "", fmt.Errorf("%s is not a backup; name a folder that `ry db backup` wrote", dir)
	}
	if err := y.checkLabel(ctx, dir); err != nil {
		return "", err
	}
	if kept, err = y.setAside(ctx); err != nil {
		return "", err
	}
	options, err := y.storeOptions(ctx)
	if err != nil {
		return kept, err
	}
	if err := store.Restore(ctx, options, filepath.Join(dir, backupDatabase)); err != nil {
		return kept, fmt.Errorf("restore from %s (what was there before is in %s): %w", dir, kept, err)
	}
	if err := y.adopt(ctx, options); err != nil {
		return kept, err
	}
	// The backup before a migration holds only the database.
	if exists(filepath.Join(dir, backupWork)) {
		if err := y.Repo.Unbundle(ctx, filepath.Join(dir, backupWork)); err != nil {
			return kept, err
		}
	}
	if err := y.catchUp(ctx); err != nil {
		return kept, fmt.Errorf("find what has landed since the backup; restore again once that works, or it may be done twice: %w", err)
	}
	return kept, nil
}

// catchUp tells a restored database what has happened since its backup.
func (y *Yard) catchUp(ctx context.Context) error {
	base, err := y.CurrentBase(ctx)
	if err != nil {
		return err
	}
	found, err := y.Repo.Landings(ctx, base)
	if err != nil {
		return err
	}
	landings := make([]store.Landing, len(found))
	for i, l := range found {
		landings[i] = store.Landing(l)
	}
	return y.Store.CatchUp(ctx, landings)
}

// setAside keeps the present database: a sound one as a backup, a damaged one as its files.
func (y *Yard) setAside(ctx context.Context) (string, error) {
	dir := y.Path("backups", "before-restore-"+time.Now().Format("20060102-150405.000"))
	err := y.Connect(ctx)
	if start := new(embedded.StartError); errors.As(err, &start) && start.Damaged() {
		if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
			return "", err
		}
		return dir, y.Server().SetAside(dir)
	}
	if errors.Is(err, errVanished) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer y.Close()
	if running, err := y.Running(ctx); err != nil || running {
		return "", errors.Join(err, errors.New("the yard is running; `ry stop` it before restoring"))
	}
	return dir, y.Backup(ctx, dir)
}

// adopt lets a fresh clone take over the backup of a checkout that was lost.
func (y *Yard) adopt(ctx context.Context, options store.Options) error {
	s, row, err := store.Open(ctx, options)
	if err != nil {
		return err
	}
	y.Store = s
	mine := row.Origin
	if mine.Location != repo.Normalize(y.first.Repo) {
		mine.YardID = y.ID
	}
	if _, err := s.SetOrigin(ctx, row.Origin, mine); err != nil {
		return err
	}
	return y.bind(ctx, mine)
}
