package repo

import (
	"cmp"
	"context"
)

// Withheld means that work was not pushed, because it seems to hold a secret. The mirror keeps it.
type Withheld struct{ Why string }

func (e *Withheld) Error() string {
	return "the work is not pushed, because it may hold a secret: " + e.Why
}

// screen asks whether c may leave this machine.
func (w *Workspace) screen(ctx context.Context, c Commit) error {
	if w.repo.opts.Screen == nil {
		return nil
	}
	st, err := w.load()
	if err != nil {
		return err
	}
	return w.repo.opts.Screen(ctx, st.Base, c)
}

// deliverWithoutHistory makes withheld work a single commit. That can be pushed if the agent has removed the secret again.
// If it is still withheld, it at least holds nothing but what a person is shown before it lands.
func (w *Workspace) deliverWithoutHistory(ctx context.Context, saved Saved, message string, owns Owns) (Commit, error) {
	st, err := w.load()
	if err != nil {
		return saved.Commit, err
	}
	single, err := w.singleCommit(ctx, saved.Commit, saved.Base, message)
	if err != nil {
		return saved.Commit, err
	}
	failure := w.publish(ctx, PushTarget(st.Branch, st.Proposed), single, owns)
	if err := w.replaceHistory(ctx, saved.Commit, single); err != nil || failure == nil {
		return single, err
	}
	return single, cmp.Or(w.repo.setRef(ctx, savedRefs+st.Branch, single), failure)
}
