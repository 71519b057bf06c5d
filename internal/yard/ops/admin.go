package ops

import (
	"context"

	"railyard/internal/store"
)

// Pause holds the whole yard, or lets it go on.
func (d *Service) Pause(ctx context.Context, paused bool) error { return d.store.Pause(ctx, paused) }

// Restart has engines save their work and be replaced. It returns their full ids.
func (d *Service) Restart(ctx context.Context, engines ...string) ([]string, error) {
	return d.store.Tell(ctx, store.WantRestart, engines...)
}

// Wanted reads how many engines each track should have.
func (d *Service) Wanted(ctx context.Context) (map[string]int, error) { return d.store.Wanted(ctx) }

// Admitted counts the beads that the last start has taken under its limit.
func (d *Service) Admitted(ctx context.Context) (int, error) { return d.store.Admitted(ctx) }

// Query runs a person's read-only statement.
func (d *Service) Query(ctx context.Context, statement string) (store.Table, error) {
	return d.store.Query(ctx, statement)
}

// CollectGarbage drops the logs that have expired, and gives unused space back to the disk.
func (d *Service) CollectGarbage(ctx context.Context) error {
	if err := d.store.Expire(ctx, d.Yard.Config().Logs.Retention.Duration); err != nil {
		return err
	}
	return d.store.GC(ctx)
}

// CommitIdleHistory records a stopped yard's changes in the database's history, as a yardmaster would.
func (d *Service) CommitIdleHistory(ctx context.Context) error { return d.store.CommitIdleHistory(ctx) }
