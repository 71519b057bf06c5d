package store

import (
	"slices"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
)

// cancel cancels a bead and its descendants. With Cascade, it also cancels every bead that waits for them.
func (t *tx) cancel(result *Edited, e Edit) error {
	doomed := []*Bead{result.Bead}
	for level := 0; len(doomed) > 0; level++ {
		if level == nearLevels {
			if err := t.loadDownstream(idsOf(doomed)); err != nil {
				return err
			}
		}
		earlier := len(t.moved)
		if err := t.drop(result.Bead, doomed, e.Reason); err != nil {
			return err
		}
		if !e.Cascade {
			break
		}
		cancelled := slices.DeleteFunc(slices.Clone(t.moved[earlier:]), func(b *Bead) bool { return !isCancelled(b) })
		dependents, err := t.dependents(idsOf(cancelled)...)
		if err != nil {
			return err
		}
		doomed = slices.DeleteFunc(dependents, func(b *Bead) bool { return b.Status.Finished() })
	}
	err := t.propagate()
	result.Cancelled = slices.DeleteFunc(t.became(isCancelled), func(id string) bool { return id == result.ID })
	result.Freed = t.became(func(b *Bead) bool { return b.Ready })
	return err
}

// drop cancels what is unfinished in and below doomed, and closes the containers that this empties.
func (t *tx) drop(named *Bead, doomed []*Bead, reason string) error {
	parents := slices.DeleteFunc(slices.Clone(doomed), func(b *Bead) bool { return b.OpenChildren == 0 })
	below, err := t.descendants(parents...)
	if err != nil {
		return err
	}
	for _, b := range slices.Concat(doomed, below) {
		if b.Status.Finished() {
			continue
		}
		b.Flow.WasDraft = b.Status == bead.Draft
		why := reason
		if b != named {
			why = "cancelled with " + named.ID
		}
		if err := t.apply(b, lifecycle.Move{On: lifecycle.CancelledByHand, Reason: why}); err != nil {
			return err
		}
	}
	return t.closeContainers()
}

// became lists the beads that this transaction has brought into a state.
func (t *tx) became(state func(*Bead) bool) []string {
	var ids []string
	for id, was := range t.stored {
		if state(t.Beads[id]) && !state(&was) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

func isCancelled(b *Bead) bool { return b.Status == bead.Cancelled }
