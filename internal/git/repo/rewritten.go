package repo

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A person may force a commit off the base, for instance because it holds a secret. Work that was
// built on that commit still has it in its history, and an ordinary merge would bring it back.

// RemovedBase returns the commit of a former base that work was built on, if the base no longer has it. Otherwise it
// returns "". The commits must be in the mirror, except for builtOn, which may be unknown.
func (r *Repo) RemovedBase(ctx context.Context, work, builtOn, base Commit) (Commit, error) {
	g, err := r.mirror(ctx)
	if err != nil {
		return "", err
	}
	return g.removedBase(ctx, work, builtOn, base)
}

func (g git) removedBase(ctx context.Context, work, builtOn, base Commit) (Commit, error) {
	if builtOn == "" {
		return "", nil
	}
	switch kept, err := g.contains(ctx, base, builtOn); {
	case kept:
		return "", nil
	case err != nil && ctx.Err() == nil && exited(g.do(ctx, "cat-file", "-e", string(builtOn)), 1):
		return "", nil // it came with neither the base nor the work, so the work does not have it
	case err != nil:
		return "", err
	}
	fork, err := g.mergeBase(ctx, work, builtOn)
	if err != nil || fork == "" {
		return "", err
	}
	if kept, err := g.contains(ctx, base, fork); !kept || err != nil {
		return fork, err
	}
	// A rebase onto the new base copies the removed commits into the work.
	marks, err := g.run(ctx, "rev-list", "--right-only", "--cherry-mark", string(builtOn+"..."+work), "^"+string(base), "--")
	if err != nil || !strings.Contains(marks, "=") {
		return "", err
	}
	return builtOn, nil
}

// mergeBase merges the current base into the clean work tree. If the work was built on commits that the
// base has lost, only the work's own changes are carried over, and its former history goes to a rescue ref.
func (w *Workspace) mergeBase(ctx context.Context, st *state) error {
	work, message := w.tip(st.Branch), "Merge "+st.BaseBranch
	removed, err := w.git().removedBase(ctx, work, st.BuiltOn, st.Base)
	if err != nil {
		return err
	}
	if removed == "" {
		if err := w.merge(ctx, st, st.Base, baseLabel, message); err != nil {
			return err
		}
		st.BuiltOn = st.Base
		return nil
	}
	if err := w.rescue(ctx, work); err != nil {
		return err
	}
	grafted, err := w.singleCommit(ctx, work, removed, message)
	if err != nil {
		return err
	}
	if err := w.own().do(ctx, "reset", "-q", "--soft", string(grafted)); err != nil {
		return err
	}
	// This commit leads from the removed base to the files of the present one, so merging it takes the difference out.
	bridge, err := w.singleCommit(ctx, st.Base, removed, message)
	if err != nil {
		return err
	}
	if err := w.dropWithdrawn(ctx, grafted, bridge); err != nil {
		return err
	}
	if err := w.merge(ctx, st, bridge, baseLabel, message); err != nil {
		return err
	}
	tip := st.Base
	if len(st.Conflicts) == 0 {
		tip, err = w.singleCommit(ctx, w.tip(st.Branch), st.Base, "Carry the work over to the rewritten "+st.BaseBranch)
		if err != nil {
			return err
		}
	}
	// The files stay as the merge left them, with any conflicts, and only their history changes.
	if err := os.RemoveAll(filepath.Join(w.gitDir(), "MERGE_HEAD")); err != nil {
		return err
	}
	if err := w.git().do(context.WithoutCancel(ctx), "update-ref", "-m", "railyard: carry over", headRefs+st.Branch, string(tip)); err != nil {
		return err
	}
	st.BuiltOn = st.Base
	// The agent's earlier commits would now all look like work that was left behind. Rescue refs have them.
	for _, log := range []string{"HEAD", headRefs + st.Branch} {
		err = errors.Join(err, os.RemoveAll(filepath.Join(w.gitDir(), "logs", log)))
	}
	return err
}

// noticeNewerBase allows for an agent that has fetched the base and merged it itself. What it got that way is not its work.
func (w *Workspace) noticeNewerBase(ctx context.Context, st *state) {
	fetched := readRef(w.gitDir(), "refs/remotes/origin/"+st.BaseBranch)
	if fetched == st.Base || !isHash(string(fetched)) {
		return
	}
	// A push of the agent's own moves that ref too.
	if slices.Contains(w.reflogs().madeHere(), fetched) {
		return
	}
	merged, _ := w.git().mergeBase(ctx, fetched, "HEAD") // in doubt, the base stays as it was
	if older, err := w.git().contains(ctx, st.Base, merged); err != nil || older {
		return
	}
	st.BuiltOn, st.Base = cmp.Or(st.BuiltOn, st.Base), merged
	// If the base was rewritten, the yard must still know which of its former commits the work has.
	if grown, _ := w.git().contains(ctx, merged, st.BuiltOn); grown {
		st.BuiltOn = merged
	}
}
