package store

import (
	"fmt"
	"maps"
	"slices"

	"railyard/internal/bead"
)

// move is the only writer of a bead's status. What follows for other beads is
// worked out by ripple, before the transaction commits.
func (t *tx) move(b *Bead, to bead.Status, reason string) error {
	from := b.Status
	b.Status, b.Reason = to, clip(reason, bead.MaxText)
	b.Snoozed, b.Held, b.Candidate = false, false, ""
	seq := t.log(BeadMoved, b.ID, "%s → %s%s", from, to, after(": ", reason))
	if !to.Taken() {
		t.release(b)
	}
	if to == bead.Merging {
		b.QueueSeq, t.change.Yardmaster = seq, true
	}
	t.stale[b.ID] = true
	if b.Container || from.Finished() != to.Finished() {
		t.moved = append(t.moved, b)
	}
	if from.Finished() == to.Finished() {
		return nil
	}
	b.FinishedAt = nil
	if to.Finished() {
		b.FinishedAt = &t.now
		if err := t.forgetBudget(b); err != nil {
			return err
		}
	}
	return t.tellParent(b, from)
}

// release ends a claim. An engine that still works on the bead is woken to find out.
func (t *tx) release(b *Bead) {
	if b.Token != "" && b.Assignee != t.actor {
		t.change.Engines = append(t.change.Engines, b.Assignee)
	}
	if b.Token != "" || b.Status.Waiting() {
		b.Assignee = ""
	}
	b.Token = ""
}

// tellParent keeps a parent's counts right when a child is created (from is
// empty), finishes or is reopened, and closes or reopens a container to match.
func (t *tx) tellParent(child *Bead, from bead.Status) error {
	if child.Parent == "" {
		return nil
	}
	parent, err := t.bead(child.Parent)
	if err != nil {
		return err
	}
	count := func(status bead.Status, by int) {
		if status == bead.Done {
			parent.DoneChildren += by
		} else if status != "" && !status.Finished() {
			parent.OpenChildren += by
		}
	}
	count(from, -1)
	count(child.Status, +1)
	t.stale[parent.ID] = true
	if parent.Container && parent.Status.Finished() && !child.Status.Finished() {
		return t.move(parent, bead.Open, "")
	}
	if parent.Container && parent.OpenChildren == 0 && child.Status.Finished() {
		t.closing = append(t.closing, parent)
	}
	return nil
}

// ripple carries the transaction's moves through the graph: containers close,
// dependents and descendants become ready or stop being so.
func (t *tx) ripple() error {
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
			if err := t.move(b, b.Closing(), ""); err != nil {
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
		if b.Snoozed && !t.HasBlockers(b) || b.Status == bead.Ready && !b.Ready {
			if err := t.move(b, bead.Open, ""); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkNotLanding refuses to take a bead away while its commit is being pushed.
func checkNotLanding(b *Bead) error {
	if b.Candidate != "" {
		return fmt.Errorf("%s has passed its tests and is being pushed; wait for that (`ry start` or `ry switch %[1]s` finishes it), then `ry revert` it if need be", b.ID)
	}
	return nil
}

func after(separator, text string) string {
	if text == "" {
		return ""
	}
	return separator + text
}
