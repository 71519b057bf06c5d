package repo

import (
	"context"
	"errors"
	"fmt"
)

// Unlanded gathers a bead's work for finishing it by hand: its workspace, and its branch on the repo,
// which a person may have pushed. It returns the pushed commit to merge, or "" if the base has it
// all. It may return a *MarkersError or a *LeftOutError. It locks the workspace.
func (r *Repo) Unlanded(ctx context.Context, beadID string, work Work, leaveOut bool) (Saved, error) {
	now, err := r.stateOf(ctx, work)
	if err != nil {
		return Saved{}, err
	}
	w := r.Workspace(beadID)
	if !w.isOn(work.Branch) && r.mirrored(savedRefs+work.Branch) == "" {
		return r.pushedWork(ctx, now, work)
	}
	defer w.Lock(ctx)()
	st, err := w.gather(ctx, now, leaveOut)
	if err != nil {
		return Saved{}, fmt.Errorf("gather the work on %s: %w", beadID, err)
	}
	c := w.tip(work.Branch)
	if err := w.send(ctx, c); err != nil {
		return Saved{}, err
	}
	saved, err := r.ifUnlanded(ctx, now, c, st.BuiltOn)
	if err != nil || !saved.Changed {
		return saved, err
	}
	saved.Commit, err = w.Deliver(ctx, saved, "Finish "+beadID+" by hand", always)
	if err != nil && !errors.As(err, new(*Withheld)) {
		return Saved{}, err
	}
	st, err = w.load()
	if err != nil {
		return Saved{}, err
	}
	st.Saved = saved.Commit
	return saved, w.store(st)
}

// pushedWork is Unlanded for a bead that has no workspace here. Its branch may be at a checkpoint, or a person's own.
func (r *Repo) pushedWork(ctx context.Context, now state, work Work) (Saved, error) {
	saved, err := r.ifUnlanded(ctx, now, now.Pushed, work.BuiltOn)
	if err != nil || !saved.Changed {
		return saved, err
	}
	saved.Commit, err = r.Presentable(ctx, saved.Commit, saved.Base)
	if err != nil || saved.Commit == now.Pushed {
		return saved, err
	}
	return saved, r.PushBranch(ctx, PushTarget(work.Branch, work.Proposed), saved.Commit)
}

// gather puts all the work on the workspace's branch.
func (w *Workspace) gather(ctx context.Context, now state, leaveOut bool) (*state, error) {
	if !w.isOn(now.Branch) {
		if _, err := w.create(ctx, now); err != nil {
			return nil, err
		}
	}
	st, _, err := w.catchUp(ctx, now)
	if err != nil {
		return nil, err
	}
	if len(st.Conflicts) > 0 {
		return nil, &MarkersError{st.Conflicts}
	}
	missing, err := w.leftOut(ctx, st, w.tip(now.Branch), nil)
	if err != nil {
		return nil, err
	}
	return st, w.refuseLeftOut(missing, leaveOut)
}

// ifUnlanded describes c if it changes anything since it parted from the base.
func (r *Repo) ifUnlanded(ctx context.Context, now state, c, builtOn Commit) (Saved, error) {
	g, err := r.mirror(ctx)
	if err != nil || c == "" {
		return Saved{}, err
	}
	if changes, err := g.diffSince(ctx, now.Base, c); len(changes) == 0 {
		return Saved{}, err
	}
	fork, err := g.removedBase(ctx, c, builtOn, now.Base)
	if err == nil && fork == "" {
		fork, err = g.mergeBase(ctx, c, now.Base)
	}
	return Saved{Commit: c, Base: fork, Changed: true}, err
}
