package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
)

// completedFile holds, beside the workspace, the commit that `ry complete` accepted. The next save reads and removes it.
const completedFile = "completed"

// Completion says how to take the work in a workspace.
type Completion struct {
	Message  string // of the commit that holds what is uncommitted
	LeaveOut bool   // work that would not land is given up, and not refused
	// Vet, if set, may refuse work that is otherwise fit to land.
	Vet func(Proposal) error
}

// Check reports whether anything, committed or not, differs from the base. It returns a
// *MarkersError while a conflict's markers remain, and a *LeftOutError if some work would not land.
// It disturbs no agent. The next Save lands what Check has accepted, whatever the agent then does with git.
func (w *Workspace) Check(ctx context.Context, how Completion) (changed bool, err error) {
	st, err := w.load()
	if err == nil {
		err = w.repairGitDir(ctx, st)
	}
	if err != nil {
		return false, err
	}
	w.noticeNewerBase(ctx, st)
	s, err := w.snapshot(ctx, st, how.Message)
	if err != nil {
		return false, w.failed("check", err)
	}
	defer s.close()
	if len(s.markers) > 0 {
		return true, &MarkersError{s.markers}
	}
	if dir := w.worktreeAmong(s.changes); dir != "" {
		return true, fmt.Errorf("%s is a git worktree, and would land as a copy of the repository; merge what it holds, then `git worktree remove` it", dir)
	}
	if err := w.checkPointers(ctx, s); err != nil {
		return true, err
	}
	landing, changes := s.commit, s.changes
	if w.strayed(ctx, st, s) {
		landing = w.tip(st.Branch)
		onBranch, err := w.git().diffSince(ctx, st.Base, landing)
		if err != nil {
			return false, err
		}
		changes = append(changes, onBranch...)
	}
	missing, err := w.leftOut(ctx, st, landing, s.unreadable)
	if err != nil {
		return false, w.failed("check", err)
	}
	if err := w.refuseLeftOut(missing, how.LeaveOut); err != nil || len(changes) == 0 {
		return len(changes) > 0, errors.Join(err, os.RemoveAll(w.aside(completedFile)))
	}
	// In the mirror, the commit is safe from whatever the agent does next.
	proposal, err := w.propose(ctx, st, s, landing)
	if err == nil && how.Vet != nil {
		err = how.Vet(proposal)
	}
	if err != nil {
		return true, err
	}
	return true, replaceFile(w.aside(completedFile), string(landing))
}

// keepToCompleted compares the workspace with what `ry complete` accepted. Further edits are kept. If some of the
// accepted work is gone, it returns the commit to go back to. If going back would lose later work, it returns a
// *LeftOutError as unfit instead.
func (w *Workspace) keepToCompleted(ctx context.Context, st *state, s *snapshot) (goBackTo Commit, unfit, err error) {
	completed := Commit(readText(w.aside(completedFile)))
	if completed == "" || len(s.markers) > 0 {
		return "", nil, nil
	}
	var accepted []sideCommit
	if completed != s.commit {
		accepted = []sideCommit{{Commit: completed, where: "what `ry complete` accepted", remedy: "`git merge " + completed.Short() + "` brings it back"}}
	}
	missing, err := w.leftOut(ctx, st, s.commit, nil, accepted...)
	if err != nil || len(missing) == 0 {
		return "", nil, err
	}
	later, err := w.leftOut(ctx, st, completed, nil)
	if err != nil {
		return "", nil, err
	}
	if reworked, err := w.reworked(ctx, st, s, completed); err != nil || len(later) == 0 && !reworked {
		return completed, nil, err
	}
	return "", &LeftOutError{missing}, w.rescue(ctx, completed)
}

// reworked reports whether a snapshot has a new version of some file that the completed commit had changed.
func (w *Workspace) reworked(ctx context.Context, st *state, s *snapshot, completed Commit) (bool, error) {
	accepted, err := w.git().diffSince(ctx, st.Base, completed)
	return slices.ContainsFunc(s.changes, func(now diffEntry) bool {
		return slices.ContainsFunc(accepted, func(was diffEntry) bool { return was.path == now.path && was.after != now.after })
	}), err
}

// Unrecorded describes the changes that a bead's workspace or branch has gained since its commit was recorded, or is "".
func (r *Repo) Unrecorded(ctx context.Context, beadID, branch string, recorded Commit) (string, error) {
	tips, err := r.sync(ctx, withReworks(branch)...)
	if err != nil {
		return "", err
	}
	w, known := r.Workspace(beadID), []Commit{"", recorded}
	if w.isOn(branch) {
		st, err := w.load()
		if err != nil {
			return "", err
		}
		s, err := w.snapshot(ctx, st, "Look for changes")
		if err != nil {
			return "", w.failed("read", err)
		}
		defer s.close()
		changes, err := w.git().diffTrees(ctx, string(cmp.Or(st.Saved, recorded)), string(s.commit))
		if err != nil || len(changes) > 0 {
			return fmt.Sprintf("its workspace has changes to %s", listPaths(pathsOf(changes))), err
		}
		if aside, err := w.leftOut(ctx, st, s.commit, nil); err != nil || len(aside) > 0 {
			return "in its workspace, " + cmp.Or(append(aside, LeftOut{})...).message, err
		}
		known = append(append(known, st.Pushed), w.checkpoints()...)
	}
	if slices.Contains(known, latest(tips, branch)) || !r.Adopt(ctx, beadID, recorded) {
		return "", nil
	}
	g, err := r.mirror(ctx)
	if err != nil {
		return "", err
	}
	changes, err := g.diffSince(ctx, recorded, latest(tips, branch))
	if err != nil || len(changes) == 0 {
		return "", err
	}
	return fmt.Sprintf("its branch %s has changes to %s", branch, listPaths(pathsOf(changes))), nil
}

func pathsOf(changes []diffEntry) (paths []string) {
	for _, e := range changes {
		paths = append(paths, e.path)
	}
	return paths
}
