package repo

import (
	"context"
	"slices"
)

// BeginReading makes whatever happens in the workspace from now on no part of
// the bead's work. The next Save or Prepare sets it aside, even after a crash.
// A conflict that Prepare left waits for the next run that may write.
func (w *Workspace) BeginReading(ctx context.Context) error {
	st, err := w.load()
	if err != nil {
		return err
	}
	st.Reading = w.tip(st.Branch)
	if len(st.Conflicts) > 0 {
		if _, err := w.setAside(ctx, st); err != nil {
			return err
		}
		st.Reading = w.tip(st.Branch)
	}
	return w.store(st)
}

// setAside saves to a rescue ref everything that differs from the commit that the read-only phase was given, and goes
// back to that commit. It returns the ref, or "" if nothing differed.
func (w *Workspace) setAside(ctx context.Context, st *state) (ref string, err error) {
	s, err := w.snapshot(ctx, st, "Set aside what a read-only phase changed")
	if err != nil {
		return "", err
	}
	defer s.close()
	if s.commit != st.Reading || !onBranch(w.gitDir(), st.Branch) || w.tip(st.Branch) != st.Reading {
		ref = rescueRef(w.id, s.commit)
		if err := w.resetTo(ctx, st, s, st.Reading); err != nil {
			return "", err
		}
	}
	st.Reading, st.Conflicts = "", nil
	return ref, w.store(st)
}

// Unsaved says what would be lost to view if the workspace were removed: "" if
// all of its work is committed, and pushed or landed.
func (w *Workspace) Unsaved(ctx context.Context) (string, error) {
	st, err := w.load()
	if err != nil {
		return "", err
	}
	dirty, err := w.git().withEnv("GIT_OPTIONAL_LOCKS=0").list(ctx, "status", "-z", "--porcelain")
	if err != nil || len(dirty) > 0 {
		return "it has uncommitted work", err
	}
	safe := slices.DeleteFunc([]Commit{st.Base, st.Pushed}, func(c Commit) bool { return c == "" })
	args := []string{"rev-list", "-1", "--no-merges", "--branches", "HEAD", "--glob=refs/stas[h]", "--not"}
	for _, c := range safe {
		args = append(args, string(c))
	}
	if unpushed, err := w.git().run(ctx, args...); err != nil || unpushed != "" {
		return "it has unpushed work", err
	}
	return "", nil
}
