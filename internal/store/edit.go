package store

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
)

// Edit is a person's change to a bead. Nil fields stay as they are.
type Edit struct {
	Title, Description, Acceptance, DesignNotes *string
	Assignee, Track                             *string
	Priority                                    *int
	Type                                        *bead.Type
	Workflow                                    *bead.Workflow
	Phase                                       bead.Phase // to restart from
	Status                                      bead.Status
	Reason                                      string
	Cascade                                     bool // with Cancelled: cancel dependents too
	// Work goes with a restart from qa: the commit that holds all of the bead's unlanded work.
	Work *bead.Work `json:"-"`
}

// Edited is a bead after a change, with what a cancellation did to others.
type Edited struct {
	*Bead
	Freed     []string `json:"freed,omitempty"`
	Cancelled []string `json:"cancelled,omitempty"`
}

// Update applies an edit. It cannot make a bead done: Finish does, as it knows of unlanded work.
func (s *Store) Update(ctx context.Context, n Naming, id string, e Edit) (Edited, error) {
	return write(ctx, s, func(t *tx) (result Edited, err error) {
		b, err := t.resolve(id)
		if err != nil {
			return result, err
		}
		result.Bead = b
		if err := t.rewrite(b, n, e); err != nil {
			return result, err
		}
		if e.Phase != "" {
			t.log(BeadEdited, b.ID, "restart from %s", e.Phase)
			if err := t.apply(b, lifecycle.Restart{Phase: e.Phase, Work: e.Work}); err != nil {
				return result, err
			}
		}
		if e.Status != "" {
			if err := t.moveByHand(&result, e); err != nil {
				return result, err
			}
		}
		if e.Assignee != nil {
			b.Assignee = *e.Assignee
		}
		if err := cmp.Or(b.Check(), bead.CheckText("reason", e.Reason)); err != nil {
			return result, err
		}
		return result, annotate(t.db, []*Bead{b})
	})
}

func (t *tx) rewrite(b *Bead, n Naming, e Edit) (err error) {
	var changed []string
	for _, field := range []struct {
		name     string
		into, to *string
	}{
		{"title", &b.Title, e.Title}, {"description", &b.Description, e.Description},
		{"acceptance", &b.Acceptance, e.Acceptance}, {"design notes", &b.DesignNotes, e.DesignNotes},
	} {
		if field.to != nil {
			changed = append(changed, fmt.Sprintf("%s %.60q → %.60q", field.name, *field.into, *field.to))
			*field.into = *field.to
		}
	}
	if e.Priority != nil {
		changed = append(changed, fmt.Sprintf("priority %d → %d", b.Priority, *e.Priority))
		b.Priority = *e.Priority
	}
	if e.Assignee != nil {
		if b.Token != "" {
			return heldError(b)
		}
		changed = append(changed, "assignee "+*e.Assignee)
	}
	if e.Type != nil && *e.Type != b.Type {
		if *e.Type == bead.Epic && (b.Claims > 0 || b.Commit != "") {
			return fmt.Errorf("%s has been worked on and cannot become an epic; give it children instead", b.ID)
		}
		changed = append(changed, fmt.Sprintf("type %s → %s", b.Type, *e.Type))
		b.Type = *e.Type
		b.Container = b.Type == bead.Epic || b.Container && b.OpenChildren+b.DoneChildren > 0
		t.stale[b.ID] = true
	}
	if e.Workflow != nil {
		changed = append(changed, fmt.Sprintf("workflow %s → %s", b.Workflow, *e.Workflow))
		if b.Token != "" {
			return heldError(b)
		}
		if err := t.apply(b, lifecycle.SetWorkflow{To: *e.Workflow}); err != nil {
			return err
		}
	}
	if e.Track != nil {
		if b.Status.Taken() {
			return fmt.Errorf("%s is held by %s; `ry bead reassign %[1]s` before changing its track", b.ID, b.Assignee)
		}
		was := b.Track
		b.Track, err = n.track(*e.Track)
		if err != nil {
			return err
		}
		changed = append(changed, "track "+was+" → "+b.Track)
		if b.Claims == 0 {
			b.Branch = bead.Branch(n.BranchPrefix, b.Track, b.ID)
		}
	}
	if e.Reason != "" && e.Status == "" {
		b.Reason, changed = e.Reason, append(changed, "reason")
	}
	if changed != nil {
		t.log(BeadEdited, b.ID, "%s", strings.Join(changed, ", "))
	}
	return nil
}

func (t *tx) moveByHand(result *Edited, e Edit) error {
	b := result.Bead
	if err := lifecycle.CheckByHand(b, e.Status); err != nil {
		return err
	}
	if e.Status == bead.Cancelled {
		return t.cancel(result, e)
	}
	if err := t.surround([]string{b.ID}); err != nil {
		return err
	}
	return t.apply(b, lifecycle.ByHand{To: e.Status, Reason: e.Reason, HasBlockers: t.HasBlockers(b), Claimable: t.Ready(b)})
}
