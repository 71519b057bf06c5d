package ops

import (
	"context"
	"slices"

	"railyard/internal/bead"
)

// Upcoming lists the ready beads that engines would take, in order; with a limit, only the first.
func (d *Desk) Upcoming(ctx context.Context, limit int) ([]*bead.Bead, error) {
	budget := d.Yard.Budget().BeadUSD
	o, err := d.outlook(ctx, nil)
	if err != nil || o.Yard.Paused {
		return nil, err
	}
	tracks := slices.DeleteFunc(d.Yard.Config().TrackNames(), func(track string) bool { return !d.open(track, o.Alerts) })
	beads, err := d.Store.ReadyBeads(ctx, tracks, 0)
	reviewIsFull := o.Review >= d.Yard.Config().Workflow.MaxReview
	beads = slices.DeleteFunc(beads, func(b *bead.Bead) bool { return budget > 0 && b.SpentOut >= budget || reviewIsFull && b.Claims == 0 })
	if limit > 0 {
		beads = beads[:min(limit, len(beads))]
	}
	return beads, err
}

// Limit lets a yard that has just started take that many beads, or with 0 any number.
func (d *Desk) Limit(ctx context.Context, limit int) error {
	if limit == 0 {
		return nil
	}
	first, err := d.Upcoming(ctx, limit)
	if err != nil {
		return err
	}
	return d.Store.SetQuota(ctx, limit, first)
}
