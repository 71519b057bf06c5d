package repo

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Checkpoint pushes the work tree as it is now to the bead's branch, for another
// machine to carry on from. The workspace's refs, index and files stay as they are,
// so an agent may be running. The next checkpoint or Push takes its place. Its message asks the host not to build it.
//
// It does nothing in a read-only phase, off the branch, or while conflict markers remain.
func (w *Workspace) Checkpoint(ctx context.Context, message string, owns Owns) error {
	st, err := w.load()
	if err != nil || st.Reading != "" || !onBranch(w.gitDir(), st.Branch) {
		return err
	}
	s, err := w.snapshot(ctx, st, message+skipCI)
	if err != nil {
		return fmt.Errorf("read the workspace of %s: %w", w.id, err)
	}
	defer s.close()
	if len(s.markers) > 0 || s.commit == st.Pushed || len(s.changes) == 0 && !w.Checkpointed() {
		return nil
	}
	if s.commit == w.tip(st.Branch) { // all is committed, under the agent's own message
		s.commit, err = w.markCheckpoint(ctx, s.commit, message+skipCI)
		if err != nil || s.commit == st.Pushed {
			return err
		}
	}
	// The checkpoint is recorded before the push, since a push may succeed without this process hearing of it.
	if err := replaceFile(w.aside(checkpointsFile), readText(w.aside(checkpointsFile))+"\n"+string(s.commit)); err != nil {
		return err
	}
	if err := w.send(ctx, s.commit); err != nil {
		return err
	}
	return w.publish(ctx, PushTarget(st.Branch, st.Proposed), s.commit, owns)
}

// checkpointsFile lists the checkpoints since the last Push. The workspace's own work supersedes them.
const checkpointsFile = "checkpoints"

func (w *Workspace) checkpoints() (commits []Commit) {
	for hash := range strings.FieldsSeq(readText(w.aside(checkpointsFile))) {
		commits = append(commits, Commit(hash))
	}
	return commits
}

// Checkpointed reports whether the branch on the repo may be at a checkpoint, which a Push should replace.
func (w *Workspace) Checkpointed() bool { return len(w.checkpoints()) > 0 }

// knows reports whether the workspace already has everything on the repo's branch, given that the branch is at tip.
func (w *Workspace) knows(st *state, tip Commit) bool {
	return tip == "" || tip == st.Pushed || slices.Contains(w.checkpoints(), tip)
}

// GiveWay handles a bead that has been worked on elsewhere since it left this machine. If that work was pushed, the
// workspace here is out of date: it is saved to rescue refs, and the next Prepare starts from the branch.
func (w *Workspace) GiveWay(ctx context.Context, branch string) error {
	st, err := w.load()
	if err != nil {
		return nil // Prepare makes a new workspace
	}
	tips, err := w.repo.tips(ctx, withReworks(branch)...)
	if err != nil || w.knows(st, latest(tips, branch)) {
		return err
	}
	if unpushed := w.repo.mirrored(savedRefs + branch); unpushed != "" {
		if err := w.repo.setRef(ctx, rescueRef(w.id, unpushed), unpushed); err != nil {
			return err
		}
	}
	if err := w.repo.setRef(ctx, savedRefs+branch, ""); err != nil {
		return err
	}
	return w.discard(ctx)
}
