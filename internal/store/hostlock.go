package store

import (
	"context"
	"os"
	"syscall"
	"time"
)

// hostLockWait is how long one writer may hold a hostLock before the others assume that it is frozen.
const hostLockWait = 2 * time.Second

// writeLocks makes engines take an engines-only lock before the lock that all writers share, so that people and the
// yardmaster wait behind one engine and not behind a hundred.
type writeLocks struct{ engines, all *hostLock }

func newWriteLocks(path string) writeLocks {
	if path == "" {
		return writeLocks{newHostLock(""), newHostLock("")}
	}
	return writeLocks{newHostLock(path + ".engines"), newHostLock(path)}
}

func (l writeLocks) enter(ctx context.Context, actor string) (leave func()) {
	if !IsEngine(actor) {
		return l.all.enter(ctx)
	}
	leaveEngines := l.engines.enter(ctx)
	leaveAll := l.all.enter(ctx)
	return func() {
		leaveAll()
		leaveEngines()
	}
}

// hostLock queues one machine's writers in the kernel, where waiting costs
// nothing; Dolt's GET_LOCK spins. It only saves retries and guarantees nothing.
//
// A writer waits for as long as the queue moves, which the file's modification
// time shows. If a long queue gave up and wrote at once, nearly all would
// conflict and start again, and the yard would never catch up.
type hostLock struct {
	path    string
	waiting chan struct{} // bounds the threads that can be left blocked behind frozen holders
}

func newHostLock(path string) *hostLock {
	return &hostLock{path: path, waiting: make(chan struct{}, 64)}
}

// enter waits for the lock. If the holder is frozen, enter removes the lock file, so that the other writers queue on a
// new file.
func (g *hostLock) enter(ctx context.Context) (leave func()) {
	unqueued := func() {}
	for ctx.Err() == nil && len(g.waiting) < cap(g.waiting) {
		f, err := os.OpenFile(g.path, os.O_CREATE|os.O_RDWR, 0o600)
		if err != nil {
			return unqueued
		}
		opened, _ := f.Stat()
		locked := g.lock(ctx, f)
		there, _ := os.Stat(g.path)
		switch current := os.SameFile(opened, there); {
		case locked && current:
			_ = os.Chtimes(g.path, time.Time{}, time.Now())
			return func() { unlock(f) }
		case locked:
			unlock(f)
		case current && ctx.Err() == nil:
			if os.Remove(g.path) != nil {
				return unqueued
			}
		}
	}
	return unqueued
}

// lock waits for the lock on f. It gives up, and disposes of f, when ctx ends or the queue stops moving.
func (g *hostLock) lock(ctx context.Context, f *os.File) bool {
	fd := int(f.Fd())
	if syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB) == nil {
		return true
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	locked := make(chan struct{})
	go func() {
		g.waiting <- struct{}{}
		_ = syscall.Flock(fd, syscall.LOCK_EX)
		<-g.waiting
		select {
		case locked <- struct{}{}:
		case <-ctx.Done():
			unlock(f)
		}
	}()
	for seen := (time.Time{}); ; {
		info, err := f.Stat()
		if err != nil || info.ModTime().Equal(seen) {
			return false
		}
		seen = info.ModTime()
		select {
		case <-locked:
			return true
		case <-ctx.Done():
			return false
		case <-time.After(hostLockWait):
		}
	}
}

// unlock releases the lock explicitly. Closing f is not enough, since a child process shares the lock between fork and exec.
func unlock(f *os.File) {
	_ = syscall.Flock(int(f.Fd()), syscall.LOCK_UN)
	f.Close()
}
