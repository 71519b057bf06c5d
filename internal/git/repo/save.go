package repo

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Saved describes a workspace's work as one commit.
type Saved struct {
	Commit   Commit
	Base     Commit   // the newest commit of the base that it includes
	Changed  bool     // there is work beyond the base
	Worked   bool     // the latest run added to it
	Files    []string // changed against the base
	SetAside string   // the mirror's ref for what a read-only phase changed, if it did
	Undone   string   // the mirror's ref for what the agent made of its work after `ry complete`, if that was undone
	Markers  []string // if any, Commit is only in a rescue ref and the workspace is as it was
	LeftOut  error    // a *LeftOutError, if Commit lacks work although `ry complete` was accepted
}

// Save commits what is left in the work tree to the bead's branch, without hooks
// or signing. Wherever the agent took HEAD, the branch is checked out afterwards,
// and whatever that displaces is in a rescue ref.
func (w *Workspace) Save(ctx context.Context, message string) (Saved, error) {
	st, err := w.load()
	if err != nil {
		return Saved{}, err
	}
	saved, err := w.save(ctx, st, message)
	if err != nil {
		return Saved{}, w.failed("save", err)
	}
	st.Saved = saved.Commit
	return saved, w.store(st)
}

func (w *Workspace) save(ctx context.Context, st *state, message string) (Saved, error) {
	if err := w.repair(ctx, st); err != nil {
		return Saved{}, err
	}
	if st.Reading != "" {
		ref, err := w.setAside(ctx, st)
		if err != nil {
			return Saved{}, err
		}
		saved, err := w.save(ctx, st, message)
		saved.SetAside = ref
		return saved, err
	}
	w.noticeNewerBase(ctx, st)
	s, err := w.snapshot(ctx, st, message)
	if err != nil {
		return Saved{}, err
	}
	defer s.close()
	if w.strayed(ctx, st, s) {
		if err := w.returnToBranch(ctx, st, s); err != nil {
			return Saved{}, err
		}
		return w.save(ctx, st, message)
	}
	completed, leftOut, err := w.keepToCompleted(ctx, st, s)
	if err != nil {
		return Saved{}, err
	}
	if completed != "" {
		return w.saveCompleted(ctx, st, s, completed, message)
	}
	if err := w.keep(ctx, st, s); err != nil {
		return Saved{}, err
	}
	saved := Saved{
		Commit: s.commit, Base: cmp.Or(st.BuiltOn, st.Base), Changed: len(s.changes) > 0, Worked: s.commit != st.Start,
		Files: pathsOf(s.changes), Markers: s.markers, LeftOut: leftOut,
	}
	return saved, os.RemoveAll(w.aside(completedFile))
}

// keep puts a snapshot on the branch or, while it has conflict markers, in a rescue ref.
func (w *Workspace) keep(ctx context.Context, st *state, s *snapshot) (err error) {
	if err := w.keepSideWork(ctx, st, s.commit); err != nil {
		return err
	}
	if len(s.markers) > 0 {
		err = w.rescue(ctx, s.commit)
	} else {
		err = w.advance(ctx, st, s)
	}
	if err != nil {
		return err
	}
	st.Conflicts, st.Nested = s.markers, addOnce(st.Nested, s.nested...)
	return w.store(st)
}

// saveCompleted takes the workspace back to the commit that `ry complete` accepted, and saves that.
func (w *Workspace) saveCompleted(ctx context.Context, st *state, s *snapshot, completed Commit, message string) (Saved, error) {
	if err := w.resetTo(ctx, st, s, completed); err != nil {
		return Saved{}, err
	}
	if err := os.Remove(w.aside(completedFile)); err != nil {
		return Saved{}, err
	}
	saved, err := w.save(ctx, st, message)
	if s.commit != st.Base {
		saved.Undone = rescueRef(w.id, s.commit)
	}
	return saved, err
}

// resetTo rescues a snapshot, and then makes the branch and the work tree exactly c.
func (w *Workspace) resetTo(ctx context.Context, st *state, s *snapshot, c Commit) error {
	ctx = context.WithoutCancel(ctx)
	if err := w.rescue(ctx, s.commit); err != nil {
		return err
	}
	// With the snapshot's index in place, the reset removes new files too.
	if err := os.Rename(s.index, filepath.Join(w.gitDir(), "index")); err != nil {
		return err
	}
	if err := w.attach(ctx, st); err != nil {
		return err
	}
	return w.own().do(ctx, "reset", "-q", "--hard", string(c))
}

// strayed reports whether HEAD is off the branch while the branch is the better record of the work. That is so if a
// rebase stopped part way, or if HEAD adds nothing.
func (w *Workspace) strayed(ctx context.Context, st *state, s *snapshot) bool {
	tip := w.tip(st.Branch)
	if tip == "" || onBranch(w.gitDir(), st.Branch) {
		return false
	}
	if w.rebasing() {
		return len(s.markers) > 0 || w.rebaseHasMore()
	}
	behind, _ := w.git().contains(ctx, tip, s.commit) // in doubt, the work tree stands
	return behind || len(s.changes) == 0
}

func (w *Workspace) rebasing() bool {
	return exists(w.gitDir(), "rebase-merge") || exists(w.gitDir(), "rebase-apply")
}

func (w *Workspace) rebaseHasMore() bool {
	for line := range strings.Lines(readText(w.gitDir(), "rebase-merge/git-rebase-todo")) {
		if strings.TrimSpace(line) != "" && line[0] != '#' {
			return true
		}
	}
	return readText(w.gitDir(), "rebase-apply/next") != readText(w.gitDir(), "rebase-apply/last")
}

// returnToBranch rescues the work tree and checks the branch out. Untracked files stay.
func (w *Workspace) returnToBranch(ctx context.Context, st *state, s *snapshot) error {
	if err := w.rescue(ctx, s.commit); err != nil {
		return err
	}
	if err := w.git().do(context.WithoutCancel(ctx), "read-tree", "--reset", "-u", headRefs+st.Branch); err != nil {
		return err
	}
	return w.attach(ctx, st)
}

// advance makes the snapshot the tip of the branch.
func (w *Workspace) advance(ctx context.Context, st *state, s *snapshot) error {
	tip := w.tip(st.Branch)
	if tip != "" && !onBranch(w.gitDir(), st.Branch) {
		if err := w.rescue(ctx, tip); err != nil {
			return err
		}
	}
	if tip != s.commit {
		if err := w.git().do(ctx, "update-ref", "-m", "railyard: save", headRefs+st.Branch, string(s.commit)); err != nil {
			return err
		}
	}
	if err := os.Rename(s.index, filepath.Join(w.gitDir(), "index")); err != nil {
		return err
	}
	if err := w.attach(ctx, st); err != nil {
		return err
	}
	return w.undoSetupEdits(ctx, s.setupEdits)
}

// attach puts HEAD on the branch and ends whatever operation was half done.
func (w *Workspace) attach(ctx context.Context, st *state) error {
	for _, file := range []string{"MERGE_AUTOSTASH", "rebase-merge/autostash", "rebase-apply/autostash"} {
		if stash := readText(w.gitDir(), file); stash != "" {
			if err := w.rescue(ctx, Commit(stash)); err != nil {
				return err
			}
		}
	}
	err := w.notePlaced()
	if !onBranch(w.gitDir(), st.Branch) {
		err = errors.Join(err, replaceFile(filepath.Join(w.gitDir(), "HEAD"), "ref: "+headRefs+st.Branch+"\n"))
	}
	leftovers := []string{"MERGE_MSG", "MERGE_MODE", "MERGE_AUTOSTASH", "AUTO_MERGE", "REBASE_HEAD"}
	for _, op := range operations {
		leftovers = append(leftovers, op.file)
	}
	for _, file := range leftovers {
		err = errors.Join(err, os.RemoveAll(filepath.Join(w.gitDir(), file)))
	}
	return err
}
