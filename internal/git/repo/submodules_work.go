package repo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// placedFile lists, beside the workspace, the submodules that are checked out in it.
const placedFile = "submodules.json"

// placed is what the yard knows of a submodule's checkout in a workspace.
type placed struct {
	Moves  int      // the size of its reflog when the work last took in its HEAD
	Litter []string // the lines of its status that setup caused
}

func (w *Workspace) placed() map[string]placed {
	all := map[string]placed{}
	maps.Copy(all, readJSON[map[string]placed](w.aside(placedFile)))
	return all
}

func (w *Workspace) submoduleLog(path string) string {
	return readText(w.Path(), path, ".git", "logs", "HEAD")
}

// inSubmodule runs from the workspace's root, so that the sandbox shows nothing else, wherever path may lead.
func (w *Workspace) inSubmodule(path string) git {
	g := inTree(filepath.Join(w.Path(), path), filepath.Join(w.Path(), path, ".git"))
	g.dir, g.confine = w.Path(), w.repo.opts.Confine
	return g
}

func (w *Workspace) hasSubmoduleAt(path string) bool {
	return isPlainPath(w.Path(), filepath.Join(path, ".git"))
}

// placeSubmodules checks out each submodule that is not at its commit.
func (w *Workspace) placeSubmodules(ctx context.Context, base Commit) error {
	if !w.holds(modulesFile) {
		return nil
	}
	wanted, err := w.repo.submodules(ctx, w.git(), nil)
	if err != nil {
		return err
	}
	for _, m := range wanted {
		err := w.placeSubmodule(ctx, m)
		if errors.As(err, new(*Incomplete)) {
			// If the bead's own work points at the missing commit, its agent must be able to start and to mend that.
			if onBase, _ := w.git().versions(ctx, string(base), []string{m.path}); onBase[m.path].hash() != string(m.commit) {
				continue
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *Workspace) placeSubmodule(ctx context.Context, m submodule) error {
	if w.hasSubmoduleAt(m.path) {
		if head, _ := w.inSubmodule(m.path).run(ctx, "rev-parse", "HEAD"); head == string(m.commit) {
			return w.notePlaced(m.path)
		}
	}
	if !isPlainPath(w.Path(), m.path) {
		return nil // a conflict has put something else there
	}
	draft, err := tempDir(w.aside("tmp"), "submodule-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	tree := filepath.Join(draft, "tree")
	if err := w.repo.fillSubmodule(ctx, m, w.repo.confined(tree, filepath.Join(draft, "git"))); err != nil {
		return err
	}
	if err := w.removeSubmodule(ctx, m.path); err != nil {
		return err
	}
	if err := os.Rename(tree, filepath.Join(w.Path(), m.path)); err != nil {
		return err
	}
	st, err := w.load()
	if err != nil {
		return err
	}
	if _, conflicts := st.Unmarked[m.path]; conflicts {
		st.Unmarked[m.path] = w.stamp(m.path) // the checkout is not the agent's answer to the conflict
	}
	return errors.Join(w.store(st), w.notePlaced(m.path))
}

// notePlaced records that the work has taken in the HEAD of every submodule, among them the new ones that are given.
func (w *Workspace) notePlaced(paths ...string) error {
	all := w.placed()
	paths = slices.AppendSeq(paths, maps.Keys(all))
	if len(paths) == 0 {
		return nil
	}
	for _, path := range paths {
		all[path] = placed{Moves: len(w.submoduleLog(path)), Litter: all[path].Litter}
	}
	return writeJSON(w.aside(placedFile), all)
}

// idleSubmodules lists those whose HEAD nobody has moved. A merge or a reset changes a submodule's pointer and not its
// checkout, so staging an idle one would undo that change. One that is in conflict has no pointer to keep.
func (w *Workspace) idleSubmodules(ctx context.Context) (paths []string) {
	for path, p := range w.placed() {
		if exists(w.Path(), path, ".git", "HEAD") && len(w.submoduleLog(path)) == p.Moves {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	conflicted, _ := w.unmerged(ctx) // a damaged index knows of none
	return slices.DeleteFunc(paths, func(path string) bool { return slices.Contains(conflicted, path) })
}

// makeWayFor readies the workspace to take in the changes from one commit to another. It fetches their LFS files, and
// empties the submodules that they move, remove or replace.
func (w *Workspace) makeWayFor(ctx context.Context, from, to Commit) error {
	if err := w.repo.fetchLFS(ctx, to); err != nil {
		return err
	}
	all := w.placed()
	if len(all) == 0 || from == "" {
		return nil
	}
	changes, err := w.git().diffTrees(ctx, string(from), string(to))
	for _, e := range changes {
		if _, ok := all[e.path]; ok && w.hasSubmoduleAt(e.path) {
			err = errors.Join(err, w.removeSubmodule(ctx, e.path), os.Mkdir(filepath.Join(w.Path(), e.path), 0o755))
		}
	}
	return err
}

// removeSubmodule removes a submodule's folder. If that holds anything of the agent's, it goes to the rescued folder.
func (w *Workspace) removeSubmodule(ctx context.Context, path string) error {
	folder := filepath.Join(w.Path(), path)
	if os.Remove(folder) == nil {
		return nil
	}
	if !w.hasSubmoduleAt(path) || w.workedInSubmodule(ctx, path) {
		return w.shelve(path)
	}
	// Moved first, for a half-deleted checkout would pass for the agent's work.
	trash, err := tempDir(w.aside("tmp"), "removed-")
	if err != nil {
		return err
	}
	return errors.Join(os.Rename(folder, filepath.Join(trash, "tree")), removeTree(trash))
}

func (w *Workspace) workedInSubmodule(ctx context.Context, path string) bool {
	return strings.Contains(w.submoduleLog(path), "\tcommit") || exists(w.Path(), path, ".git", stashRef) || len(w.submoduleEdits(ctx, path)) > 0
}

// submoduleEdits returns the lines of a submodule's status that setup did not cause.
func (w *Workspace) submoduleEdits(ctx context.Context, path string) []string {
	if !w.hasSubmoduleAt(path) {
		return nil
	}
	status, err := w.inSubmodule(path).list(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal")
	if err != nil {
		return []string{"?? .git"}
	}
	litter := w.placed()[path].Litter
	return slices.DeleteFunc(status, func(line string) bool { return slices.Contains(litter, line) })
}

// watchSubmodules returns a function that records all that has changed in the submodules meanwhile as setup's.
func (w *Workspace) watchSubmodules(ctx context.Context) (record func() error) {
	all, before := w.placed(), map[string][]string{}
	for path := range all {
		before[path] = w.submoduleEdits(ctx, path)
	}
	return func() error {
		if len(all) == 0 {
			return nil
		}
		for path, p := range all {
			added := slices.DeleteFunc(w.submoduleEdits(context.WithoutCancel(ctx), path), func(line string) bool { return slices.Contains(before[path], line) })
			all[path] = placed{p.Moves, append(p.Litter, added...)}
		}
		return writeJSON(w.aside(placedFile), all)
	}
}

// leftInSubmodules lists the edits inside submodules. They belong to other repositories, so they cannot land.
func (w *Workspace) leftInSubmodules(ctx context.Context) (work []LeftOut) {
	for _, path := range slices.Sorted(maps.Keys(w.placed())) {
		var files []string
		for _, line := range w.submoduleEdits(ctx, path) {
			files = append(files, line[len("XY "):])
		}
		if len(files) > 0 {
			work = append(work, LeftOut{"submodule " + path, fmt.Sprintf(
				"the submodule %s has changes to %s; it is another repository, so undo them and make the change outside it", path, listPaths(files))})
		}
	}
	return work
}

// shelveSubmodules moves the submodules that hold anything of the agent's to the rescued folder.
func (w *Workspace) shelveSubmodules(ctx context.Context) (err error) {
	for path := range w.placed() {
		if w.hasSubmoduleAt(path) && w.workedInSubmodule(ctx, path) {
			err = errors.Join(err, w.shelve(path))
		}
	}
	return err
}

// checkPointers refuses a snapshot that points a submodule at a commit that nobody else could fetch.
func (w *Workspace) checkPointers(ctx context.Context, s *snapshot) error {
	moved := pathsOf(slices.DeleteFunc(slices.Clone(s.changes), func(e diffEntry) bool { return !strings.HasPrefix(string(e.after), gitlinkMode) }))
	if len(moved) == 0 {
		return nil
	}
	found, err := w.repo.submodules(ctx, w.git().withEnv("GIT_INDEX_FILE="+s.index), nil)
	for _, m := range found {
		if slices.Contains(moved, m.path) {
			err = errors.Join(err, w.repo.fetchSubmodule(ctx, m))
		}
	}
	return err
}
