package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"railyard/internal/rules/lifecycle"
)

// Reopen undoes the cancel of a bead, and of the descendants and dependents that were cancelled with it. The named bead comes first.
func (s *Store) Reopen(ctx context.Context, id string) ([]*Bead, error) {
	return write(ctx, s, func(t *tx) ([]*Bead, error) {
		named, err := t.resolve(id)
		if err != nil {
			return nil, err
		}
		if err := lifecycle.CheckReopenable(named); err != nil {
			return nil, err
		}
		beads, err := t.cancelledWith(named)
		if err != nil {
			return nil, err
		}
		if err := t.applyAll(beads, lifecycle.Reopen{}); err != nil {
			return nil, err
		}
		for _, b := range beads {
			if err := t.rejoinFamily(b); err != nil {
				return nil, err
			}
		}
		t.chained = append(t.chained, beads...)
		cycle, err := t.cycleFrom(beads...)
		if cycle != nil {
			return nil, fmt.Errorf("reopening %s makes a cycle (%s); `ry bead dep remove` one of those dependencies first", named.ID, strings.Join(cycle, " → "))
		}
		return beads, err
	})
}

// cancelledWith returns a cancelled bead, and what its cancel took with it. One cancel gives all its beads the same time.
func (t *tx) cancelledWith(named *Bead) ([]*Bead, error) {
	found, seen := []*Bead{named}, map[*Bead]bool{named: true}
	for level := found; len(level) > 0; {
		below, err := t.descendants(level...)
		if err != nil {
			return nil, err
		}
		dependents, err := t.dependents(idsOf(level)...)
		if err != nil {
			return nil, err
		}
		level = nil
		for _, b := range slices.Concat(below, dependents) {
			if !seen[b] && lifecycle.CheckReopenable(b) == nil && b.FinishedAt.Equal(*named.FinishedAt) {
				seen[b], level = true, append(level, b)
			}
		}
		found = append(found, level...)
	}
	return found, nil
}

// rejoinFamily checks that a reopened bead's parent can wait for it, and closes a container that has only done children.
func (t *tx) rejoinFamily(b *Bead) error {
	if parent := t.Beads[b.Parent]; parent != nil && !parent.Container && !t.takesChildren(parent) {
		return fmt.Errorf("%s belongs to %s, which is %s and no longer waits for it; create a new bead instead", b.ID, parent.ID, parent.Status)
	}
	if b.DoneChildren > 0 {
		return t.followChildren(b)
	}
	return nil
}
