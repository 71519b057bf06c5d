package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/proc"
)

// Completion is a call of `ry complete`.
type Completion struct {
	ID, Summary string
	Subject     string // the first line of the landing's message
	Explain     string // why a change that a guard holds should land
	NoChange    bool
	Verdict     string
	LeaveOut    bool     // give up work that would not land, such as a stash
	Include     []string // files from setup that are to land
	Waiting     bool     // this call only goes on waiting for the answer to the one before
}

// CompleteAndWait calls Complete until it has an answer. A run's engine gives no bead while a check or a hook is running.
func CompleteAndWait(ctx context.Context, c Client, in Completion) (*bead.Bead, error) {
	for {
		b, err := Complete.Call(ctx, c, in)
		if b != nil || err != nil {
			return b, err
		}
		in.Waiting = true
	}
}

func (d *Service) complete(ctx context.Context, in Completion) (*bead.Bead, error) {
	mask := d.Yard.Secrets.Mask
	in.Summary, in.Subject, in.Explain = mask(in.Summary), mask(strings.TrimSpace(in.Subject)), mask(strings.TrimSpace(in.Explain))
	if err := cmp.Or(bead.CheckSubject(in.Subject), bead.CheckText("explanation", in.Explain)); err != nil {
		return nil, err
	}
	switch {
	case d.Rights != nil && d.Rights.Complete == nil:
		return nil, errors.New("this run has no bead to complete; just end it")
	case in.Verdict != "" && d.Rights == nil:
		return nil, bead.Invalid("only a phase's own run gives a verdict; `ry approve`, `ry reject` and `ry bead update --phase` steer a bead by hand")
	case strings.TrimSpace(in.Summary) == "":
		return nil, bead.Invalid("the summary is empty; say what was done, since it becomes the commit's message")
	case d.Rights == nil:
		return d.finishByHand(ctx, in)
	}
	own := d.Rights.Run.Bead
	if bead.NormalID(in.ID) != own {
		if id, err := d.fullID(ctx, in.ID); err != nil || id != own {
			return nil, fmt.Errorf("this run may complete only its own bead, %s", own)
		}
	}
	return d.Rights.Complete(ctx, in)
}

// finishByHand queues whatever unlanded work a bead has, or else makes it done.
func (d *Service) finishByHand(ctx context.Context, in Completion) (*bead.Bead, error) {
	if _, err := d.Yard.Fleet().Reap(ctx, d.store); err != nil {
		return nil, err
	}
	b, err := d.store.Bead(ctx, in.ID)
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
	if work.Commit == "" && d.mergedByHand(ctx, b) {
		finished, err := d.store.FinishMerged(ctx, b, in.Summary, bead.Work{Commit: b.Commit, Base: b.Flow.Base})
		return d.rereadOne(ctx, finished, err)
	}
	finished, err := d.store.Finish(ctx, b, in.Summary, work, store.Details{Subject: in.Subject, Explanation: in.Explain})
	return d.rereadOne(ctx, finished, err)
}

// unlanded gathers the branch and workspace of a bead that no engine holds into one commit, which is "" if the base has it all.
func (d *Service) unlanded(ctx context.Context, b *bead.Bead, how Completion) (bead.Work, error) {
	base, err := d.Yard.CurrentBase(ctx)
	if err != nil {
		return bead.Work{}, err
	}
	if err := d.takeWorkspace(ctx, b, how.Include); err != nil {
		return bead.Work{}, err
	}
	saved, err := d.Yard.Repo.Unlanded(ctx, b.ID, repo.Work{Base: base, Branch: b.Branch, BuiltOn: repo.Commit(b.Flow.Base), Proposed: b.PullRequest != ""}, how.LeaveOut)
	if err != nil {
		return bead.Work{}, fmt.Errorf("look for unlanded work of %s: %w", b.ID, err)
	}
	return bead.Work{Commit: string(saved.Commit), Base: string(saved.Base)}, nil
}

// takeWorkspace ends what an earlier run left running in a bead's workspace, and readies it for being saved.
func (d *Service) takeWorkspace(ctx context.Context, b *bead.Bead, include []string) error {
	w := d.Yard.Repo.Workspace(b.ID)
	if err := proc.Sweep(w.Record()); err != nil || !w.Exists() {
		return err
	}
	defer w.Lock(ctx)()
	if err := w.Include(ctx, include); err != nil {
		return err
	}
	_, err := d.Yard.YieldWorkspace(ctx, b)
	return err
}

// mergedByHand reports whether a bead's recorded commit is on the base, which the mirror has just fetched.
func (d *Service) mergedByHand(ctx context.Context, b *bead.Bead) bool {
	base, err := d.Yard.CurrentBase(ctx)
	if err != nil || b.Commit == "" {
		return false
	}
	merged, _ := d.Yard.Repo.IsAncestor(ctx, repo.Commit(b.Commit), repo.Commit("refs/heads/"+base)) // a commit that the mirror lacks is not merged
	return merged
}
