package ops

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
)

// An agent that splits work for ever would never finish any.
const (
	maxSplit      = 50 // children that one run may create
	maxSplitDepth = 3  // generations of beads made by agents
)

// Rights says what one run may change: its own bead, if it has one, and the beads that it created.
type Rights struct {
	Run *store.Run
	// Complete takes an implementing run's `ry complete`.
	Complete func(context.Context, Completion) (*bead.Bead, error)
	// MayPublish lets a planner that talks to a person publish its own drafts.
	MayPublish bool
	// Sent holds the messages that the run has sent.
	Sent []store.Message

	created int
}

func (s *Rights) planning() bool { return s != nil && s.Run.Phase == bead.Dispatch }

// address is who a run is in messages.
func (s *Rights) address() string {
	switch s.Run.Phase {
	case bead.Dispatch:
		return store.Dispatch
	case bead.Supervise:
		return store.Yardmaster
	}
	return s.Run.Bead
}

// own reads a bead, and fails unless the caller may change it.
func (d *Service) own(ctx context.Context, id string) (*bead.Bead, error) {
	b, err := d.store.Bead(ctx, id)
	switch {
	case err != nil || d.Rights == nil:
		return b, err
	case d.Rights.planning() && (b.CreatedBy != d.store.Actor() || b.Status != bead.Draft):
		return nil, fmt.Errorf("a planner may change only its own drafts, and %s is not one", b.ID)
	case b.ID != d.Rights.Run.Bead && b.CreatedBy != d.store.Actor():
		return nil, fmt.Errorf("this run may change only its own bead and the children that it creates, not %s", b.ID)
	}
	return b, nil
}

// confine makes a planner's new beads drafts, and any other run's the children of its bead.
func (d *Service) confine(ctx context.Context, specs []bead.Spec) error {
	if d.Rights == nil {
		return nil
	}
	if !d.Rights.planning() {
		if err := d.checkSplit(ctx, len(specs)); err != nil {
			return err
		}
	}
	for i := range specs {
		spec := &specs[i]
		if spec.Workflow != "" && !d.Rights.planning() {
			return errors.New("only a person may choose the workflow of a split's parts; leave out --workflow")
		}
		d.maskAgents(&spec.Title, &spec.Description, &spec.Acceptance, &spec.DesignNotes)
		spec.Status = bead.Open
		if d.Rights.planning() {
			spec.Status = bead.Draft
		}
		if spec.Parent == "" {
			spec.Parent = d.Rights.Run.Bead
		} else if !slices.ContainsFunc(specs, func(s bead.Spec) bool { return s.Key == spec.Parent }) {
			if err := d.checkParent(ctx, spec.Parent); err != nil {
				return err
			}
		}
	}
	return nil
}

// maskAgents masks secrets in each text that is set, if an agent wrote it. This matters because a title ends up in a
// commit on the base.
func (d *Service) maskAgents(texts ...*string) {
	for _, text := range texts {
		if text != nil && d.Rights != nil {
			*text = d.Yard.Secrets.Mask(*text)
		}
	}
}

func (d *Service) checkParent(ctx context.Context, id string) error {
	if parent, err := d.store.Bead(ctx, id); err != nil || d.Rights.planning() && parent.Container {
		return err
	}
	_, err := d.own(ctx, id)
	return err
}

func (d *Service) checkSplit(ctx context.Context, n int) error {
	if d.Rights.Run.Bead == "" {
		return fmt.Errorf("this run has no bead, so it cannot create any; suggest the work in your answer")
	}
	if phase := d.Rights.Run.Phase; phase.Claims() && phase != bead.Implement {
		return fmt.Errorf("the %s phase is read-only and creates no beads; put the suggestion in your document", phase)
	}
	if d.Rights.created+n > maxSplit {
		return fmt.Errorf("one run may create at most %d beads; make them larger", maxSplit)
	}
	id := d.Rights.Run.Bead
	for range maxSplitDepth {
		b, err := d.store.Bead(ctx, id)
		if err != nil || b.Parent == "" || !store.IsRun(b.CreatedBy) {
			return err
		}
		id = b.Parent
	}
	return fmt.Errorf("%s comes from %d splits in a row and cannot be split again; do the work, or ask for help", d.Rights.Run.Bead, maxSplitDepth)
}

// checkEdit lets a run edit its beads' text, block its own bead, and cancel beads that it created.
func (d *Service) checkEdit(b *bead.Bead, e store.Edit) error {
	if d.Rights == nil {
		return nil
	}
	allowed := bead.Cancelled
	if b.ID == d.Rights.Run.Bead {
		allowed = bead.Blocked
	}
	switch {
	case e.Assignee != nil || e.Cascade || e.Phase != "" || e.Workflow != nil && !d.Rights.planning():
		return fmt.Errorf("only a person may use --assignee, --cascade, --phase or --workflow here")
	case e.Status != "" && e.Status != allowed:
		return fmt.Errorf("this run may set %s to %s, and to nothing else; `ry complete` finishes a bead", b.ID, allowed)
	case b.ID == d.Rights.Run.Bead && e.Type != nil:
		return fmt.Errorf("a run may not change the type of its own bead")
	case b.ID == d.Rights.Run.Bead && e.Acceptance != nil && b.Acceptance != "" && b.Workflow != bead.Direct:
		return fmt.Errorf("qa judges %s by its acceptance criteria, so only a person may change them; `ry say %[1]s --ask \"…\"` asks one", b.ID)
	}
	return nil
}
