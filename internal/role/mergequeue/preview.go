package mergequeue

import (
	"context"
	"fmt"

	"railyard/internal/git/merge"
	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/yard"
)

// AsLanded returns the commit that the base would have if a bead landed now, after the unlanded work that it is stacked
// on. It changes nothing. For a done bead, that commit is the base's own tip.
func AsLanded(ctx context.Context, y *yard.Yard, b *bead.Bead) (base string, c repo.Commit, err error) {
	if b.Commit == "" && b.Status != bead.Done {
		return "", "", fmt.Errorf("%s is %s, and has no finished work; `ry workspace path %[1]s` names the folder with its work so far", b.ID, b.Status)
	}
	var unlanded []*bead.Bead
	var branches []string
	for _, id := range append(b.Flow.Stack.IDs(), b.ID) {
		layer, err := y.Store.Bead(ctx, id)
		if err != nil {
			return "", "", err
		}
		if layer.Commit != "" && (!layer.Status.Finished() || id == b.ID && layer.Status == bead.Cancelled) {
			unlanded, branches = append(unlanded, layer), append(branches, layer.Branch)
		}
	}
	base, err = withMerger(ctx, y, branches, func(tip repo.Commit, git *merge.Merger) error {
		c = tip
		for _, layer := range unlanded {
			candidate, err := landOnto(ctx, y, git, c, layer)
			if err != nil {
				return fmt.Errorf("%s would not land: %w", layer.ID, err)
			}
			c = candidate.Commit
		}
		return nil
	})
	return base, c, err
}

// landOnto makes the commit that would land a bead on tip.
func landOnto(ctx context.Context, y *yard.Yard, git *merge.Merger, tip repo.Commit, b *bead.Bead) (merge.Candidate, error) {
	y.Repo.Adopt(ctx, b.ID, repo.Commit(b.Commit))
	work, err := git.WorkOf(ctx, tip, repo.Commit(b.Commit), repo.Commit(b.Flow.Base))
	if err != nil {
		return merge.Candidate{}, err
	}
	return git.Add(ctx, tip, work, landingOf(y.Config(), b))
}
