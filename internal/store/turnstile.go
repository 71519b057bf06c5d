package store

import (
	"context"
	"os"
	"syscall"
	"time"
)

// turnstileWait bounds the queueing, because the holder may be frozen.
const turnstileWait = 2 * time.Second

// turnstile queues one machine's writers in the kernel, where waiting costs
// nothing; Dolt's GET_LOCK spins. It only saves retries and guarantees nothing.
type turnstile struct {
	path    string
	waiting chan struct{} // bounds the threads that a frozen holder can strand
}

func newTurnstile(path string) *turnstile {
	return &turnstile{path: path, waiting: make(chan struct{}, 64)}
}

func (g *turnstile) enter(ctx context.Context) (leave func()) {
	unqueued := func() {}
	f, err := os.OpenFile(g.path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return unqueued
	}
	fd := int(f.Fd())
	leave = func() {
		// Closing is not enough: a child between fork and exec shares the lock.
		_ = syscall.Flock(fd, syscall.LOCK_UN)
		f.Close()
	}
	if syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB) == nil {
		return leave
	}
	select {
	case g.waiting <- struct{}{}:
	default:
		return leave
	}
	ctx, cancel := context.WithTimeout(ctx, turnstileWait)
	defer cancel()
	entered := make(chan struct{})
	go func() {
		_ = syscall.Flock(fd, syscall.LOCK_EX)
		<-g.waiting
		select {
		case entered <- struct{}{}:
		case <-ctx.Done():
			leave()
		}
	}()
	select {
	case <-entered:
		return leave
	case <-ctx.Done():
		return unqueued
	}
}
