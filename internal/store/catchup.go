package store

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"railyard/internal/bead"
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
		return cmp.Or(t.replayUnknown(landings), t.freeHeld())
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
		for _, r := range overtaken {
			err = cmp.Or(err, t.move(r, bead.Cancelled, l.Bead+" has landed in its place"))
		}
		if err := cmp.Or(err, t.reopenReverted(l.Reverts, l.Bead)); err != nil {
			return err
		}
		// The job marks it as known, for the next restore.
		return t.db.Create(&ReindexJob{Bead: l.Bead, Commit: l.Commit, Status: Pending, CreatedAt: t.now}).Error
	case err != nil || b.Status.Finished():
		return err
	}
	return t.land([]*Bead{b}, []string{l.Commit})
}

func (t *tx) freeHeld() error {
	taken, err := t.find(t.db.Where("status IN ?", []bead.Status{bead.Claimed, bead.InProgress}))
	for _, b := range taken {
		if b.Token != "" {
			b.Flow.Forgiven++
			err = cmp.Or(err, t.giveBack(b, "the yard was restored from a backup"))
		}
	}
	return err
}
