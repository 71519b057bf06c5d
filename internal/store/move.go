package store

import (
	"fmt"

	"railyard/internal/bead"
	"railyard/internal/workflow"
)

// move is the only writer of a bead's status. What follows for other beads is
// worked out by ripple, before the transaction commits.
func (t *tx) move(b *Bead, to bead.Status, reason string) error {
	from := b.Status
	if to == bead.Blocked && workflow.HandedIn(b) {
		t.enter(b, bead.Implement) // a retry is for the developer, and qa has had its say
	}
	b.Status, b.Reason = to, clip(reason, bead.MaxText)
	b.Snoozed, b.Held, b.Candidate, b.Gate = false, false, "", ""
	// One bead fewer in review may be room for new work.
	t.change.AllEngines = t.change.AllEngines || from == bead.Review
	seq := t.log(BeadMoved, b.ID, "%s → %s%s", from, to, after(": ", reason))
	if !to.Taken() {
		t.release(b, from)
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
func (t *tx) release(b *Bead, from bead.Status) {
	if b.Token != "" && b.Assignee != t.actor {
		t.change.Engines = append(t.change.Engines, b.Assignee)
	}
	// Whoever was named before any claim stays named.
	if b.Token != "" || b.Status.Waiting() && from != bead.Draft && !from.Waiting() {
		b.Assignee = ""
	}
	b.Token = ""
}

// tellParent keeps a parent right when a child finishes or is reopened.
func (t *tx) tellParent(child *Bead, from bead.Status) error {
	if child.Parent == "" {
		return nil
	}
	parent, err := t.bead(child.Parent)
	if err != nil {
		return err
	}
	parent.CountChild(from, -1)
	parent.CountChild(child.Status, +1)
	return t.followChildren(parent)
}

// followChildren closes or reopens a container whose children have changed.
func (t *tx) followChildren(parent *Bead) error {
	t.stale[parent.ID] = true
	switch {
	case !parent.Container:
	case parent.OpenChildren == 0:
		t.closing = append(t.closing, parent)
	case parent.Status.Finished():
		return t.move(parent, bead.Open, "")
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
