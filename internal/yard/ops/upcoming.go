package ops

import (
	"context"

	"railyard/internal/rules/bead"
)

// Upcoming lists the ready beads that engines would take, in order; with a limit, only the first.
func (d *Service) Upcoming(ctx context.Context, limit int) ([]*bead.Bead, error) {
	return d.store.Upcoming(ctx, d.Yard.Config().TrackNames(), d.Yard.Settings.ClaimRequest, limit)
}

// Limit lets a yard that has just started take that many beads, or with 0 any number.
func (d *Service) Limit(ctx context.Context, limit int) error {
	if limit == 0 {
		return nil
	}
	first, err := d.Upcoming(ctx, limit)
	if err != nil {
		return err
	}
	return d.store.SetQuota(ctx, limit, first)
}
