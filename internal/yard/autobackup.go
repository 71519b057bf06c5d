package yard

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"railyard/internal/embedded"
)

const (
	autoPrefix = "auto-"
	autoLayout = "20060102-150405.000"
	// backupSeq holds the number of the last event before an automatic backup.
	backupSeq = "last-event"
)

// AutoBackups lists the folders of the automatic backups, oldest first.
func (y *Yard) AutoBackups() (dirs []string) {
	names, _ := fs.Glob(os.DirFS(y.Path("backups")), autoPrefix+"*") // the pattern is valid
	for _, name := range names {
		dirs = append(dirs, y.Path("backups", name))
	}
	return dirs
}

// BackUpIfDue makes an automatic backup if the last one is older than backup.every and the yard has changed since.
// A database server that the yard did not start is its owner's to back up, since it writes to its own disk.
func (y *Yard) BackUpIfDue(ctx context.Context) (warnings []string, err error) {
	settings, kept := y.Config().Backup, y.AutoBackups()
	last := y.madeMarker(y.first.Database())
	if len(kept) > 0 {
		last = filepath.Join(kept[len(kept)-1], backupSeq)
	}
	if settings.Every.Duration == 0 || y.Database().PID == 0 || time.Since(stamp(last).modified).Abs() < settings.Every.Duration {
		return nil, nil
	}
	seq, err := y.Store.Seq(ctx)
	saved, _ := os.ReadFile(last) // without it, a backup is due
	if err != nil || string(saved) == strconv.FormatInt(seq, 10) {
		return nil, err
	}
	if warnings, err = y.backUpAs(ctx, autoPrefix+time.Now().UTC().Format(autoLayout), seq); err != nil {
		return nil, err
	}
	for _, old := range kept[:max(len(kept)+1-settings.Keep, 0)] {
		err = errors.Join(err, os.RemoveAll(old))
	}
	return warnings, err
}

// backUpAs gives a backup its name only once it is whole.
func (y *Yard) backUpAs(ctx context.Context, name string, seq int64) (warnings []string, err error) {
	if full := y.DiskTrouble(); full != "" {
		return nil, errors.New(full)
	}
	drafts := y.Path("backups", "unfinished")
	if err := os.RemoveAll(drafts); err != nil {
		return nil, err
	}
	defer os.RemoveAll(drafts)
	// Dolt remembers what it has written to a path, so no path is used twice.
	draft := filepath.Join(drafts, name)
	if warnings, err = y.Backup(ctx, draft); err != nil {
		return nil, err
	}
	if err := replaceFile(filepath.Join(draft, backupSeq), []byte(strconv.FormatInt(seq, 10))); err != nil {
		return nil, err
	}
	return warnings, os.Rename(draft, y.Path("backups", name))
}

// withLatestBackup adds the way out to an error about a database that is damaged or gone.
func (y *Yard) withLatestBackup(err error) error {
	start, failed := errors.AsType[*embedded.StartError](err)
	kept := y.AutoBackups()
	if len(kept) == 0 || !errors.Is(err, errVanished) && (!failed || !start.Damaged()) {
		return err
	}
	return fmt.Errorf("%w\nThe latest automatic backup is brought back with `ry db restore %s`", err, kept[len(kept)-1])
}
