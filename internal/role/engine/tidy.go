package engine

import (
	"context"
	"errors"
	"os"
	"time"

	"railyard/internal/sys/loop"
	"railyard/internal/yard/ops"
)

// keepTidy does the yardmaster's chores on a machine that has none, until stop is called.
func (e *engine) keepTidy(ctx context.Context) (stop func()) {
	c := e.yard.Config()
	period := min(ops.TidyEvery, max(c.Workspaces.Finished.Duration, c.Heartbeat.Stale.Duration))
	return loop.Every(ctx, func() time.Duration { return period }, func(ctx context.Context) {
		if err := e.tidy(ctx, period); err != nil && ctx.Err() == nil {
			e.log.Warnf("tidy up: %v", err)
		}
	})
}

// tidy leaves the work to another of this machine's engines, if one has begun it lately.
func (e *engine) tidy(ctx context.Context, period time.Duration) error {
	row, err := e.store.Yard(ctx)
	if err != nil || !e.yard.State.Elsewhere(row.Master.Machine) {
		return err
	}
	stamp := e.yard.State.Path("tidied")
	if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()) < period/2 {
		return nil
	}
	service := ops.For(e.yard, e.store, nil)
	return errors.Join(os.WriteFile(stamp, []byte(e.id+"\n"), 0o600), service.TidyMachine(ctx), e.yard.Repo.Tidy(ctx))
}
