package backup

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"railyard/internal/sys/atomicfile"
	"railyard/internal/yard"
	"railyard/internal/yard/statedir"
)

const (
	autoLayout = "20060102-150405.000"
	// backupSeq holds the number of the last event before an automatic backup.
	backupSeq = "last-event"
)

// WriteIfDue makes an automatic backup if the last one is older than backup.every and the yard has changed since.
// A database server that the yard did not start is its owner's to back up, since it writes to its own disk.
func WriteIfDue(ctx context.Context, y *yard.Yard) (warnings []string, err error) {
	settings, kept := y.Config().Backup, y.State.AutoBackups()
	last := y.MadeMarker()
	if len(kept) > 0 {
		last = filepath.Join(kept[len(kept)-1], backupSeq)
	}
	if settings.Every.Duration == 0 || y.Database().PID == 0 || age(last) < settings.Every.Duration {
		return nil, nil
	}
	seq, err := y.Store.Seq(ctx)
	saved, _ := os.ReadFile(last) // without it, a backup is due
	if err != nil || string(saved) == strconv.FormatInt(seq, 10) {
		return nil, err
	}
	warnings, err = writeAs(ctx, y, statedir.AutoBackupPrefix+time.Now().UTC().Format(autoLayout), seq)
	if err != nil {
		return nil, err
	}
	for _, old := range kept[:max(len(kept)+1-settings.Keep, 0)] {
		err = errors.Join(err, os.RemoveAll(old))
	}
	return warnings, err
}

// writeAs gives a backup its name only once it is whole.
func writeAs(ctx context.Context, y *yard.Yard, name string, seq int64) (warnings []string, err error) {
	if full := y.State.DiskTrouble(); full != "" {
		return nil, errors.New(full)
	}
	drafts := y.State.Path("backups", "unfinished")
	if err := os.RemoveAll(drafts); err != nil {
		return nil, err
	}
	defer os.RemoveAll(drafts)
	// Dolt remembers what it has written to a path, so no path is used twice.
	draft := filepath.Join(drafts, name)
	warnings, err = Write(ctx, y, draft)
	if err != nil {
		return nil, err
	}
	if err := atomicfile.Write(filepath.Join(draft, backupSeq), []byte(strconv.FormatInt(seq, 10)), atomicfile.Options{}); err != nil {
		return nil, err
	}
	return warnings, os.Rename(draft, y.State.Path("backups", name))
}

// age is how long ago a file was written. A file that is absent counts as ancient.
func age(path string) time.Duration {
	info, err := os.Stat(path)
	if err != nil {
		return math.MaxInt64
	}
	return time.Since(info.ModTime()).Abs()
}
