package merge

import (
	"fmt"
	"os"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"railyard/internal/git/repo"
)

// Merger works on a yard's mirror. It is not safe for concurrent use.
type Merger struct {
	// Settle, if set, regenerates the files of a conflict that lies wholly in files that it has a command for.
	// A yard's own comes from regenerate.For, in yard/regenerate.
	Settle *repo.Settler

	repo    *repo.Repo
	objects *filesystem.Storage
}

// Open reads nothing yet. The mirror must exist, as it does after a fetch.
func Open(r *repo.Repo) (*Merger, error) {
	if _, err := os.Stat(r.MirrorDir()); err != nil {
		return nil, fmt.Errorf("open the mirror, which the first fetch makes: %w", err)
	}
	return &Merger{repo: r, objects: storage(r)}, nil
}

func storage(r *repo.Repo) *filesystem.Storage {
	return filesystem.NewStorage(osfs.New(r.MirrorDir()), cache.NewObjectLRU(8*cache.MiByte))
}

// Close releases the mirror's files.
func (m *Merger) Close() error { return m.objects.Close() }

func hash(c repo.Commit) plumbing.Hash { return plumbing.NewHash(string(c)) }

// load looks twice: go-git lists the packs once, and a fetch or a repack in
// another process may have changed them since.
func (m *Merger) load(kind plumbing.ObjectType, h plumbing.Hash) (plumbing.EncodedObject, error) {
	if o, err := m.objects.EncodedObject(kind, h); err == nil {
		return o, nil
	}
	m.objects.Close()
	m.objects = storage(m.repo)
	o, err := m.objects.EncodedObject(kind, h)
	if err != nil {
		return nil, fmt.Errorf("read %s %s from the mirror: %w", kind, h, err)
	}
	return o, nil
}

func (m *Merger) read(c repo.Commit) (*object.Commit, error) {
	o, err := m.load(plumbing.CommitObject, hash(c))
	if err != nil {
		return nil, err
	}
	return object.DecodeCommit(m.objects, o)
}

// Tree returns the hash of c's tree.
func (m *Merger) Tree(c repo.Commit) (string, error) {
	commit, err := m.read(c)
	if err != nil {
		return "", err
	}
	return commit.TreeHash.String(), nil
}

// entry is what a tree holds under one name: a folder, a file, or nothing.
type entry struct {
	folder plumbing.Hash
	file   object.TreeEntry
}

func (m *Merger) entries(h plumbing.Hash) (map[string]entry, error) {
	entries := map[string]entry{}
	if h.IsZero() || h.String() == emptyTree {
		return entries, nil
	}
	o, err := m.load(plumbing.TreeObject, h)
	if err != nil {
		return nil, err
	}
	var tree object.Tree
	err = tree.Decode(o)
	for _, e := range tree.Entries {
		if e.Mode == filemode.Dir {
			entries[e.Name] = entry{folder: e.Hash}
		} else {
			entries[e.Name] = entry{file: e}
		}
	}
	return entries, err
}

// emptyTree is known to git without being stored.
const emptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
