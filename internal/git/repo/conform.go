package repo

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// mergeAsQueue merges c, which is also known as label, into the clean work tree. Left to itself, git would go by the
// work's attributes and take the work for "ours". So the merge is decided in the mirror, as the merge queue's is, and
// the workspace is made to agree. Conflicts stay in the index.
func (w *Workspace) mergeAsQueue(ctx context.Context, g git, work, c Commit, label, message string) error {
	fork, err := g.mergeBase(ctx, work, c)
	if err != nil || fork == c {
		return err
	}
	if err := w.makeWayFor(ctx, fork, c); err != nil {
		return err
	}
	whole := context.WithoutCancel(ctx) // half a merge would pass for the agent's work
	advance := func(to Commit) error {
		return w.own().withConfig(g.config...).do(whole, "merge", "-q", "--ff-only", "--no-autostash", string(to))
	}
	if fork == work {
		return advance(c)
	}
	m, err := w.decide(ctx, work, c)
	if err != nil {
		return err
	}
	if len(m.conflicts) == 0 {
		mirror, err := w.repo.mirror(ctx)
		if err != nil {
			return err
		}
		commit, err := mirror.commitTree(ctx, m.tree, message+"\n", []Commit{work, c})
		if err != nil {
			return err
		}
		return advance(commit)
	}
	err = g.do(whole, "merge", "-q", "--no-ff", "--no-commit", "--no-autostash", "--allow-unrelated-histories", "-m", message, label)
	if !exists(w.gitDir(), "MERGE_HEAD") {
		return err
	}
	return w.conform(whole, g, m)
}

// decide merges work onto c in the mirror, and regenerates what it can, even if other files conflict.
func (w *Workspace) decide(ctx context.Context, work, c Commit) (merged, error) {
	if err := w.send(ctx, work, c); err != nil {
		return merged{}, err
	}
	m, err := w.repo.threeWay(ctx, c, work, "--allow-unrelated-histories")
	if err != nil {
		return m, err
	}
	steps, _ := w.Settle.plan(m)
	return w.repo.settle(ctx, c, m, w.Settle, steps)
}

// conform makes the files whose contents git has just merged as they are in m. Where both found a conflict, git's
// markers stay, because they name the sides in the way that an agent expects.
func (w *Workspace) conform(ctx context.Context, g git, m merged) error {
	own, err := w.unmerged(ctx)
	if err != nil {
		return err
	}
	var take []string
	var reopen strings.Builder
	for _, file := range m.blended {
		sides, conflicts := m.conflicts[file]
		if conflicts && slices.Contains(own, file) || !w.holds(file) {
			continue
		}
		take = append(take, file)
		if !conflicts {
			continue
		}
		fmt.Fprintf(&reopen, "%s\t%s\x00", absent, file)
		for i, v := range []version{sides.ancestor, sides.theirs, sides.ours} { // here the work is "ours"
			if v != "" {
				fmt.Fprintf(&reopen, "%s %d\t%s\x00", v, i+1, file)
			}
		}
	}
	if len(take) == 0 {
		return nil
	}
	if err := g.literal().withInput(strings.Join(take, "\x00")).do(ctx, "checkout", "-q", m.tree, "--pathspec-from-file=-", "--pathspec-file-nul"); err != nil {
		return err
	}
	return g.withInput(reopen.String()).do(ctx, "update-index", "-z", "--index-info")
}
