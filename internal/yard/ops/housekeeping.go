package ops

import (
	"context"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
)

// Delete removes beads that never ran, all or none. withChildren deletes their descendants too.
func (d *Service) Delete(ctx context.Context, ids []string, withChildren bool) (store.Deletion, error) {
	return d.store.Delete(ctx, ids, withChildren)
}

// Reopening is a bead whose cancel has been undone.
type Reopening struct {
	*bead.Bead
	// Reopened names the other beads that had been cancelled with it.
	Reopened []string `json:"reopened"`
}

// Reopen undoes the cancel of a bead, and of the beads that were cancelled with it.
func (d *Service) Reopen(ctx context.Context, id string) (Reopening, error) {
	beads, err := d.store.Reopen(ctx, id)
	if err != nil {
		return Reopening{}, err
	}
	r := Reopening{Bead: beads[0], Reopened: []string{}}
	for _, b := range beads[1:] {
		r.Reopened = append(r.Reopened, b.ID)
	}
	return r, d.store.Annotate(ctx, beads[:1])
}
