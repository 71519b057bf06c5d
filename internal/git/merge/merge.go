// Package merge builds the commits that the yardmaster lands. It reads and writes
// the mirror's objects through go-git, and leaves to the git program what go-git
// lacks: the three-way merge of trees, signing, and long walks through history.
package merge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"railyard/internal/git/repo"
)

// Candidate is a merge that has yet to be tested. No ref points at it.
type Candidate struct {
	Commit repo.Commit
	Tree   string
	Paths  []string // changed against the first parent, with both names of a renamed file
}

// Conflict is a merge that needs judgment. It has no paths if the histories are unrelated.
type Conflict struct{ Paths []string }

func (c *Conflict) Error() string {
	if len(c.Paths) == 0 {
		return "the branch cannot be merged with the base as it stands"
	}
	return "merge conflict in " + strings.Join(c.Paths, ", ")
}

func (m *Merger) mergeTree(ctx context.Context, onto, branch repo.Commit) (string, error) {
	if m.isChild(branch, onto) {
		return m.Tree(branch)
	}
	tree, conflicts, err := m.repo.MergeAndSettle(ctx, onto, branch, m.Settle)
	switch {
	case err != nil && (ctx.Err() != nil || !m.unrelated(onto, branch)):
		return "", fmt.Errorf("merge %s onto %s: %w", branch.Short(), onto.Short(), err)
	case tree == "":
		return "", &Conflict{conflicts}
	}
	return tree, nil
}

// unrelated reports whether two commits are known to have no merge base.
func (m *Merger) unrelated(a, b repo.Commit) bool {
	first, errA := m.read(a)
	second, errB := m.read(b)
	if errA != nil || errB != nil {
		return false
	}
	bases, err := first.MergeBase(second)
	return err == nil && len(bases) == 0
}

func (m *Merger) changedPaths(ctx context.Context, from repo.Commit, tree string) ([]string, error) {
	c, err := m.read(from)
	if err != nil {
		return nil, err
	}
	paths, err := m.diff(ctx, "", c.TreeHash, plumbing.NewHash(tree))
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// diff lists the files that differ between two trees, either of which may be
// the zero hash. It reads only the folders that differ.
func (m *Merger) diff(ctx context.Context, dir string, a, b plumbing.Hash) (paths []string, err error) {
	before, errA := m.entries(a)
	after, errB := m.entries(b)
	if err := errors.Join(errA, errB, ctx.Err()); err != nil {
		return nil, err
	}
	for name := range before {
		if _, ok := after[name]; !ok {
			after[name] = entry{}
		}
	}
	for name, now := range after {
		was := before[name]
		if was.file != now.file {
			paths = append(paths, dir+name)
		}
		if was.folder != now.folder {
			inside, err := m.diff(ctx, dir+name+"/", was.folder, now.folder)
			if err != nil {
				return nil, err
			}
			paths = append(paths, inside...)
		}
	}
	return paths, nil
}

// commit writes a commit as the user, signed if they sign their own. Engines have usually signed the work that it
// merges. Any that they have not, such as a commit that was pushed by hand, is merged as a signed copy.
func (m *Merger) commit(ctx context.Context, tree, message string, parents ...repo.Commit) (repo.Commit, error) {
	id, err := m.repo.Identity(ctx)
	if err != nil {
		return "", err
	}
	// Hosts refuse a commit with a NUL in it.
	message = repo.WithoutSkipCI(strings.TrimSpace(strings.ReplaceAll(message, "\x00", "")) + "\n")
	if !id.Signs {
		return m.write(id, tree, message, parents...)
	}
	parents = slices.Clone(parents)
	for i := 1; i < len(parents); i++ {
		parents[i], err = m.repo.Presentable(ctx, parents[i], parents[0])
		if err != nil {
			return "", err
		}
	}
	return m.repo.SignedCommit(ctx, tree, message, parents...)
}

func (m *Merger) write(id repo.Identity, tree, message string, parents ...repo.Commit) (repo.Commit, error) {
	plain := strings.NewReplacer("<", "", ">", "", "\n", "").Replace
	who := object.Signature{Name: plain(id.Name), Email: plain(id.Email), When: time.Now()}
	c := object.Commit{Author: who, Committer: who, Message: message, TreeHash: plumbing.NewHash(tree)}
	for _, p := range parents {
		c.ParentHashes = append(c.ParentHashes, hash(p))
	}
	encoded := m.objects.NewEncodedObject()
	err := c.Encode(encoded)
	if err == nil {
		_, err = m.objects.SetEncodedObject(encoded)
	}
	if err != nil {
		return "", fmt.Errorf("write a commit to the mirror: %w", err)
	}
	return repo.Commit(encoded.Hash().String()), nil
}
