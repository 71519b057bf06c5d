package repo

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Saved describes a workspace's work as one commit.
type Saved struct {
	Commit   Commit
	Changed  bool     // there is work beyond the base
	Files    []string // changed against the base
	SetAside string   // the mirror's ref for what a read-only phase changed, if it did
	Markers  []string // if any, Commit is only in a rescue ref and the workspace is as it was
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
		return Saved{}, fmt.Errorf("save the workspace of %s: %w", w.id, err)
	}
	return saved, nil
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
	s, err := w.snapshot(ctx, st, message)
	if err != nil {
		return Saved{}, err
	}
	defer s.close()
	if !onBranch(w.gitDir(), st.Branch) && w.strayed(ctx, st, s) {
		if err := w.returnToBranch(ctx, st, s); err != nil {
			return Saved{}, err
		}
		return w.save(ctx, st, message)
	}
	if len(s.markers) > 0 {
		err = w.rescue(ctx, s.commit)
	} else {
		err = w.advance(ctx, st, s)
	}
	if err != nil {
		return Saved{}, err
	}
	st.Conflicts, st.Nested = s.markers, addOnce(st.Nested, s.nested...)
	saved := Saved{Commit: s.commit, Changed: len(s.changes) > 0, Markers: s.markers}
	for _, e := range s.changes {
		saved.Files = append(saved.Files, e.path)
	}
	return saved, w.store(st)
}

// strayed reports, of a HEAD that is off the branch, whether the branch is the
// better account of the work: a rebase stopped short, or HEAD adds nothing.
func (w *Workspace) strayed(ctx context.Context, st *state, s *snapshot) bool {
	tip := w.tip(st.Branch)
	if tip == "" {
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
	return w.attach(ctx, st)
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
	var err error
	if !onBranch(w.gitDir(), st.Branch) {
		err = replaceFile(filepath.Join(w.gitDir(), "HEAD"), "ref: "+headRefs+st.Branch+"\n")
	}
	leftovers := []string{"MERGE_MSG", "MERGE_MODE", "MERGE_AUTOSTASH", "AUTO_MERGE", "REBASE_HEAD"}
	for _, op := range operations {
		leftovers = append(leftovers, op.file)
	}
	for _, file := range leftovers {
		err = cmp.Or(err, os.RemoveAll(filepath.Join(w.gitDir(), file)))
	}
	return err
}

// Push puts c on the bead's branch on the repo. If that fails, c is still kept
// in the mirror, where a later Prepare or Adopt finds it.
func (w *Workspace) Push(ctx context.Context, c Commit) error { return w.PushAs(ctx, c, always) }

// PushAs is Push for one who may have been replaced, and must then not displace a successor's work.
func (w *Workspace) PushAs(ctx context.Context, c Commit, owns Owns) error {
	st, err := w.load()
	if err != nil {
		return err
	}
	if err := w.send(ctx, c); err != nil {
		return err
	}
	if err := w.publish(ctx, st.Branch, c, owns); err != nil {
		return cmp.Or(w.repo.setRef(context.WithoutCancel(ctx), savedRefs+st.Branch, c), err)
	}
	return cmp.Or(os.RemoveAll(w.aside(checkpointsFile)), w.repo.setRef(ctx, savedRefs+st.Branch, ""))
}

// publish pushes c, which is in the mirror, and notes that the branch is there.
func (w *Workspace) publish(ctx context.Context, branch string, c Commit, owns Owns) error {
	if err := w.repo.pushBranch(ctx, branch, c, w.checkpoints(), owns); err != nil {
		return err
	}
	// A replaced engine may thaw during a push, so its view of the state is not kept.
	st, err := w.load()
	if err != nil {
		return err
	}
	st.Pushed = c
	return w.store(st)
}
