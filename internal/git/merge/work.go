package merge

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"railyard/internal/git/repo"
)

// Work is a bead's own changes: those from the commit From to the commit Tip.
type Work struct {
	From, Tip repo.Commit // From is "" if the work has no single commit in common with the base
	// Detached is set if the base lacks From. That is queued work of other beads, or something that was forced off the
	// base, and an ordinary merge would bring it along.
	Detached bool
	Paths    []string
}

// WorkOf finds a bead's own changes. builtOn is the commit that its workspace was given as the base, if that is known.
func (m *Merger) WorkOf(ctx context.Context, base, tip, builtOn repo.Commit) (w Work, err error) {
	w.Tip = tip
	if w.From, w.Detached, err = m.forkOf(ctx, base, tip, builtOn); err != nil || w.From == "" {
		return w, err
	}
	tree, err := m.Tree(tip)
	if err != nil {
		return w, err
	}
	w.Paths, err = m.changedPaths(ctx, w.From, tree)
	return w, err
}

func (m *Merger) forkOf(ctx context.Context, base, tip, builtOn repo.Commit) (from repo.Commit, detached bool, err error) {
	kept := builtOn == ""
	if !kept {
		if kept, err = m.Contains(ctx, base, builtOn); err != nil {
			return "", false, err
		}
	}
	if c, err := m.read(tip); err == nil && len(c.ParentHashes) == 1 && m.isChild(tip, builtOn) {
		return builtOn, !kept, nil
	}
	if !kept {
		if removed, err := m.repo.RemovedBase(ctx, tip, builtOn, base); removed != "" || err != nil {
			return removed, true, err
		}
	}
	from, err = m.repo.OnlyMergeBase(ctx, base, tip)
	return from, false, err
}

// Landing says how to write the commit that adds some work.
type Landing struct {
	Message string
	Squash  bool // one ordinary commit, in place of a merge
}

// Add writes a commit on onto that has the work's changes and nothing else, or returns a *Conflict.
func (m *Merger) Add(ctx context.Context, onto repo.Commit, w Work, how Landing) (c Candidate, err error) {
	if c.Tree, err = m.treeWith(ctx, onto, w); err != nil {
		return Candidate{}, err
	}
	if c.Paths, err = m.changedPaths(ctx, onto, c.Tree); err != nil {
		return Candidate{}, fmt.Errorf("compare the merge of %s with %s: %w", w.Tip.Short(), onto.Short(), err)
	}
	parents := []repo.Commit{onto}
	if !how.Squash {
		history, err := m.historyOf(ctx, onto, w, c.Tree, how.Message)
		if err != nil {
			return Candidate{}, err
		}
		parents = append(parents, history)
	}
	c.Commit, err = m.commit(ctx, c.Tree, how.Message, parents...)
	return c, err
}

func (m *Merger) treeWith(ctx context.Context, onto repo.Commit, w Work) (string, error) {
	if tree, ok := m.splice(onto, w); ok {
		return tree, nil
	}
	if !w.Detached {
		return m.mergeTree(ctx, onto, w.Tip)
	}
	// Both sides are written as children of From, which makes that the merge base.
	ours, errOurs := m.regraft(onto, w.From)
	theirs, errTheirs := m.regraft(w.Tip, w.From)
	if err := errors.Join(errOurs, errTheirs); err != nil {
		return "", err
	}
	return m.mergeTree(ctx, ours, theirs)
}

// regraft writes the files of c as a child of parent.
func (m *Merger) regraft(c, parent repo.Commit) (repo.Commit, error) {
	tree, err := m.Tree(c)
	if err != nil {
		return "", err
	}
	return m.write(scratchIdentity, tree, "The files of "+string(c)+"\n", parent)
}

// historyOf returns the second parent of a merge. That is the work as its agent committed it, unless
// those commits lead to others that must not land. Then one commit stands in for them.
func (m *Merger) historyOf(ctx context.Context, onto repo.Commit, w Work, tree, message string) (repo.Commit, error) {
	if w.Detached {
		switch attached, err := m.Contains(ctx, onto, w.From); {
		case err != nil:
			return "", err
		case !attached:
			subject, _, _ := strings.Cut(message, "\n")
			return m.commit(ctx, tree, subject, onto)
		}
	}
	return w.Tip, nil
}

// Has reports whether the mirror has a commit.
func (m *Merger) Has(c repo.Commit) bool {
	_, err := m.read(c)
	return err == nil
}
