package takeover

import (
	"context"
	"fmt"
	"strings"
	"time"

	"railyard/internal/git/repo"
	"railyard/internal/sys/proc"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard/ops"
	"railyard/internal/yard/regenerate"
	"railyard/internal/yard/suite"
)

// prepare gives the person the workspace that the bead's next run would have had.
func (t *takeover) prepare(ctx context.Context) error {
	base, err := t.yard.CurrentBase(ctx)
	if err != nil {
		return err
	}
	prepared, err := t.checkOut(ctx, base)
	if err != nil {
		return err
	}
	t.say("%s is yours, in %s", t.bead.ID, t.workspace.Path())
	if len(prepared.Conflicts) > 0 {
		t.say("%s has been merged in, and these files conflict: %s", base, strings.Join(prepared.Conflicts, ", "))
	}
	track, err := t.yard.Config().Track(t.bead.Track)
	if err != nil || prepared.Reused || track.Setup == "" {
		return err
	}
	place := suite.Place{Path: t.workspace.Path(), Record: t.workspace.Record(), Output: t.out}
	// Mending setup may be why the person is here.
	if err := t.workspace.RunSetup(ctx, func() error { return suite.RunnerOf(t.yard).Setup(ctx, place, track) }); err != nil {
		t.say("Setup failed: %v", err)
	}
	return nil
}

func (t *takeover) checkOut(ctx context.Context, base string) (repo.Prepared, error) {
	defer t.workspace.Lock(ctx)()
	if err := proc.Sweep(t.workspace.Record()); err != nil {
		return repo.Prepared{}, err
	}
	if t.session != nil {
		t.bead.Session = t.session.SessionID
	}
	at, err := t.yard.YieldWorkspace(ctx, t.bead)
	if err != nil {
		return repo.Prepared{}, err
	}
	if t.yard.State.Elsewhere(at.Session) {
		t.session = nil
	}
	t.workspace.Settle = regenerate.For(t.yard)
	return t.workspace.Prepare(ctx, ops.WorkOf(t.bead, base))
}

// savePatience bounds a save, which goes on even if the terminal has hung up.
const savePatience = 5 * time.Minute

// save commits what is in the workspace and pushes it, so that any machine can go on. It reports whether the person
// still holds the bead. If not, as after `ry complete` in the shell, the workspace may be an engine's and is left alone.
func (t *takeover) save(ctx context.Context) (held bool, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), savePatience)
	defer cancel()
	defer t.workspace.Lock(ctx)()
	b, err := t.yard.Store.Bead(ctx, t.bead.ID)
	if err != nil || !heldByHand(b) {
		return false, err
	}
	title := safetext.Line(b.Title)
	saved, err := t.workspace.Save(ctx, title)
	switch {
	case err != nil:
		return true, fmt.Errorf("the files stay as you left them: %w", err)
	case len(saved.Markers) > 0:
		t.say("%v", &repo.MarkersError{Paths: saved.Markers})
	case saved.Changed:
		if _, err := t.workspace.Deliver(ctx, saved, title, func(context.Context) error { return nil }); err != nil {
			t.say("The work is saved on this machine, but not pushed: %s", t.yard.Secrets.Mask(err.Error()))
		} else {
			t.say("The work is saved on %s.", b.Branch)
		}
	}
	return true, nil
}
