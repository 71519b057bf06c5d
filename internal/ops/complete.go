package ops

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"railyard/internal/bead"
	"railyard/internal/proc"
	"railyard/internal/repo"
	"railyard/internal/store"
)

// Completion is a call of `ry complete`.
type Completion struct {
	ID, Summary string
	NoChange    bool
	Verdict     string
	LeaveOut    bool     // give up work that would not land, such as a stash
	Include     []string // files from setup that are to land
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
	work, err := d.unlanded(ctx, b, in)
	if err != nil {
		return nil, err
	}
	finished, err := d.Store.Finish(ctx, b, in.Summary, work)
	return d.rereadOne(ctx, finished, err)
}

// unlanded gathers the branch and workspace of a bead that no engine holds into one commit, which is "" if the base has it all.
func (d *Desk) unlanded(ctx context.Context, b *bead.Bead, how Completion) (store.Work, error) {
	base, err := d.Yard.CurrentBase(ctx)
	if err != nil {
		return store.Work{}, err
	}
	if err := d.takeWorkspace(ctx, b, how.Include); err != nil {
		return store.Work{}, err
	}
	saved, err := d.Yard.Repo.Unlanded(ctx, b.ID, repo.Work{Base: base, Branch: b.Branch, BuiltOn: repo.Commit(b.Flow.Base)}, how.LeaveOut)
	if err != nil {
		return store.Work{}, fmt.Errorf("look for unlanded work of %s: %w", b.ID, err)
	}
	return store.Work{Commit: string(saved.Commit), Base: string(saved.Base)}, nil
}

// takeWorkspace ends what an earlier run left running in a bead's workspace, and readies it for being saved.
func (d *Desk) takeWorkspace(ctx context.Context, b *bead.Bead, include []string) error {
	w := d.Yard.Repo.Workspace(b.ID)
	if err := proc.Sweep(w.Record()); err != nil || !w.Exists() {
		return err
	}
	defer w.Lock(ctx)()
	if err := w.Include(ctx, include); err != nil {
		return err
	}
	_, err := d.Yard.Follow(ctx, b)
	return err
}
