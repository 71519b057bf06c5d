package repo

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"railyard/internal/sys/proc"
)

// A trial runs a command that judges the work, such as a track's check or a hook, in the workspace itself, where the
// dependencies are installed and the caches are warm. What the command leaves there is not the agent's work.

// The yard's notes about a trial, beside the workspace. They outlive a process that is killed during one.
const (
	trialFile  = "trial.json"
	trialIndex = "trial-index"
)

// Proposal is the work in a workspace, as it would land. Its commit is in the mirror.
type Proposal struct {
	Base, Commit Commit
	// Tree names the files of Commit. It is "" if they are not the ones that are checked out.
	Tree string
}

// Trial is what a trial did to the workspace.
type Trial struct {
	Tree string // the files afterwards
	// PutBack lists the files that changed meanwhile and are as before again, and Aside is a commit that has their changes.
	PutBack []string
	Aside   Commit
}

// trialNote says how to undo a trial.
type trialNote struct {
	Before Commit
	Head   string // what the file HEAD held, if the trial has moved it
}

// TrialRecord is Record for the processes of a trial, which run beside the agent's.
func (w *Workspace) TrialRecord() string { return w.aside("trial-run.json") }

// Try calls run, and then puts back every file that has changed meanwhile, except for those that git ignores.
func (w *Workspace) Try(ctx context.Context, run func() error) (Trial, error) {
	return w.try(ctx, false, run)
}

// TryStaged is Try for a hook. While that runs, git shows what it would before one commit of all the work: HEAD is at the
// base, and the work is staged. The hook's edits to staged files stay, as they do when a person commits.
func (w *Workspace) TryStaged(ctx context.Context, run func() error) (Trial, error) {
	return w.try(ctx, true, run)
}

func (w *Workspace) try(ctx context.Context, staged bool, run func() error) (Trial, error) {
	st, err := w.load()
	if err != nil {
		return Trial{}, err
	}
	w.noticeNewerBase(ctx, st)
	failure := w.beginTrial(ctx, st, staged)
	var keep []diffEntry
	if failure == nil {
		failure = run()
		if staged && ctx.Err() == nil {
			tree, _ := w.git().run(ctx, "write-tree") // of an index that the hook has broken, nothing is kept
			keep, _ = w.git().diffTrees(ctx, string(st.Base), tree)
		}
	}
	trial, err := w.endTrial(context.WithoutCancel(ctx), st, pathsOf(keep))
	return trial, cmp.Or(err, failure)
}

// stagingBranch is where HEAD is while a hook runs. The bead's own branch never moves, so no crash can lose its commits.
func (st *state) stagingBranch() string { return headRefs + st.Branch + "-hooks" }

func (w *Workspace) beginTrial(ctx context.Context, st *state, staged bool) error {
	s, err := w.snapshot(ctx, st, "The work before it was judged")
	if err != nil {
		return err
	}
	defer s.close()
	note := trialNote{Before: s.commit}
	if !staged {
		return writeJSON(w.aside(trialFile), note)
	}
	index := filepath.Join(w.gitDir(), "index")
	note.Head = readText(w.gitDir(), "HEAD")
	if copyIndex(index, w.aside(trialIndex)) != nil { // the agent has deleted it
		if err := copyIndex(s.index, w.aside(trialIndex)); err != nil {
			return err
		}
	}
	if err := writeJSON(w.aside(trialFile), note); err != nil {
		return err
	}
	return errors.Join(
		replaceFile(filepath.Join(w.gitDir(), st.stagingBranch()), string(st.Base)+"\n"),
		replaceFile(filepath.Join(w.gitDir(), "HEAD"), "ref: "+st.stagingBranch()+"\n"),
		os.Rename(s.index, index),
	)
}

// endTrial undoes the last trial, if that is still to be done.
func (w *Workspace) endTrial(ctx context.Context, st *state, keep []string) (trial Trial, err error) {
	note := readJSON[trialNote](w.aside(trialFile))
	if note.Before == "" {
		return trial, nil
	}
	if err := proc.Sweep(w.TrialRecord()); err != nil {
		return trial, err
	}
	if note.Head != "" {
		if err := w.unstage(ctx, st, note.Head); err != nil {
			return trial, err
		}
	}
	s, err := w.snapshot(ctx, st, "What changed while the work was judged")
	if err != nil {
		return trial, err
	}
	defer s.close()
	changes, err := w.git().diffTrees(ctx, string(note.Before), string(s.commit))
	if err != nil {
		return trial, err
	}
	g := w.git().withEnv("GIT_INDEX_FILE="+s.index, "GIT_LITERAL_PATHSPECS=1")
	trial.PutBack = slices.DeleteFunc(pathsOf(changes), func(path string) bool { return slices.Contains(keep, path) })
	if len(trial.PutBack) > 0 {
		trial.Aside = s.commit
		if err := w.rescue(ctx, s.commit); err != nil {
			return trial, err
		}
		restore := []string{"restore", "--source=" + string(note.Before), "--staged", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul"}
		if err := g.withInput(strings.Join(trial.PutBack, "\x00")).do(ctx, restore...); err != nil {
			return trial, err
		}
	}
	trial.Tree, err = g.run(ctx, "write-tree")
	return trial, errors.Join(err, os.Remove(w.aside(trialFile)))
}

// unstage gives the agent its HEAD and its index back.
func (w *Workspace) unstage(ctx context.Context, st *state, head string) error {
	if err := replaceFile(filepath.Join(w.gitDir(), "HEAD"), head+"\n"); err != nil {
		return err
	}
	if exists(w.aside(trialIndex)) {
		if err := os.Rename(w.aside(trialIndex), filepath.Join(w.gitDir(), "index")); err != nil {
			return err
		}
	}
	return w.git().do(ctx, "update-ref", "-d", st.stagingBranch())
}

// propose describes landing, which is a snapshot's commit unless the agent has strayed from its branch.
func (w *Workspace) propose(ctx context.Context, st *state, s *snapshot, landing Commit) (p Proposal, err error) {
	p = Proposal{Base: st.Base, Commit: landing}
	if landing == s.commit {
		p.Tree = s.tree
	}
	return p, w.send(ctx, landing)
}

// Amended returns the work that the next Save would land in place of what Check has accepted. It returns the zero Proposal
// if Save would land nothing of the work tree as it is now.
func (w *Workspace) Amended(ctx context.Context, message string) (Proposal, error) {
	st, err := w.load()
	if err != nil {
		return Proposal{}, err
	}
	w.noticeNewerBase(ctx, st)
	s, err := w.snapshot(ctx, st, message)
	if err != nil {
		return Proposal{}, err
	}
	defer s.close()
	if len(s.changes) == 0 || len(s.markers) > 0 || w.strayed(ctx, st, s) {
		return Proposal{}, nil
	}
	if goBackTo, unfit, err := w.keepToCompleted(ctx, st, s); goBackTo != "" || unfit != nil || err != nil {
		return Proposal{}, err
	}
	return w.propose(ctx, st, s, s.commit)
}
