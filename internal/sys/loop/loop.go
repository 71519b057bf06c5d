// Package loop runs the recurring work of a long-lived process.
package loop

import (
	"context"
	"time"
)

// Every calls do after each period, beside its caller. stop ends do's context and waits for it.
func Every(ctx context.Context, period func() time.Duration, do func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(period()):
				do(ctx)
			}
		}
	}()
	return func() { cancel(); <-done }
}

// Round does one turn of some work, and returns how long to wait before the next. 0 waits for news alone.
type Round func(context.Context) (time.Duration, error)

// afterFailure is the least wait after a round that has failed.
const afterFailure = time.Second

// Repeat runs a round at once, and then on each piece of news and after each wait, until ctx ends.
func Repeat(ctx context.Context, news <-chan struct{}, round Round, failed func(...any)) {
	for {
		wait, err := round(ctx)
		if err != nil && ctx.Err() == nil {
			failed(err)
			wait = max(wait, afterFailure)
		}
		var due <-chan time.Time
		if wait > 0 {
			due = time.After(wait)
		}
		select {
		case <-ctx.Done():
			return
		case <-news:
		case <-due:
		}
	}
}

// cleanupPatience is within the time that `ry stop` allows before it kills.
const cleanupPatience = 15 * time.Second

// CleanupContext is the context for saving and recording what was under way when ctx ended. It outlasts ctx by a little.
func CleanupContext(ctx context.Context) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	unhook := context.AfterFunc(ctx, func() { time.AfterFunc(cleanupPatience, cancel) })
	return later, func() { unhook(); cancel() }
}
