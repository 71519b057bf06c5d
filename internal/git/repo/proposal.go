package repo

import (
	"cmp"
	"context"
	"fmt"
)

// A branch that a pull request shows takes only tested commits. While its bead is worked on again, the workspace pushes
// to a second branch, which is removed when the work is proposed anew.

func reworkOf(branch string) string { return branch + "-rework" }

// PushTarget is the branch on the repo that takes a bead's untested work.
func PushTarget(branch string, proposed bool) string {
	if proposed {
		return reworkOf(branch)
	}
	return branch
}

// withReworks adds to each branch the one that may hold its rework.
func withReworks(branches ...string) (all []string) {
	for _, branch := range branches {
		all = append(all, branch, reworkOf(branch))
	}
	return all
}

// latest returns the newest pushed work on a branch, given the tips of withReworks.
func latest(tips map[string]Commit, branch string) Commit {
	return cmp.Or(tips[reworkOf(branch)], tips[branch])
}

// Propose puts tested work on the branch of its pull request.
func (r *Repo) Propose(ctx context.Context, branch string, c Commit) error {
	if err := r.PushBranch(ctx, branch, c); err != nil {
		return err
	}
	_ = r.DeleteBranches(ctx, map[string]Commit{reworkOf(branch): c}) // if it stays, the next rework goes on from there
	return nil
}

// takeInProposal merges what people have pushed to the pull request since the workspace last looked.
func (w *Workspace) takeInProposal(ctx context.Context, st *state, tip Commit) error {
	if tip == "" || tip == st.TakenIn {
		return nil
	}
	if err := w.merge(ctx, st, tip, pushedLabel, "Merge what was pushed to "+st.Branch); err != nil {
		return fmt.Errorf("take in the pull request's branch: %w", err)
	}
	st.TakenIn = tip
	return w.store(st)
}
