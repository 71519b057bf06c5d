package merge

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"railyard/internal/git/repo"
)

// How far back along the base's first-parent line to look.
const (
	glance = 40   // before asking git, which is faster over a long history
	recent = 2000 // for the landing of a commit
)

// firstParents yields tip and its first parents, as far as limit and the mirror go.
func (m *Merger) firstParents(tip repo.Commit, limit int) iter.Seq[*object.Commit] {
	return func(yield func(*object.Commit) bool) {
		for range limit {
			c, err := m.read(tip)
			if err != nil || !yield(c) || len(c.ParentHashes) == 0 {
				return
			}
			tip = repo.Commit(c.ParentHashes[0].String())
		}
	}
}

// isChild reports whether c is known to be made directly on parent.
func (m *Merger) isChild(c, parent repo.Commit) bool {
	commit, err := m.read(c)
	return err == nil && slices.Contains(commit.ParentHashes, hash(parent))
}

// Contains reports whether c is base or one of its ancestors. A commit that the
// mirror lacks is not, since the mirror has all of base's history.
func (m *Merger) Contains(ctx context.Context, base, c repo.Commit) (bool, error) {
	if _, err := m.read(base); err != nil {
		return false, err
	}
	if _, err := m.read(c); errors.Is(err, plumbing.ErrObjectNotFound) || m.isChild(c, base) {
		return false, nil
	}
	for commit := range m.firstParents(base, glance) {
		if commit.Hash == hash(c) || slices.Contains(commit.ParentHashes, hash(c)) {
			return true, nil
		}
	}
	return m.repo.IsAncestor(ctx, c, base)
}

// LandingOf returns the recent commit on base's first-parent line that merged c.
func (m *Merger) LandingOf(base, c repo.Commit) (repo.Commit, bool) {
	for commit := range m.firstParents(base, recent) {
		if slices.Index(commit.ParentHashes, hash(c)) > 0 {
			return repo.Commit(commit.Hash.String()), true
		}
	}
	return "", false
}

// Inverse returns a commit which, merged onto a base that has the landings,
// undoes them. They are given newest first. It may return a *Conflict.
//
// A child of a landing with the tree from before it undoes that landing in any
// merge, because the landing itself is then the merge base.
func (m *Merger) Inverse(ctx context.Context, landings []repo.Span, message string) (repo.Commit, error) {
	if len(landings) == 0 {
		return "", errors.New("there is no landing to undo")
	}
	tree, err := m.treeBefore(landings[0])
	if err != nil {
		return "", err
	}
	parents := []repo.Commit{landings[0].Tip}
	for _, older := range landings[1:] {
		tree, err = m.undo(ctx, parents, tree, older)
		if err != nil {
			return "", err
		}
		included, err := m.Contains(ctx, parents[0], older.Tip)
		if err != nil {
			return "", err
		}
		if !included {
			parents = append(parents, older.Tip)
		}
	}
	return m.commit(ctx, tree, message, parents...)
}

// undo takes the landing older out of tree, which is a state after the newer ones.
func (m *Merger) undo(ctx context.Context, newer []repo.Commit, tree string, older repo.Span) (string, error) {
	before, err := m.treeBefore(older)
	if err != nil {
		return "", err
	}
	ours, errOurs := m.write(scratchIdentity, tree, "Undone so far\n", newer...)
	theirs, errTheirs := m.write(scratchIdentity, before, "Undo one landing\n", older.Tip)
	if err := errors.Join(errOurs, errTheirs); err != nil {
		return "", err
	}
	return m.mergeTree(ctx, ours, theirs)
}

func (m *Merger) treeBefore(landing repo.Span) (string, error) {
	if landing.Onto != "" {
		return m.Tree(landing.Onto)
	}
	c, err := m.read(landing.Tip)
	if err != nil {
		return "", err
	}
	if len(c.ParentHashes) == 0 {
		return "", fmt.Errorf("%s is a first commit, not a landing", landing.Tip.Short())
	}
	return m.Tree(repo.Commit(c.ParentHashes[0].String()))
}

// Squash writes a tree as one commit on top of onto.
func (m *Merger) Squash(ctx context.Context, tree string, onto repo.Commit, message string) (repo.Commit, error) {
	return m.commit(ctx, tree, message, onto)
}

// scratchIdentity signs the commits that only serve to work out a merge, and never leave the mirror.
var scratchIdentity = repo.Identity{Name: "railyard", Email: "railyard@railyard.invalid"}
