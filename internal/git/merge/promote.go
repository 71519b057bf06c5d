package merge

import (
	"context"
	"errors"
	"slices"

	"railyard/internal/git/repo"
)

// Sync returns a commit that adds the real base to a trial branch. It may return a *Conflict.
func (m *Merger) Sync(ctx context.Context, d repo.Divergence, message string) (repo.Commit, error) {
	if len(d.Ahead) == 0 && d.Promoted == "" {
		return d.Base, nil
	}
	tree, err := m.combined(ctx, d, d.Trial)
	if err != nil {
		return "", err
	}
	return m.commit(ctx, tree, message, d.Trial, d.Base)
}

// Promote returns a commit that adds a trial branch to the real base, or the base itself if there is nothing to add.
// It is the trial's own tip where that continues the base. With linear set, the base gets no merge commit. It may return a *Conflict.
func (m *Merger) Promote(ctx context.Context, d repo.Divergence, linear bool, message string) (repo.Commit, error) {
	tree, err := m.combined(ctx, d, d.Trial)
	if err != nil {
		return "", err
	}
	if before, err := m.Tree(d.Base); err != nil || before == tree && repo.Changes(d.Ahead) == 0 || len(d.Ahead) == 0 {
		return d.Base, err
	}
	continues := slices.Index(d.Ahead[0].Parents, d.Base) == 0
	hasMerges := slices.ContainsFunc(d.Ahead, func(s repo.Step) bool { return len(s.Parents) > 1 })
	switch {
	case continues && (!linear || !hasMerges):
		return d.Trial, nil
	case linear:
		return m.copyAhead(ctx, d)
	}
	return m.commit(ctx, tree, message, d.Base, d.Trial)
}

// combined merges the base with a commit of the trial branch.
func (m *Merger) combined(ctx context.Context, d repo.Divergence, c repo.Commit) (string, error) {
	if d.Promoted == "" {
		return m.mergeTree(ctx, d.Base, c)
	}
	if synced, err := m.Contains(ctx, c, d.Copies[0].Commit); err != nil {
		return "", err
	} else if synced {
		return m.mergeTree(ctx, d.Base, c)
	}
	// Git does not know that the copies are the trial's commits, and would see each later change to their lines as a conflict.
	tree, err := m.Tree(d.Base)
	if err != nil {
		return "", err
	}
	joined, err := m.write(scratchIdentity, tree, "The base, with what it has copied\n", d.Base, d.Promoted)
	if err != nil {
		return "", err
	}
	return m.mergeTree(ctx, joined, c)
}

// copyAhead copies the trial's commits onto the base one by one. The last copy has the tree of the two branches' merge.
// A commit that conflicts waits, and is copied together with the merge in which a person resolved that.
func (m *Merger) copyAhead(ctx context.Context, d repo.Divergence) (repo.Commit, error) {
	tip := d.Base
	var waiting []repo.Step
	for _, step := range d.Ahead {
		steps := []repo.Step{step}
		tree, err := m.combined(ctx, d, step.Commit)
		if err == nil {
			steps, waiting = slices.Concat(waiting, steps), nil
		} else if errors.As(err, new(*Conflict)) && len(step.Parents) > 0 && !step.CatchUp {
			tree, err = m.treeWith(ctx, tip, Work{From: step.Parents[0], Tip: step.Commit, Detached: true})
		}
		if errors.As(err, new(*Conflict)) {
			waiting = append(waiting, step)
			continue
		}
		if err != nil {
			return "", err
		}
		if before, _ := m.Tree(tip); before == tree && repo.Changes(steps) == 0 {
			continue
		}
		tip, err = m.repo.CopyCommits(ctx, steps, tree, tip)
		if err != nil {
			return "", err
		}
	}
	return tip, nil
}
