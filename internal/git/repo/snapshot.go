package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// snapshot is a work tree as a commit on top of its HEAD. Taking one moves no
// ref and uses a private index, so an agent may be running.
type snapshot struct {
	commit  Commit // HEAD itself if nothing was uncommitted
	tree    string
	changes []diffEntry
	markers []string
	nested  []string
	idle    []string // submodules whose pointers are taken from the index
	// unreadable and setupEdits list what is in the work tree but not in the commit: files that could not be read, and files
	// that are still as setup left them.
	unreadable, setupEdits []string
	index                  string
}

func (s *snapshot) close() { os.RemoveAll(filepath.Dir(s.index)) }

// snapshot takes a snapshot of the work tree. The caller must close it.
func (w *Workspace) snapshot(ctx context.Context, st *state, message string) (*snapshot, error) {
	g, err := w.committer(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := tempDir(w.aside("tmp"), "index-")
	if err != nil {
		return nil, err
	}
	s := &snapshot{index: filepath.Join(dir, "index"), idle: w.idleSubmodules(ctx)}
	err = w.capture(ctx, g.withEnv("GIT_INDEX_FILE="+s.index), s, st, message)
	if err == nil {
		s.markers, err = w.markers(ctx, st, s)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (w *Workspace) capture(ctx context.Context, g git, s *snapshot, st *state, message string) error {
	if copyIndex(filepath.Join(w.gitDir(), "index"), s.index) != nil || s.stage(ctx, g) != nil {
		// The index is missing or damaged. The files matter, so start from HEAD's.
		os.Remove(s.index)
		head, _, err := w.head(ctx, st)
		if err != nil {
			return err
		}
		if err := g.do(ctx, "read-tree", string(head)); err != nil {
			return err
		}
		if err := s.stage(ctx, g); err != nil {
			return err
		}
	}
	for {
		var err error
		s.setupEdits, err = w.withoutSetupEdits(ctx, g)
		if err != nil {
			return err
		}
		sealed, err := w.seal(ctx, g, st, message)
		if err != nil {
			return err
		}
		s.commit, s.tree, s.changes = sealed.commit, sealed.tree, sealed.changes
		stray := w.strayRepos(s)
		if len(stray) == 0 {
			return nil
		}
		if err := s.flatten(ctx, g, stray); err != nil {
			return err
		}
	}
}

// recipe is all that decides a snapshot's commit and changes.
type recipe struct {
	base, head             Commit
	merging, tree, message string
}

// sealed is an index as a commit.
type sealed struct {
	recipe
	commit  Commit
	changes []diffEntry
}

// seal commits g's index on top of HEAD. An agent seldom changes anything between Check and Save, so the last result is
// reused if its recipe is unchanged.
func (w *Workspace) seal(ctx context.Context, g git, st *state, message string) (_ *sealed, err error) {
	s := &sealed{recipe: recipe{base: st.Base, head: w.tip(st.Branch), merging: readText(w.gitDir(), "MERGE_HEAD"), message: message}}
	s.tree, err = g.run(ctx, "write-tree")
	if err != nil {
		return nil, err
	}
	if last := w.lastSealed.Load(); last != nil && last.recipe == s.recipe && onBranch(w.gitDir(), st.Branch) && w.hasLoose(last.commit) {
		return last, nil
	}
	var headTree string
	s.head, headTree, err = w.head(ctx, st)
	if err != nil {
		return nil, err
	}
	parents := []Commit{s.head}
	for merging := range strings.FieldsSeq(s.merging) {
		parents = append(parents, Commit(merging))
	}
	s.commit = s.head
	if s.tree != headTree || len(parents) > 1 {
		s.commit, err = g.commitTree(ctx, s.tree, strings.TrimSpace(message)+"\n", parents)
		if err != nil {
			return nil, err
		}
	}
	s.changes, err = g.diffSince(ctx, st.Base, s.commit)
	if err != nil {
		return nil, err
	}
	w.lastSealed.Store(s)
	return s, nil
}

// hasLoose reports whether c is still as git wrote it. With no ref to it, an agent's `git gc` may have dropped it.
func (w *Workspace) hasLoose(c Commit) bool {
	return exists(w.gitDir(), "objects", string(c[:2]), string(c[2:]))
}

// head returns HEAD and its tree. Where HEAD has no commit, as after
// `git checkout --orphan`, the branch or the base stands in.
func (w *Workspace) head(ctx context.Context, st *state) (Commit, string, error) {
	out, err := w.git().run(ctx, "rev-parse", "HEAD", "HEAD^{tree}", "--")
	if err != nil {
		c := string(cmp.Or(w.tip(st.Branch), st.Base))
		out, err = w.git().run(ctx, "rev-parse", c, c+"^{tree}", "--")
		if err != nil {
			return "", "", err
		}
	}
	lines := strings.Fields(out)
	return Commit(lines[0]), lines[1], nil
}

// stage adds every file. Git refuses to if it meets a repository with no commit, or a file that it may not read.
func (s *snapshot) stage(ctx context.Context, g git) error {
	err := g.addAllBut(ctx, s.idle)
	if err == nil {
		return nil
	}
	untracked, _ := g.list(ctx, "ls-files", "-z", "--others", "--exclude-standard") // err says more
	var repos []string
	for _, path := range untracked {
		if dir, ok := strings.CutSuffix(path, "/"); ok && !slices.Contains(s.nested, dir) {
			repos = append(repos, dir)
		}
	}
	if len(repos) > 0 {
		return s.flatten(ctx, g, repos)
	}
	modified, _ := g.list(ctx, "ls-files", "-z", "--modified") // err says more
	s.unreadable = slices.DeleteFunc(append(untracked, modified...), func(path string) bool {
		return !errors.Is(syscall.Access(filepath.Join(g.dir, path), readAccess), fs.ErrPermission)
	})
	if len(s.unreadable) == 0 {
		return err
	}
	return g.addAllBut(ctx, slices.Concat(s.idle, s.unreadable))
}

func (g git) addAllBut(ctx context.Context, paths []string) error {
	specs := strings.Join(append([]string{"."}, paths...), "\x00:(exclude,literal)")
	return g.withInput(specs).do(ctx, "add", "-A", "--pathspec-from-file=-", "--pathspec-file-nul")
}

// readAccess is R_OK of access(2).
const readAccess = 4

// strayRepos lists new nested repositories that are not submodules. Left alone
// they would land as pointers to commits that nobody has.
func (w *Workspace) strayRepos(s *snapshot) (dirs []string) {
	for _, e := range s.changes {
		if e.newGitlink && !slices.Contains(s.nested, e.path) &&
			!strings.Contains(readText(w.Path(), ".gitmodules")+"\n", "= "+e.path+"\n") {
			dirs = append(dirs, e.path)
		}
	}
	return dirs
}

// flatten stages the files of nested repositories as ordinary files. Git enters
// any folder in which the index has an entry, so each gets a placeholder, which
// `git add` then drops for not existing.
func (s *snapshot) flatten(ctx context.Context, g git, dirs []string) error {
	var entries strings.Builder
	for _, dir := range dirs {
		fmt.Fprintf(&entries, "0 %[1]s\t%[2]s\x00100644 %[1]s\t%[2]s/.railyard-placeholder\x00", emptyBlob, dir)
	}
	s.nested = append(s.nested, dirs...)
	if err := g.withInput(entries.String()).do(ctx, "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	return s.stage(ctx, g)
}

func addOnce(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
