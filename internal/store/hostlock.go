package store

import (
	"context"
	"os"
	"syscall"
	"time"
)

// hostLockWait is how long one writer may hold the hostLock before it is taken for frozen.
const hostLockWait = 2 * time.Second

// lanes has engines pass a hostLock of their own before the common one, so
// that people and the yardmaster wait for one engine and not for a hundred.
type lanes struct{ engines, all *hostLock }

func newLanes(path string) lanes {
	if path == "" {
		return lanes{newHostLock(""), newHostLock("")}
	}
	return lanes{newHostLock(path + ".engines"), newHostLock(path)}
}

func (l lanes) enter(ctx context.Context, actor string) (leave func()) {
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
	waiting chan struct{} // bounds the threads that frozen holders can strand
}

func newHostLock(path string) *hostLock {
	return &hostLock{path: path, waiting: make(chan struct{}, 64)}
}

// enter leaves a frozen holder behind by removing its file, so that the others queue at a new one.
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

// lock gives up, and disposes of f, when ctx ends or the queue stands still.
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

// unlock does more than close f, since a child between fork and exec shares the lock.
func unlock(f *os.File) {
	_ = syscall.Flock(int(f.Fd()), syscall.LOCK_UN)
	f.Close()
}
