package backup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"railyard/internal/store"
	"railyard/internal/store/embedded"
	"railyard/internal/yard"
)

// Restored says what a restore did.
type Restored struct {
	Backup   string `json:"backup"`
	Replaced string `json:"replaced"` // the folder that keeps what was there before, if anything was
	// Work is false for a backup of the database alone, such as the one before a migration.
	Work bool `json:"work"`
	// Reopened lists the beads that were done, but whose work the repository lacks.
	Reopened []string `json:"reopened"`
	Warnings []string `json:"warnings"`

	fromClone bool // the backup was made in another checkout
}

// Restore replaces the database with a backup's and brings back its work. It needs no Connect.
func Restore(ctx context.Context, y *yard.Yard, dir string) (r Restored, err error) {
	r.Backup, err = filepath.Abs(dir)
	if err != nil {
		return r, err
	}
	bundle := filepath.Join(r.Backup, backupWork)
	r.Work, r.Reopened, r.Warnings = exists(bundle), []string{}, []string{}
	if err := checkBackup(ctx, y, r); err != nil {
		return r, err
	}
	r.Replaced, err = setAside(ctx, y, &r)
	if err != nil {
		return r, err
	}
	options, err := y.StoreOptions(ctx)
	if err != nil {
		return r, err
	}
	if err := store.Restore(ctx, options, filepath.Join(r.Backup, yard.BackupDatabase)); err != nil {
		return r, fmt.Errorf("restore from %s (what was there before is in %s): %w", r.Backup, r.Replaced, err)
	}
	r.fromClone, err = y.Adopt(ctx, options)
	if err == nil && r.Work {
		err = y.Repo.Unbundle(ctx, bundle)
	}
	if err == nil {
		err = catchUp(ctx, y, &r)
	}
	if err != nil {
		return r, fmt.Errorf("the database is replaced, but does not know what has landed since; restore again once this is mended, or work may be done twice: %w", err)
	}
	return r, nil
}

// checkBackup looks for faults in a backup before anything is replaced. The database itself is checked by store.Restore.
func checkBackup(ctx context.Context, y *yard.Yard, r Restored) error {
	if !exists(filepath.Join(r.Backup, yard.BackupDatabase, "manifest")) {
		return fmt.Errorf("%s is not a backup; name a folder that `ry db backup` wrote", r.Backup)
	}
	if err := checkLabel(ctx, y, r.Backup); err != nil || !r.Work {
		return err
	}
	bundle := filepath.Join(r.Backup, backupWork)
	if err := y.Repo.CheckBundle(ctx, bundle); err != nil {
		return fmt.Errorf("%s cannot be read, so nothing was restored; use another backup, or remove that file to restore the database without its unlanded work: %w", bundle, err)
	}
	return nil
}

// catchUp tells a restored database what has happened since its backup.
func catchUp(ctx context.Context, y *yard.Yard, r *Restored) error {
	// Until the next fetch, the mirror's branches are where the backup had them.
	backedUp, err := y.Repo.Branches(ctx, y.Config().BranchPrefix)
	if err != nil {
		return err
	}
	base, err := y.CurrentBase(ctx)
	if err != nil {
		return err
	}
	found, err := y.Repo.Landings(ctx, base, y.Config().BranchPrefix)
	if err != nil {
		return err
	}
	landings := make([]store.Landing, len(found))
	for i, l := range found {
		landings[i] = store.Landing(l)
	}
	if err := y.Store.CatchUp(ctx, landings); err != nil {
		return err
	}
	return reopenMissing(ctx, y, r, base, backedUp, found)
}

// setAside keeps the present database: a sound one as a backup, a damaged one as its files.
func setAside(ctx context.Context, y *yard.Yard, r *Restored) (string, error) {
	dir := y.State.Path("backups", "before-restore-"+time.Now().Format("20060102-150405.000"))
	err := y.Connect(ctx)
	if start := new(embedded.StartError); errors.As(err, &start) && start.Damaged() {
		if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
			return "", err
		}
		return dir, y.Server().SetAside(dir)
	}
	if errors.Is(err, yard.ErrVanished) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer y.Close()
	if running, err := y.Fleet().Running(ctx); err != nil || running {
		return "", errors.Join(err, errors.New("the yard is running; `ry stop` it before restoring"))
	}
	warnings, err := Write(ctx, y, dir)
	r.Warnings = append(r.Warnings, warnings...)
	return dir, err
}
