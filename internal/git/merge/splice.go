package merge

import (
	"errors"
	"sort"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"railyard/internal/git/repo"
)

// errNeedsGit means that both sides have changed one file, or that one has removed a folder in which the other has worked.
var errNeedsGit = errors.New("the merge is not trivial")

// splice merges work that has no file in common with what onto has gained meanwhile. Most merges are of that kind, and the
// queue repeats them whenever a bead leaves it, so this saves starting git. Every other merge is left to git.
func (m *Merger) splice(onto repo.Commit, w Work) (tree string, ok bool) {
	var roots [3]plumbing.Hash
	for i, c := range []repo.Commit{w.From, onto, w.Tip} {
		commit, err := m.read(c)
		if err != nil {
			return "", false
		}
		roots[i] = commit.TreeHash
	}
	merged, err := m.spliceFolder(roots[0], roots[1], roots[2])
	return merged.String(), err == nil
}

func (m *Merger) spliceFolder(ancestor, ours, theirs plumbing.Hash) (plumbing.Hash, error) {
	switch ancestor {
	case ours:
		return theirs, nil
	case theirs:
		return ours, nil
	}
	was, errAncestor := m.entries(ancestor)
	merged, errOurs := m.entries(ours)
	their, errTheirs := m.entries(theirs)
	if err := errors.Join(errAncestor, errOurs, errTheirs); err != nil {
		return plumbing.ZeroHash, err
	}
	for name := range was {
		if _, kept := their[name]; !kept {
			their[name] = entry{}
		}
	}
	for name, now := range their {
		var err error
		switch our := merged[name]; {
		case now == was[name]:
		case our == was[name]:
			merged[name] = now
		case our.folder.IsZero() || now.folder.IsZero() || was[name].file != object.TreeEntry{}:
			err = errNeedsGit
		default:
			our.folder, err = m.spliceFolder(was[name].folder, our.folder, now.folder)
			merged[name] = our
		}
		if err != nil {
			return plumbing.ZeroHash, err
		}
	}
	return m.writeFolder(merged)
}

func (m *Merger) writeFolder(entries map[string]entry) (plumbing.Hash, error) {
	var tree object.Tree
	for name, e := range entries {
		switch {
		case !e.folder.IsZero():
			tree.Entries = append(tree.Entries, object.TreeEntry{Name: name, Mode: filemode.Dir, Hash: e.folder})
		case e != entry{}:
			tree.Entries = append(tree.Entries, e.file)
		}
	}
	if len(tree.Entries) == 0 {
		return plumbing.ZeroHash, errNeedsGit // the folder goes, and git knows what follows from that
	}
	sort.Sort(object.TreeEntrySorter(tree.Entries))
	encoded := m.objects.NewEncodedObject()
	if err := tree.Encode(encoded); err != nil {
		return plumbing.ZeroHash, err
	}
	return m.objects.SetEncodedObject(encoded)
}
