package repo

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// The age at which one of git's lock files is taken for a dead process's.
const (
	sharedLockLife    = 5 * time.Second // in the mirror, where others are at work
	workspaceLockLife = time.Second     // in a workspace whose agent has ended
)

const lockPoll = 5 * time.Millisecond

// hold takes a file lock, or goes on without it after wait: its holder may be frozen.
func hold(ctx context.Context, path string, wait time.Duration) (release func()) {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	_ = os.MkdirAll(filepath.Dir(path), 0o755) // the work under the lock will report this
	lock := flock.New(path)
	_, _ = lock.TryLockContext(ctx, lockPoll)
	return func() { _ = lock.Close() }
}

// clearLocks waits for the lock files in one of the yard's own git folders to
// go, and removes those that outlast life. It reports whether there were any.
func clearLocks(ctx context.Context, gitDir string, life time.Duration) (found bool) {
	objects := filepath.Join(gitDir, "objects")
	_ = filepath.WalkDir(gitDir, func(path string, _ fs.DirEntry, _ error) error {
		if path == objects {
			return filepath.SkipDir
		}
		// Git writes packed-refs.new under packed-refs.lock, and fails if it exists.
		if strings.HasSuffix(path, ".lock") || filepath.Base(path) == "packed-refs.new" {
			found = true
			outwait(ctx, path, life)
		}
		return nil
	})
	return found
}

func outwait(ctx context.Context, path string, life time.Duration) {
	first, err := os.Lstat(path)
	for start := time.Now(); err == nil && ctx.Err() == nil; time.Sleep(lockPoll) {
		now, err := os.Lstat(path)
		if err != nil || !now.ModTime().Equal(first.ModTime()) {
			return
		}
		if max(time.Since(start), time.Since(now.ModTime())) > life {
			_ = os.Remove(path) // git names the file if it is still in the way
			return
		}
	}
}
