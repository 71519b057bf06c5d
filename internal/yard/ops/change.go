package ops

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
	"railyard/internal/store"
)

func (d *Service) create(ctx context.Context, specs []bead.Spec) ([]*bead.Bead, error) {
	if err := d.confine(ctx, specs); err != nil {
		return nil, err
	}
	created, err := d.store.Create(ctx, d.Yard.Settings.Naming(), specs...)
	if err != nil || d.Rights == nil {
		return created, err
	}
	d.Rights.created += len(created)
	if d.Rights.planning() {
		err = d.supersede(ctx, created)
	}
	return created, err
}

// UpdateArgs are an edit and the bead that it is for.
type UpdateArgs struct {
	ID string
	store.Edit
}

func (d *Service) update(ctx context.Context, in UpdateArgs) (result store.Edited, err error) {
	b, err := d.own(ctx, in.ID)
	if err != nil {
		return result, err
	}
	if err := d.checkEdit(b, in.Edit); err != nil {
		return result, err
	}
	d.maskAgents(in.Title, in.Description, in.Acceptance, in.DesignNotes, &in.Reason)
	finish := in.Status == bead.Done
	if finish {
		if err := lifecycle.CheckByHand(b, bead.Done); err != nil {
			return result, err
		}
		in.Status = ""
	}
	// What qa approves is what lands, so it must include what a person has mended by hand.
	if in.Phase == bead.QA && store.CheckFinishable(b) == nil {
		work, err := d.unlanded(ctx, b, Completion{})
		if err != nil {
			return result, err
		}
		in.Work = &work
	}
	result, err = d.store.Update(ctx, d.Yard.Settings.Naming(), b.ID, in.Edit)
	if err != nil {
		return result, err
	}
	if finish {
		result.Bead, err = d.finishByHand(ctx, Completion{ID: b.ID})
		return result, err
	}
	result.Bead, err = d.store.Bead(ctx, b.ID)
	return result, err
}

// DependArgs add the dependency of ID on Other, or remove it.
type DependArgs struct {
	ID, Other string
	Type      bead.DepType
	Remove    bool
}

func (d *Service) depend(ctx context.Context, in DependArgs) (*bead.Bead, error) {
	b, err := d.own(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	if in.Remove {
		err = d.store.RemoveDep(ctx, b.ID, in.Other, in.Type)
	} else {
		err = d.store.AddDep(ctx, b.ID, in.Other, in.Type)
	}
	if err != nil {
		return nil, err
	}
	return d.store.Bead(ctx, b.ID)
}

// RetryArgs name blocked beads, and a note for their next run.
type RetryArgs struct {
	IDs  []string
	Note string
}

func (d *Service) retry(ctx context.Context, in RetryArgs) ([]*bead.Bead, error) {
	if d.Rights != nil && d.Rights.Run.Phase != bead.Supervise {
		return nil, errors.New("only a person or the supervisor may retry a bead")
	}
	for _, id := range in.IDs {
		if _, err := d.own(ctx, id); err != nil {
			return nil, err
		}
	}
	beads, err := d.store.Retry(ctx, in.Note, in.IDs...)
	return d.reread(ctx, beads, err)
}

// Note is a progress note for a bead.
type Note struct {
	ID, Text            string
	Remaining, Evidence string
	Next                bead.Action
}

func (d *Service) progress(ctx context.Context, in Note) (*bead.Bead, error) {
	b, err := d.own(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	if b.Token != "" && d.Rights == nil {
		if _, err := d.Yard.Fleet().Reap(ctx, d.store); err != nil {
			return nil, err
		}
	}
	mask := d.Yard.Secrets.Mask
	_, err = d.store.Report(ctx, b.ID, store.Report{Note: mask(in.Text), Remaining: mask(in.Remaining), Evidence: mask(in.Evidence), Next: in.Next})
	return b, err
}

// Reassign takes a bead from its engine or person and reopens it.
func (d *Service) Reassign(ctx context.Context, id, reason string) (*bead.Bead, error) {
	beads, err := d.store.Reassign(ctx, id, reason)
	return d.rereadOne(ctx, beads, err)
}

// Approval lets a bead in review go on.
type Approval struct {
	ID string
	// Shown may name the commit or the document version that was looked at.
	Shown []string
	// LeaveOut approves the recorded commit although the workspace or the branch has changed since.
	LeaveOut bool
	// Unread holds the ids of the unread messages and unsent comments that were shown beside the approval. Any other
	// makes it fail, unless IgnoreUnread is set.
	Unread       []string
	IgnoreUnread bool
}

// Approve lets a bead in review go on.
func (d *Service) Approve(ctx context.Context, a Approval) (*bead.Bead, error) {
	b, err := d.store.Bead(ctx, a.ID)
	if err != nil {
		return nil, err
	}
	if b.Gate == bead.GateMerge && b.Commit != "" && !a.LeaveOut {
		if err := d.checkRecorded(ctx, b); err != nil {
			return nil, err
		}
	}
	if a.IgnoreUnread {
		state, err := reviewStateOf(ctx, d.store, b)
		if err != nil {
			return nil, err
		}
		a.Unread = state.UnreadIDs()
	}
	beads, err := d.store.Approve(ctx, b.ID, slices.Concat(a.Shown, a.Unread)...)
	return d.rereadOne(ctx, beads, err)
}

// checkRecorded refuses to approve a commit that lacks what a person has changed since it was recorded.
func (d *Service) checkRecorded(ctx context.Context, b *bead.Bead) error {
	changes, err := d.Yard.Repo.Unrecorded(ctx, b.ID, b.Branch, repo.Commit(b.Commit))
	switch {
	case err != nil:
		return fmt.Errorf("look for changes to %s since its commit (`ry approve %[1]s --leave-out` does not look): %w", b.ID, err)
	case changes != "":
		return fmt.Errorf("%s would land without your later work: %s; take that in with `ry complete %[1]s \"summary\"`, after which the yard asks for approval again, or add --leave-out", b.ID, changes)
	}
	return nil
}

// Reject sends a bead in review back to its agent's session, with all unsent comments. The reason may be empty if there
// are comments or unread messages. shown may name the commit or the document version that was looked at.
func (d *Service) Reject(ctx context.Context, id, reason string, shown ...string) (*bead.Bead, error) {
	beads, err := d.store.Reject(ctx, id, reason, shown...)
	return d.rereadOne(ctx, beads, err)
}

// reread gives the beads that a change returned their links and costs.
func (d *Service) reread(ctx context.Context, changed []*bead.Bead, err error) ([]*bead.Bead, error) {
	if err != nil {
		return nil, err
	}
	return changed, d.store.Annotate(ctx, changed)
}

func (d *Service) rereadOne(ctx context.Context, changed []*bead.Bead, err error) (*bead.Bead, error) {
	changed, err = d.reread(ctx, changed, err)
	if err != nil {
		return nil, err
	}
	return changed[0], nil
}
