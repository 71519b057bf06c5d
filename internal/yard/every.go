package yard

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
