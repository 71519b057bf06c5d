package yardmaster

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"railyard/internal/bead"
	"railyard/internal/merge"
	"railyard/internal/ops"
	"railyard/internal/repo"
	"railyard/internal/store"
	"railyard/internal/yard"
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
	var inverse repo.Commit
	_, err = withMerger(ctx, y, nil, func(tip repo.Commit, git *merge.Merger) error {
		landings := make([]repo.Span, len(landed))
		for i, b := range landed {
			landings[i] = ops.Landed(b)
			if there, err := git.Contains(ctx, tip, landings[i].Tip); err != nil || !there {
				return cmp.Or(err, fmt.Errorf("the commit of %s (%s) is not on the base branch", b.ID, landings[i].Tip.Short()))
			}
		}
		inverse, err = git.Inverse(ctx, landings, "Revert "+target.ID+"\n")
		return err
	})
	if err != nil {
		return store.Reversion{}, fmt.Errorf("revert %s: %w", target.ID, err)
	}
	return queueInverse(ctx, y, target.ID, undoes, inverse)
}

// queueInverse pushes before it queues: if the inverse conflicts or fails, an agent may start from its branch at once.
func queueInverse(ctx context.Context, y *yard.Yard, id string, undoes []string, inverse repo.Commit) (store.Reversion, error) {
	branch := y.Naming().RevertBranch(id, string(inverse))
	if err := y.Repo.PushBranch(ctx, branch, inverse); err != nil {
		return store.Reversion{}, err
	}
	base, err := y.CurrentBase(ctx)
	if err != nil {
		return store.Reversion{}, err
	}
	r, err := y.Store.Revert(ctx, y.Naming(), id, undoes, string(inverse))
	r.Base = base
	return r, err
}
