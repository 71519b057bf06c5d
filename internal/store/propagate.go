package store

import (
	"maps"
	"slices"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
)

// propagate carries the transaction's moves through the graph: containers close,
// dependents and descendants become ready or stop being so.
func (t *tx) propagate() error {
	for len(t.closing)+len(t.moved)+len(t.stale) > 0 {
		for _, step := range []func() error{t.closeContainers, t.spread, t.refresh} {
			if err := step(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tx) closeContainers() error {
	for len(t.closing) > 0 {
		b := t.closing[0]
		t.closing = t.closing[1:]
		if b.OpenChildren == 0 && !b.Status.Finished() {
			closing := lifecycle.Move{On: lifecycle.ChildrenCancelled}
			if b.DoneChildren > 0 {
				closing.On = lifecycle.ChildrenDone
			}
			if err := t.apply(b, closing); err != nil {
				return err
			}
		}
	}
	return nil
}

// spread marks as stale the beads that wait on one that moved.
func (t *tx) spread() error {
	moved := t.moved
	t.moved = nil
	affected, err := t.dependents(idsOf(moved)...)
	if err != nil {
		return err
	}
	containers := slices.DeleteFunc(slices.Concat(moved, affected), func(b *Bead) bool { return !b.Container || b.OpenChildren == 0 })
	below, err := t.descendants(containers...)
	for _, b := range slices.Concat(affected, below) {
		t.stale[b.ID] = true
	}
	// Beads that are not stored yet may be below these containers too.
	for id := range t.Beads {
		if _, stored := t.stored[id]; !stored && len(containers) > 0 {
			t.stale[id] = true
		}
	}
	return err
}

// refresh is the only writer of a bead's readiness.
func (t *tx) refresh() error {
	var open []string
	for _, id := range slices.Sorted(maps.Keys(t.stale)) {
		if b := t.Beads[id]; b.Status.Waiting() || b.Snoozed {
			open = append(open, id)
		} else {
			b.Ready = false
		}
	}
	clear(t.stale)
	if err := t.surround(open); err != nil {
		return err
	}
	for _, id := range open {
		b := t.Beads[id]
		b.Ready = t.Ready(b)
		var err error
		switch {
		case b.Snoozed && !t.HasBlockers(b):
			err = t.apply(b, lifecycle.Move{On: lifecycle.BlockersFinished})
		case b.Status == bead.Ready && !b.Ready:
			err = t.apply(b, lifecycle.Move{On: lifecycle.BlockerAdded})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
