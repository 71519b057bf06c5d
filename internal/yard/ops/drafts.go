package ops

import (
	"context"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
)

// Redraft rewrites a draft's text, parent and blockers.
func (d *Service) Redraft(ctx context.Context, id string, r store.Redraft) (*bead.Bead, error) {
	b, err := d.store.Redraft(ctx, id, r)
	return d.rereadOne(ctx, []*bead.Bead{b}, err)
}

// PublishShown opens the named drafts and those below them, or with no ids all drafts, if they are still as shown.
func (d *Service) PublishShown(ctx context.Context, shown string, ids ...string) ([]*bead.Bead, error) {
	return d.store.PublishShown(ctx, shown, ids...)
}

// Family lists a bead and then all beads below it.
func (d *Service) Family(ctx context.Context, id string) ([]*bead.Bead, error) {
	return d.store.Family(ctx, id)
}
