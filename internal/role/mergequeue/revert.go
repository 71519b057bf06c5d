package mergequeue

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"railyard/internal/git/merge"
	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard"
	"railyard/internal/yard/ops"
)

// Revert queues the inverse of what a bead, and all below it, landed. It lands only if the tests pass, like any change.
func Revert(ctx context.Context, y *yard.Yard, id string) (store.Reversion, error) {
	family, err := y.Store.Family(ctx, id)
	if err != nil {
		return store.Reversion{}, err
	}
	target := family[0]
	landed := slices.DeleteFunc(slices.Clone(family), func(b *bead.Bead) bool { return b.MergeCommit == "" })
	if len(landed) == 0 {
		return store.Reversion{}, fmt.Errorf("%s is %s and has landed nothing, so there is nothing to revert", target.ID, target.Status)
	}
	var undoes []string
	for _, b := range family {
		if b.Status == bead.Done {
			undoes = append(undoes, b.ID)
		}
	}
	if err := y.Store.CheckRevertible(ctx, undoes); err != nil {
		return store.Reversion{}, err
	}
	slices.SortFunc(landed, func(a, b *bead.Bead) int {
		return cmp.Or(b.FinishedAt.Compare(*a.FinishedAt), cmp.Compare(b.QueueSeq, a.QueueSeq))
	})
	var inverse bead.Work
	_, err = withMerger(ctx, y, nil, func(tip repo.Commit, git *merge.Merger) error {
		landings := make([]repo.Span, len(landed))
		for i, b := range landed {
			landings[i], err = landedSpan(ctx, y.Repo, git, tip, b)
			if err != nil {
				return err
			}
		}
		c, err := git.Inverse(ctx, landings, "Revert "+target.ID+"\n")
		inverse = bead.Work{Commit: string(c), Base: string(tip)}
		return err
	})
	if err != nil {
		return store.Reversion{}, fmt.Errorf("revert %s: %w", target.ID, err)
	}
	return queueInverse(ctx, y, target.ID, undoes, inverse)
}

// queueInverse pushes before it queues: if the inverse conflicts or fails, an agent may start from its branch at once.
func queueInverse(ctx context.Context, y *yard.Yard, id string, undoes []string, inverse bead.Work) (store.Reversion, error) {
	branch := y.Settings.Naming().RevertBranch(id, inverse.Commit)
	if err := y.Repo.PushBranch(ctx, branch, repo.Commit(inverse.Commit)); err != nil {
		return store.Reversion{}, err
	}
	base, err := y.CurrentBase(ctx)
	if err != nil {
		return store.Reversion{}, err
	}
	r, err := y.Store.Revert(ctx, y.Settings.Naming(), id, undoes, inverse)
	r.Base = base
	return r, err
}

// landedSpan returns the commits that hold all of a bead's changes on the base. That is its landing,
// unless a person had put some of the changes there by hand before.
func landedSpan(ctx context.Context, r *repo.Repo, git *merge.Merger, tip repo.Commit, b *bead.Bead) (repo.Span, error) {
	landing, own := ops.Landed(b), repo.Span{Onto: repo.Commit(b.Flow.Base), Tip: repo.Commit(b.Commit)}
	there, err := git.Contains(ctx, tip, landing.Tip)
	switch {
	case err != nil:
		return landing, err
	case !there:
		return landing, fmt.Errorf("the commit of %s (%s) is not on the base branch", b.ID, landing.Tip.Short())
	case landing.Onto != "" || b.PullRequest != "":
		return landing, nil
	case own.Onto == "" && landing.Tip == own.Tip:
		return landing, fmt.Errorf("%s was merged by hand, and it is not known where its commits begin; undo them with `git revert`, up to %s", b.ID, own.Tip.Short())
	case own.Onto == "":
		return landing, nil
	}
	if merged, err := git.Contains(ctx, landing.Tip, own.Tip); err != nil || !merged {
		return landing, err
	}
	fork, err := r.MergeBase(ctx, landing.Tip+"^", own.Tip)
	if err != nil {
		return landing, err
	}
	change, err := r.Change(ctx, landing)
	if fork != own.Onto || len(change.Files) == 0 {
		return own, err
	}
	return landing, err
}
