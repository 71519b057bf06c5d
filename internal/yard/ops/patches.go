package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"railyard/internal/rules/bead"
)

// Patch is what one bead has landed, or what its recorded commit would add to the base.
type Patch struct {
	Bead *bead.Bead
	Text string
}

// Patches lists the patches of a bead and of all beads below it, in landing order.
func (d *Service) Patches(ctx context.Context, id string) ([]Patch, error) {
	family, err := d.store.Family(ctx, id)
	if err != nil {
		return nil, err
	}
	root := family[0]
	family = slices.DeleteFunc(family, func(b *bead.Bead) bool { return b.Commit == "" || b != root && b.Status == bead.Cancelled })
	slices.SortStableFunc(family, func(a, b *bead.Bead) int { return cmp.Compare(a.QueueSeq, b.QueueSeq) })
	patches := make([]Patch, len(family))
	for i, b := range family {
		span, err := d.ownChange(ctx, b)
		if err != nil {
			return nil, err
		}
		text, err := d.Yard.Repo.Diff(ctx, span)
		if err != nil {
			return nil, fmt.Errorf("read the change of %s: %w", b.ID, err)
		}
		patches[i] = Patch{b, text}
	}
	return patches, nil
}
