package repo

import (
	"cmp"
	"context"
	"errors"
	"os"
)

// Push puts c on the bead's branch on the repo. If that fails, c is still kept
// in the mirror, where a later Prepare or Adopt finds it.
func (w *Workspace) Push(ctx context.Context, c Commit) error { return w.PushAs(ctx, c, always) }

// PushAs is Push for a caller that may have been replaced, and must then not overwrite its successor's work.
func (w *Workspace) PushAs(ctx context.Context, c Commit, owns Owns) error {
	st, err := w.load()
	if err != nil {
		return err
	}
	if err := w.send(ctx, c); err != nil {
		return err
	}
	if err := w.publish(ctx, PushTarget(st.Branch, st.Proposed), c, owns); err != nil {
		return cmp.Or(w.repo.setRef(context.WithoutCancel(ctx), savedRefs+st.Branch, c), err)
	}
	return w.forgetUnpushed(ctx, st.Branch)
}

// publish pushes c, which is in the mirror, and notes that the branch is there.
func (w *Workspace) publish(ctx context.Context, branch string, c Commit, owns Owns) error {
	if err := w.screen(ctx, c); err != nil {
		return err
	}
	if err := w.repo.pushBranch(ctx, branch, c, w.checkpoints(), owns); err != nil {
		return err
	}
	// A replaced engine that was frozen may resume during a push, so the state is read again here.
	st, err := w.load()
	if err != nil {
		return err
	}
	st.Pushed = c
	return w.store(st)
}

// RefusedContent means that the repo takes other commits, but not this work.
type RefusedContent struct{ Words string }

func (e *RefusedContent) Error() string { return e.Words }

// Deliver is PushAs for saved work, and returns the commit that holds the work afterwards.
//
// A host checks every commit of a push, even one whose file a later commit removes. So if the repo refuses the work,
// Deliver offers it again as a single commit. If that is refused too, and the files are the cause, it returns a
// *RefusedContent. Work that holds a secret gives a *Withheld.
func (w *Workspace) Deliver(ctx context.Context, saved Saved, message string, owns Owns) (Commit, error) {
	var err error
	saved.Commit, err = w.present(ctx, saved)
	if err != nil {
		return saved.Commit, err
	}
	refusal := w.PushAs(ctx, saved.Commit, owns)
	if errors.As(refusal, new(*Withheld)) {
		return w.deliverWithoutHistory(ctx, saved, message, owns)
	}
	if !errors.As(refusal, new(*Refusal)) || !saved.Changed {
		return saved.Commit, refusal
	}
	st, err := w.load()
	if err != nil {
		return saved.Commit, err
	}
	single, errSingle := w.singleCommit(ctx, saved.Commit, saved.Base, message)
	empty, errEmpty := w.singleCommit(ctx, saved.Base, saved.Base, message)
	if errors.Join(errSingle, errEmpty) != nil {
		return saved.Commit, refusal
	}
	if w.publish(ctx, PushTarget(st.Branch, st.Proposed), single, owns) == nil {
		return single, w.replaceHistory(ctx, saved.Commit, single)
	}
	// On a new branch, nothing but the commit itself can be the cause of a refusal.
	probe := st.Branch + "-probe"
	if refused := w.repo.tryBranch(ctx, probe, single); errors.As(refused, new(*Refusal)) && w.repo.tryBranch(ctx, probe, empty) == nil {
		return saved.Commit, &RefusedContent{refused.Error()}
	}
	return saved.Commit, refusal
}

// singleCommit writes the files of c as one commit on top of parent, and copies it to the mirror.
func (w *Workspace) singleCommit(ctx context.Context, c, parent Commit, message string) (Commit, error) {
	g, err := w.committer(ctx)
	if err != nil {
		return "", err
	}
	single, err := g.commitTree(ctx, string(c)+"^{tree}", message+"\n", []Commit{parent})
	if err != nil {
		return "", err
	}
	if err := w.send(ctx, single); err != nil {
		return "", err
	}
	single, _ = w.repo.Presentable(ctx, single, parent) // as in present
	return single, nil
}

// replaceHistory moves the branch from old to a pushed commit with the same files.
func (w *Workspace) replaceHistory(ctx context.Context, old, c Commit) error {
	if err := w.rescue(ctx, old); err != nil {
		return err
	}
	st, err := w.load()
	if err != nil {
		return err
	}
	if err := w.own().do(ctx, "reset", "-q", "--soft", string(c)); err != nil {
		return err
	}
	st.Saved = c
	return errors.Join(w.store(st), w.forgetUnpushed(ctx, st.Branch))
}

// forgetUnpushed drops the notes about work that had yet to reach the repo.
func (w *Workspace) forgetUnpushed(ctx context.Context, branch string) error {
	return errors.Join(os.RemoveAll(w.aside(checkpointsFile)), w.repo.setRef(ctx, savedRefs+branch, ""))
}
