package backup

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard"
)

// reopenMissing reopens the beads that a restored database has as done, and whose work is on no branch of the repo.
// backedUp holds the branches' tips at the time of the backup, and landings all that the repo has now.
func reopenMissing(ctx context.Context, y *yard.Yard, r *Restored, base string, backedUp []repo.Commit, landings []repo.Landing) error {
	tips, err := y.Repo.FetchShared(ctx, base, y.Config().BranchPrefix)
	if err != nil {
		return err
	}
	absent, err := absentLandings(ctx, y, slices.Collect(maps.Values(tips)), landings)
	if err != nil || len(absent) == 0 {
		return err
	}
	then, err := y.Repo.History(ctx, backedUp...)
	if err != nil {
		return err
	}
	var missing []store.Missing
	for _, b := range absent {
		if r.Work && !then[repo.Commit(b.MergeCommit)] {
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s stays done, although its commit %.8s had been taken off the base before the backup", b.ID, b.MergeCommit))
			continue
		}
		status, err := statusWithout(ctx, y, r, tips[base], b)
		if err != nil {
			return err
		}
		if status != bead.Done {
			why := fmt.Sprintf("the yard was restored from a backup, and %s lacks its landing %.8s", base, b.MergeCommit)
			landing := repo.Commit(b.MergeCommit)
			onto, _ := y.Repo.MergeBase(ctx, cmp.Or(repo.Commit(b.Flow.Onto), landing+"^"), landing) // a landing that is not at hand has none
			missing, r.Reopened = append(missing, store.Missing{Bead: b.ID, Status: status, Why: why, Onto: string(onto)}), append(r.Reopened, b.ID)
		}
	}
	return y.Store.ReopenMissing(ctx, missing)
}

// absentLandings lists, oldest first, the done beads whose landing is not reachable from any of the tips. A landing that
// was rebased is recognised by its trailer.
func absentLandings(ctx context.Context, y *yard.Yard, tips []repo.Commit, landings []repo.Landing) ([]*bead.Bead, error) {
	history, err := y.Repo.History(ctx, tips...)
	if err != nil {
		return nil, err
	}
	named := map[string]bool{}
	for _, l := range landings {
		named[l.Bead] = true
	}
	done, err := y.Store.Beads(ctx, store.Filter{Statuses: []bead.Status{bead.Done}})
	slices.SortFunc(done, func(a, b *bead.Bead) int {
		return cmp.Or(a.FinishedAt.Compare(*b.FinishedAt), cmp.Compare(a.QueueSeq, b.QueueSeq))
	})
	return slices.DeleteFunc(done, func(b *bead.Bead) bool {
		return b.MergeCommit == "" || history[repo.Commit(b.MergeCommit)] || named[b.ID]
	}), err
}

// statusWithout says what becomes of a done bead whose landing the base lacks. The bead lands again automatically only
// in a clone that is merely behind. Anywhere else, a person may have taken it off the base on purpose.
func statusWithout(ctx context.Context, y *yard.Yard, r *Restored, tip repo.Commit, b *bead.Bead) (bead.Status, error) {
	landing := repo.Commit(b.MergeCommit)
	if !y.Repo.Adopt(ctx, b.ID, landing) {
		return bead.Blocked, nil
	}
	if squashed, err := y.Repo.HasChanges(ctx, tip, landing); err != nil || squashed {
		return bead.Done, err
	}
	if err := y.Repo.PushBranch(ctx, b.Branch, landing); err != nil {
		return "", err
	}
	behind, err := y.Repo.IsAncestor(ctx, tip, landing)
	if behind && r.fromClone {
		return bead.Merging, err
	}
	return bead.Review, err
}
