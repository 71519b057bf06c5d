package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
)

// The names under which the yard merges commits into a workspace. They label the
// conflict markers, which tells those from markers that belong in a file.
const (
	labelPrefix = "railyard/"
	baseLabel   = labelPrefix + "base"
	pushedLabel = labelPrefix + "pushed"
)

// Prepared describes a workspace that is ready for an agent.
type Prepared struct {
	Base      Commit   // the newest commit of the base that the work includes
	Reused    bool     // the folder is the one that an earlier run used
	HasWork   bool     // it holds work beyond the base
	Conflicts []string // paths left for the agent to resolve
	Log       []string // the branch's recent commits, newest first
	Unfit     bool     // the last run undid some of its work after `ry complete`
}

// Work names a bead's work on the repo.
type Work struct {
	Base, Branch string
	// BuiltOn is the commit of the base that the work was last known to include, if any.
	BuiltOn Commit
	// Stack is the queued work that the workspace gets on top of the base.
	Stack []Layer
	// Proposed is set once a pull request shows the branch, which then takes no untested work.
	Proposed bool
}

// Prepare checks out the bead's branch with all earlier work on it and the
// current base merged in. A merge that conflicts is left for the agent.
func (w *Workspace) Prepare(ctx context.Context, work Work) (Prepared, error) {
	now, err := w.repo.stateOf(ctx, work)
	if err != nil {
		return Prepared{}, err
	}
	if _, err := w.repo.missingFilters(ctx, now.Base); err != nil {
		return Prepared{}, err
	}
	p, err := w.prepare(ctx, now)
	if err == nil {
		err = w.placeSubmodules(ctx, now.Base)
	}
	switch {
	case err != nil && w.Exists() && !errors.As(err, new(*Incomplete)):
		return Prepared{}, w.failed("prepare", err)
	case err != nil:
		return Prepared{}, fmt.Errorf("make the workspace of %s: %w", w.id, err)
	}
	return p, nil
}

// stateOf fetches the base and the branch, and says where they are on the repo.
func (r *Repo) stateOf(ctx context.Context, work Work) (state, error) {
	tips, err := r.fetchBase(ctx, work.Base, append(withReworks(work.Branch), branchesOf(work.Stack)...)...)
	if err != nil {
		return state{}, err
	}
	now := state{
		Branch: work.Branch, BaseBranch: work.Base, Base: tips[work.Base], BuiltOn: work.BuiltOn,
		Pushed: latest(tips, work.Branch), Proposed: work.Proposed,
	}
	if now.Pushed != tips[work.Branch] {
		now.proposal = tips[work.Branch]
	}
	now.Base, err = r.stackOn(ctx, now.Base, work.Stack)
	return now, err
}

// prepare brings the workspace up to now, the state of the repo.
func (w *Workspace) prepare(ctx context.Context, now state) (p Prepared, err error) {
	p = Prepared{Base: now.Base, Reused: w.isOn(now.Branch)}
	if !p.Reused {
		if start, err := w.create(ctx, now); err != nil || start == now.Base {
			return p, err
		}
	}
	st, saved, err := w.catchUp(ctx, now)
	if err == nil && len(st.Conflicts) == 0 {
		err = w.takeInProposal(ctx, st, now.proposal)
	}
	if err == nil && len(st.Conflicts) == 0 {
		err = w.mergeBase(ctx, st)
	}
	if err != nil {
		return p, err
	}
	st.Start = w.tip(now.Branch)
	if err := w.store(st); err != nil {
		return p, err
	}
	p.Base, p.Conflicts, p.Unfit = cmp.Or(st.BuiltOn, st.Base), st.Conflicts, saved.LeftOut != nil
	changes, err := w.git().diffSince(ctx, now.Base, w.tip(now.Branch))
	p.HasWork = len(changes)+len(p.Conflicts) > 0
	if err == nil && p.HasWork {
		p.Log, err = w.git().list(ctx, "log", "-z", "-20", "--no-merges", "--format=%h %s", headRefs+now.Branch, "^"+string(now.Base), "--")
	}
	return p, err
}

func (w *Workspace) isOn(branch string) bool {
	st, err := w.load()
	return err == nil && st.Branch == branch && w.Exists()
}

// create makes the workspace, in place of any other, and returns where it starts.
func (w *Workspace) create(ctx context.Context, st state) (Commit, error) {
	if err := w.discard(ctx); err != nil {
		return "", err
	}
	start := cmp.Or(st.Pushed, st.Base)
	if saved := w.repo.mirrored(savedRefs + st.Branch); saved != "" {
		start, st.Pushed = saved, "" // the pushed branch has yet to be taken in
	}
	st.Start = start
	if start == st.Base {
		st.BuiltOn = start
	}
	if err := w.repo.fetchLFS(ctx, start); err != nil {
		return "", err
	}
	draft, err := tempDir(w.aside("tmp"), "draft-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	gitDir := filepath.Join(draft, ".git")
	if err := w.writeGitDir(ctx, gitDir, &st, start); err != nil {
		return "", err
	}
	g := inTree(draft, gitDir)
	g.confine = w.repo.opts.Confine
	if err := g.do(ctx, "read-tree", "--reset", "-u", string(start)); err != nil {
		return "", err
	}
	if err := w.store(&st); err != nil {
		return "", err
	}
	if err := os.Chmod(draft, 0o755); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(w.Path()), 0o755); err != nil {
		return "", err
	}
	return start, os.Rename(draft, w.Path())
}

// catchUp saves what the last run left, shows the workspace the current base,
// and takes in what others pushed to the branch.
func (w *Workspace) catchUp(ctx context.Context, now state) (*state, Saved, error) {
	st, err := w.load()
	if err != nil {
		return nil, Saved{}, err
	}
	saved, err := w.save(ctx, st, "Save the files that the last run left")
	if err != nil {
		return nil, saved, err
	}
	st.BuiltOn = saved.Base
	if err := w.showBase(ctx, st, now); err != nil {
		return nil, saved, err
	}
	if len(saved.Markers) > 0 || w.knows(st, now.Pushed) {
		return st, saved, nil
	}
	if saved.Commit == st.Pushed { // nothing here is unpushed, so follow even a rewritten branch
		err = errors.Join(w.rescue(ctx, saved.Commit), w.makeWayFor(ctx, saved.Commit, now.Pushed))
		if err == nil {
			err = w.own().do(context.WithoutCancel(ctx), "reset", "-q", "--hard", string(now.Pushed))
		}
	} else {
		err = w.merge(ctx, st, now.Pushed, pushedLabel, "Merge what was pushed to "+st.Branch)
	}
	if err != nil {
		return nil, saved, err
	}
	st.Pushed = now.Pushed
	return st, saved, w.store(st)
}

// showBase points the workspace's names for the base at its current tip.
func (w *Workspace) showBase(ctx context.Context, st *state, now state) error {
	if own := w.tip(now.BaseBranch); own != "" && own != st.Base && own != now.Base {
		if err := w.rescue(ctx, own); err != nil { // the agent committed there
			return err
		}
	}
	st.BaseBranch, st.Base, st.Proposed = now.BaseBranch, now.Base, now.Proposed
	files, err := w.viewFiles(ctx)
	if err != nil {
		return err
	}
	maps.Copy(files, st.baseRefs())
	if onBranch(w.gitDir(), st.BaseBranch) {
		delete(files, headRefs+st.BaseBranch)
	}
	maps.Copy(files, w.repo.borrowed())
	for name, content := range files {
		if readText(w.gitDir(), name) == strings.TrimSpace(content) {
			continue
		}
		if err := replaceFile(filepath.Join(w.gitDir(), name), content); err != nil {
			return err
		}
	}
	return w.store(st)
}

// merge merges c into the clean work tree and records any conflicts in st.
func (w *Workspace) merge(ctx context.Context, st *state, c Commit, label, message string) error {
	g, err := w.committer(ctx)
	if err == nil {
		err = replaceFile(filepath.Join(w.gitDir(), "refs", label), string(c)+"\n")
	}
	if err != nil {
		return err
	}
	err = w.mergeAsQueue(ctx, g, w.tip(st.Branch), c, label, message)
	if err != nil || !exists(w.gitDir(), "MERGE_HEAD") {
		return err
	}
	st.Conflicts, err = w.unmerged(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	st.Unmarked = w.unmarked(st.Conflicts)
	return w.store(st)
}

// unmerged lists the paths that the index holds in conflict.
func (w *Workspace) unmerged(ctx context.Context) (paths []string, err error) {
	stages, err := w.git().list(ctx, "ls-files", "-z", "--unmerged")
	for _, stage := range stages {
		_, path, _ := strings.Cut(stage, "\t")
		paths = addOnce(paths, path)
	}
	return paths, err
}
