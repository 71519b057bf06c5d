package ops

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"railyard/internal/bead"
	"railyard/internal/proc"
	"railyard/internal/store"
)

// Completion is a call of `ry complete`.
type Completion struct {
	ID, Summary string
	NoChange    bool
	Verdict     string
}

func (d *Desk) complete(ctx context.Context, in Completion) (*bead.Bead, error) {
	in.Summary = d.Yard.Mask(in.Summary)
	switch {
	case d.Scope != nil && d.Scope.Complete == nil:
		return nil, errors.New("this run has no bead to complete; just end it")
	case in.Verdict != "" && d.Scope == nil:
		return nil, bead.Invalid("only a phase's own run gives a verdict; `ry approve`, `ry reject` and `ry bead update --phase` steer a bead by hand")
	case strings.TrimSpace(in.Summary) == "":
		return nil, bead.Invalid("the summary is empty; say what was done, since it becomes the commit's message")
	case d.Scope == nil:
		return d.finishByHand(ctx, in)
	}
	own := d.Scope.Run.Bead
	if bead.NormalID(in.ID) != own {
		if id, err := d.fullID(ctx, in.ID); err != nil || id != own {
			return nil, fmt.Errorf("this run may complete only its own bead, %s", own)
		}
	}
	return d.Scope.Complete(ctx, in)
}

// finishByHand queues whatever unlanded work a bead has, or else makes it done.
func (d *Desk) finishByHand(ctx context.Context, in Completion) (*bead.Bead, error) {
	if _, err := d.Yard.Reap(ctx, d.Store); err != nil {
		return nil, err
	}
	b, err := d.Store.Bead(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	if err := store.CheckFinishable(b); err != nil {
		return nil, err
	}
	commit, err := d.unlanded(ctx, b)
	if err != nil {
		return nil, err
	}
	finished, err := d.Store.Finish(ctx, b, in.Summary, commit)
	return d.rereadOne(ctx, finished, err)
}

// unlanded gathers the branch and workspace of a bead that no engine holds into one commit, or "" if the base has it all.
func (d *Desk) unlanded(ctx context.Context, b *bead.Bead) (string, error) {
	base, err := d.Yard.CurrentBase(ctx)
	if err != nil {
		return "", err
	}
	if err := proc.Sweep(d.Yard.Repo.Workspace(b.ID).Record()); err != nil {
		return "", err
	}
	if w := d.Yard.Repo.Workspace(b.ID); w.Exists() {
		unlock := w.Lock(ctx)
		_, err = d.Yard.Follow(ctx, b)
		if unlock(); err != nil {
			return "", err
		}
	}
	commit, err := d.Yard.Repo.Unlanded(ctx, base, b.Branch, b.ID)
	if err != nil {
		return "", fmt.Errorf("look for unlanded work of %s: %w", b.ID, err)
	}
	return string(commit), nil
}
