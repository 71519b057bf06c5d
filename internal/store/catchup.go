package store

import (
	"context"
	"errors"
	"slices"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
)

// Landing is a commit on the base, with the bead that it landed and those that it reverts.
type Landing struct {
	Commit, Bead string
	Reverts      []string
}

// CatchUp ends the processes and runs that a restored database remembers, and
// replays the landings, given oldest first, that have happened since its backup.
func (s *Store) CatchUp(ctx context.Context, landings []Landing) error {
	return s.do(ctx, func(t *tx) error {
		t.log(YardChanged, "", "restored from a backup")
		t.yard.Started, t.yard.DrainAt, t.yard.MasterID, t.yard.Master = false, nil, "", Process{}
		if err := t.loseRuns(t.db, "it ran at the time of the backup"); err != nil {
			return err
		}
		if err := t.db.Exec("UPDATE engines SET live = false, bead = '', run = '' WHERE live = 1").Error; err != nil {
			return err
		}
		if err := t.replayUnknown(landings); err != nil {
			return err
		}
		return t.freeHeld()
	})
}

func (t *tx) replayUnknown(landings []Landing) error {
	var known []string
	if err := t.db.Model(&ReindexJob{}).Pluck("commit", &known).Error; err != nil {
		return err
	}
	slices.Sort(known)
	for _, l := range landings {
		if _, found := slices.BinarySearch(known, l.Commit); found {
			continue
		}
		// A bead that is younger than the backup, or another yard's, stays unknown.
		if err := t.replay(l); err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	return nil
}

func (t *tx) replay(l Landing) error {
	b, err := t.bead(l.Bead)
	switch {
	case errors.Is(err, ErrNotFound) && len(l.Reverts) > 0:
		overtaken, err := t.revertsOf(l.Reverts)
		if err != nil {
			return err
		}
		if err := t.applyAll(overtaken, lifecycle.Move{On: lifecycle.Overtaken, Reason: l.Bead + " has landed in its place"}); err != nil {
			return err
		}
		if err := t.reopenReverted(l.Reverts, l.Bead); err != nil {
			return err
		}
		// The reindex job also marks the landing as known to the next restore.
		return t.db.Create(&ReindexJob{Bead: l.Bead, Commit: l.Commit, Status: Pending, CreatedAt: t.now}).Error
	case err != nil || b.Status.Finished():
		return err
	}
	return t.land([]*Bead{b}, []string{l.Commit})
}

func (t *tx) freeHeld() error {
	taken, err := t.find(t.db.Where("status IN ?", []bead.Status{bead.Claimed, bead.InProgress}))
	if err != nil {
		return err
	}
	inRun := slices.DeleteFunc(taken, func(b *Bead) bool { return b.Token == "" })
	return t.applyAll(inRun, lifecycle.EngineLost{Why: "the yard was restored from a backup"})
}

// Missing is a done bead whose landing the repository lacks.
type Missing struct {
	Bead string
	// Status says what becomes of it: merging or review if its landing is at hand, and otherwise blocked.
	Status bead.Status
	Why    string
	Onto   string // the base's tip before the landing, if that is at hand
}

// ReopenMissing makes done beads unfinished again, so that nothing is built without their work. They are given oldest first.
func (s *Store) ReopenMissing(ctx context.Context, missing []Missing) error {
	return s.do(ctx, func(t *tx) error {
		for _, m := range missing {
			b, err := t.bead(m.Bead)
			if err != nil {
				return err
			}
			if err := t.apply(b, lifecycle.LandingMissing{To: m.Status, Why: m.Why, Onto: m.Onto}); err != nil {
				return err
			}
		}
		return nil
	})
}
