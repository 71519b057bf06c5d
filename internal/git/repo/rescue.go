package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// send copies commits from the workspace to the mirror.
func (w *Workspace) send(ctx context.Context, commits ...Commit) error {
	if last := w.lastSent.Load(); last != nil && slices.Equal(*last, commits) {
		return nil
	}
	mirror, err := w.repo.mirror(ctx)
	if err != nil {
		return err
	}
	var revs strings.Builder
	for _, c := range commits {
		// The hash may come from a ref that the agent wrote, and is passed to commands in the mirror.
		if strings.Trim(string(c), "0123456789abcdef") != "" || strings.ContainsAny(string(c), " \n") {
			return fmt.Errorf("a ref in %s holds no commit's hash; mend or remove it", w.gitDir())
		}
		fmt.Fprintf(&revs, "%s\n", c)
	}
	if st, err := w.load(); err == nil {
		fmt.Fprintf(&revs, "^%s\n", st.Base)
	}
	if err := errors.Join(w.git().send(ctx, mirror, revs.String(), "--local"), w.sendLFS()); err != nil {
		return fmt.Errorf("copy the work on %s to the mirror: %w", w.id, err)
	}
	w.lastSent.Store(&commits)
	return nil
}

// rescue gives a rescue ref to each commit that neither the base nor an earlier one leads to.
func (w *Workspace) rescue(ctx context.Context, commits ...Commit) error {
	if len(commits) == 0 {
		return nil
	}
	if err := w.send(ctx, commits...); err != nil {
		return err
	}
	args := []string{"rev-list"}
	for _, c := range commits {
		args = append(args, string(c))
	}
	// Other branches do not count, since they may be rewritten or deleted.
	unreached, err := w.repo.inMirror(ctx, append(args, "--not", "--glob="+rescueRefs, "--ignore-missing", w.baseRef(), "--")...)
	for _, c := range commits {
		if err == nil && strings.Contains(unreached, string(c)) {
			err = w.repo.setRef(ctx, rescueRef(w.id, c), c)
		}
	}
	return err
}

func (w *Workspace) baseRef() string {
	st, err := w.load()
	if err != nil {
		return "HEAD"
	}
	return headRefs + st.BaseBranch
}

// sideWork lists a snapshot, the workspace's branches and every commit that was made
// in it, leaving out those that the base has or that the yard has pushed.
func (w *Workspace) sideWork(ctx context.Context, st *state, snapshot Commit) ([]Commit, error) {
	out, err := w.git().run(ctx, "for-each-ref", "--format=%(objectname)", headRefs, "refs/stash")
	if err != nil {
		return nil, err
	}
	commits := append(w.reflogs().madeHere(), snapshot)
	for hash := range strings.FieldsSeq(out) {
		commits = append(commits, Commit(hash))
	}
	commits, err = w.notIn(ctx, commits, st.Base)
	return slices.DeleteFunc(commits, func(c Commit) bool { return c == st.Pushed }), err
}

// Remove deletes the workspace, after saving whatever the mirror lacks to rescue
// refs. If that fails, it removes nothing.
func (w *Workspace) Remove(ctx context.Context) error {
	if err := w.discard(ctx); err != nil {
		return fmt.Errorf("keeping the workspace of %s: %w", w.id, err)
	}
	return removeTree(w.aside(""))
}

// discard rescues and deletes the work tree, keeping the lock and the run's record.
func (w *Workspace) discard(ctx context.Context) error {
	if exists(w.Path()) {
		if err := w.evacuate(ctx); err != nil {
			return err
		}
	}
	var err error
	for _, note := range []string{"state.json", untrackedFile, setupFile, completedFile, leftOutFile, placedFile, trialFile, "tmp"} {
		err = errors.Join(err, removeTree(w.aside(note)))
	}
	return err
}

func (w *Workspace) evacuate(ctx context.Context) error {
	st, err := w.load()
	if err != nil {
		return w.shelve(".") // nothing is known of this folder, so all of it is kept
	}
	if err := w.repair(ctx, st); err != nil {
		return err
	}
	s, err := w.snapshot(ctx, st, "Save the workspace of "+w.id+" before its removal")
	if err != nil {
		return err
	}
	defer s.close()
	work, err := w.sideWork(ctx, st, s.commit)
	if err == nil {
		err = w.rescue(ctx, work...)
	}
	if err != nil {
		return err
	}
	if len(s.unreadable) > 0 {
		return w.shelve(".") // no commit can hold those files
	}
	if err := w.shelveSubmodules(ctx); err != nil {
		return err
	}
	for _, dir := range addOnce(st.Nested, s.nested...) {
		if err := w.shelve(filepath.Join(dir, ".git")); err != nil {
			return err
		}
	}
	// Moved first, for a half-deleted work tree would be saved as deletions.
	return os.Rename(w.Path(), filepath.Join(filepath.Dir(s.index), "removed"))
}

// shelve moves something that no ref can hold to the yard's rescued folder.
func (w *Workspace) shelve(name string) error {
	if !w.holds(name) {
		return nil
	}
	path := filepath.Join(w.Path(), name)
	shelf, err := tempDir(w.repo.path("rescued"), w.id+"-")
	if err != nil {
		return err
	}
	return os.Rename(path, filepath.Join(shelf, filepath.Base(path)))
}

// repair undoes what a killed or careless run did to the workspace's machinery.
func (w *Workspace) repair(ctx context.Context, st *state) error {
	if err := w.repairGitDir(ctx, st); err != nil {
		return err
	}
	clearLocks(ctx, w.gitDir(), workspaceLockLife)
	if _, err := w.endTrial(ctx, st, nil); err != nil {
		return err
	}
	return w.finishSetup(ctx)
}

// repairGitDir replaces a git folder that was deleted or made anew.
func (w *Workspace) repairGitDir(ctx context.Context, st *state) error {
	if !exists(w.Path()) {
		return fmt.Errorf("%s is gone", w.Path())
	}
	if readText(w.gitDir(), "HEAD") != "" && exists(w.gitDir(), "objects/info/alternates") {
		return nil
	}
	if err := w.shelve(".git"); err != nil {
		return err
	}
	return w.writeGitDir(ctx, w.gitDir(), st, cmp.Or(st.Pushed, st.Base))
}
