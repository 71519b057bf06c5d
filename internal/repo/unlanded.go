package repo

import (
	"context"
	"fmt"
)

// Unlanded gathers a bead's work for finishing it by hand: its workspace, and its
// branch on the repo, which a person may have pushed. It returns the pushed commit
// to merge, "" if the base has it all, or a *MarkersError. It locks the workspace.
func (r *Repo) Unlanded(ctx context.Context, base, branch, beadID string) (Commit, error) {
	tips, err := r.fetchBase(ctx, base, branch)
	if err != nil {
		return "", err
	}
	now := state{Branch: branch, BaseBranch: base, Base: tips[base], Pushed: tips[branch]}
	w := r.Workspace(beadID)
	if !w.isOn(branch) && r.mirrored(savedRefs+branch) == "" {
		return r.ifUnlanded(ctx, now.Base, now.Pushed)
	}
	defer w.Lock(ctx)()
	c, err := w.gather(ctx, now)
	if err != nil {
		return "", fmt.Errorf("gather the work on %s: %w", beadID, err)
	}
	if err := w.send(ctx, c); err != nil {
		return "", err
	}
	if c, err = r.ifUnlanded(ctx, now.Base, c); c == "" {
		return "", err
	}
	if err := w.Push(ctx, c); err != nil {
		return "", err
	}
	return c, nil
}

// gather returns one commit with all the work on the branch.
func (w *Workspace) gather(ctx context.Context, now state) (Commit, error) {
	if !w.isOn(now.Branch) {
		if _, err := w.create(ctx, now); err != nil {
			return "", err
		}
	}
	st, err := w.catchUp(ctx, now)
	if err != nil {
		return "", err
	}
	if len(st.Conflicts) > 0 {
		return "", &MarkersError{st.Conflicts}
	}
	return w.tip(now.Branch), nil
}

// ifUnlanded returns c if it changes anything since it parted from base.
func (r *Repo) ifUnlanded(ctx context.Context, base, c Commit) (Commit, error) {
	g, err := r.mirror(ctx)
	if err != nil || c == "" {
		return "", err
	}
	if changes, err := g.diffSince(ctx, base, c); len(changes) == 0 {
		return "", err
	}
	return c, nil
}
