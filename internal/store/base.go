package store

import (
	"context"
	"slices"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
)

// DropBase has a stopped yard land on its default base again, in place of an integration branch.
func (s *Store) DropBase(ctx context.Context, branch string) error {
	return s.do(ctx, func(t *tx) error {
		if t.yard.BaseOverride == branch && !t.yard.Started {
			t.yard.BaseOverride = ""
			t.log(YardChanged, "", "the branch %s is gone", branch)
		}
		return nil
	})
}

// BlockDependents blocks the beads that depend on landed work which the next base lacks. A bead that has already started would
// bring that work along, and a bead that has not would start without it.
func (s *Store) BlockDependents(ctx context.Context, landed []string, why string) ([]string, error) {
	return write(ctx, s, func(t *tx) (blocked []string, err error) {
		begun, err := t.find(t.db.Where("status IN ? AND claims > 0", bead.Unfinished))
		if err != nil {
			return nil, err
		}
		dependents, err := t.dependents(landed...)
		if err != nil {
			return nil, err
		}
		for _, b := range slices.Concat(begun, dependents) {
			if !lifecycle.Allows(b, lifecycle.BaseChanged) {
				continue
			}
			if err := t.apply(b, lifecycle.Move{On: lifecycle.BaseChanged, Reason: why}); err != nil {
				return nil, err
			}
			blocked = append(blocked, b.ID)
		}
		return blocked, nil
	})
}
