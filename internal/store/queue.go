package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"railyard/internal/bead"
)

// ErrQueueChanged means that a bead left the merge queue while it was being tested.
var ErrQueueChanged = errors.New("a bead left the merge queue")

// JobStatus is the state of a reindex job.
type JobStatus string

// Pending is the status of a job that nothing has taken yet.
const Pending JobStatus = "pending"

// ReindexJob tells a code indexer that a track changed on the base branch.
type ReindexJob struct {
	Bead      string `gorm:"primaryKey"`
	Commit    string `gorm:"primaryKey"`
	Track     string
	Status    JobStatus
	CreatedAt time.Time
}

// Queue lists the beads that wait to be merged, first come first.
func (s *Store) Queue(ctx context.Context) ([]*Bead, error) {
	return read(ctx, s, func(db *gorm.DB, queue *[]*Bead) error {
		return db.Where("status = ?", bead.Merging).Order("queue_seq").Find(queue).Error
	})
}

// queued applies a change to beads that must still be in the queue as they were seen.
func (s *Store) queued(ctx context.Context, seen []*Bead, change func(t *tx, i int, b *Bead) error) error {
	return s.do(ctx, func(t *tx) error {
		beads, err := t.stillQueued(seen)
		for i := 0; i < len(beads) && err == nil; i++ {
			err = change(t, i, beads[i])
		}
		return err
	})
}

func (g *graph) stillQueued(seen []*Bead) ([]*Bead, error) {
	beads, err := g.all(idsOf(seen))
	if err != nil {
		return nil, err
	}
	for i, b := range beads {
		if b.Status != bead.Merging || b.QueueSeq != seen[i].QueueSeq {
			return nil, ErrQueueChanged
		}
	}
	return beads, nil
}

// Nominate stores each bead's merge commit before it is pushed, so that a
// successor can tell whether it landed. Until Landed or Withdraw, the beads cannot be taken away.
func (s *Store) Nominate(ctx context.Context, beads []*Bead, commits []string) error {
	return s.queued(ctx, beads, func(t *tx, i int, b *Bead) error {
		if b.Candidate = commits[i]; i == len(beads)-1 {
			t.log(BeadLanding, b.ID, "pushing %s", b.Candidate)
		}
		return nil
	})
}

// Withdraw says that the beads' candidates did not reach the base branch.
func (s *Store) Withdraw(ctx context.Context, beads []*Bead) error {
	return s.queued(ctx, beads, func(t *tx, _ int, b *Bead) error {
		b.Candidate = ""
		t.log(BeadLanding, b.ID, "not pushed")
		return nil
	})
}

// Landed makes beads done with the commits that landed them.
func (s *Store) Landed(ctx context.Context, beads []*Bead, commits []string) error {
	return s.do(ctx, func(t *tx) error {
		beads, err := t.stillQueued(beads)
		if err != nil {
			return err
		}
		return t.land(beads, commits)
	})
}

// land records landings, however they came about.
func (t *tx) land(beads []*Bead, commits []string) error {
	jobs := make([]ReindexJob, len(beads))
	for i, b := range beads {
		b.MergeCommit, b.Completed = commits[i], false
		jobs[i] = ReindexJob{b.ID, b.MergeCommit, b.Track, Pending, t.now}
		if err := cmp.Or(t.move(b, bead.Done, ""), t.reopenReverted(b.Flow.Undoes, b.ID)); err != nil {
			return err
		}
	}
	return t.db.Clauses(clause.Insert{Modifier: "IGNORE"}).CreateInBatches(jobs, batchRows).Error
}

// Bounce sends a bead back from the queue, at the cost of one attempt.
func (s *Store) Bounce(ctx context.Context, seen *Bead, p bead.Policy, why, evidence string) error {
	return s.queued(ctx, []*Bead{seen}, func(t *tx, _ int, b *Bead) error {
		t.enter(b, bead.Implement)
		return t.charge(b, p, why, evidence)
	})
}

// Delay says why beads stay in the queue. held means that only a person can move them.
func (s *Store) Delay(ctx context.Context, beads []*Bead, why string, held bool) error {
	why = clip(why, 8<<10)
	return s.queued(ctx, beads, func(t *tx, _ int, b *Bead) error {
		if b.Reason != why || b.Held != held {
			b.Reason, b.Held = why, held
			t.log(BeadLanding, b.ID, "waits: %s", why)
		}
		return nil
	})
}

// FoundLanded makes a bead done whose commit a person has put on the base. onto is set if that took several commits.
func (s *Store) FoundLanded(ctx context.Context, seen *Bead, onto, commit string) error {
	return s.queued(ctx, []*Bead{seen}, func(t *tx, _ int, b *Bead) error {
		b.Flow.Onto = onto
		return t.land([]*Bead{b}, []string{commit})
	})
}

// Owe records that a tree with these beads has failed a track's tests, which each must now pass before it lands.
func (s *Store) Owe(ctx context.Context, beads []*Bead, track string) error {
	return s.queued(ctx, beads, func(t *tx, _ int, b *Bead) error {
		if !slices.Contains(b.Flow.Owes, track) {
			b.Flow.Owes = append(slices.Clone(b.Flow.Owes), track)
			t.log(BeadLanding, b.ID, "must also pass the tests of track %s, which failed in its train", track)
		}
		return nil
	})
}

// CarryOver replaces a queued bead's commit with one that has the same changes on a rewritten base. An approval goes along.
func (s *Store) CarryOver(ctx context.Context, seen *Bead, work Work) error {
	return s.queued(ctx, []*Bead{seen}, func(t *tx, _ int, b *Bead) error {
		if b.Approved == b.Commit {
			b.Approved = work.Commit
		}
		t.log(BeadLanding, b.ID, "the base was rewritten, so the changes of %s were carried over to %s", b.Commit, work.Commit)
		work.recordOn(b)
		return nil
	})
}

// StillQueued returns ErrQueueChanged if one of the beads has left the merge queue since it was seen there.
func (s *Store) StillQueued(ctx context.Context, seen []*Bead) error {
	_, err := read(ctx, s, func(db *gorm.DB, _ *struct{}) error {
		_, err := newGraph(db).stillQueued(seen)
		return err
	})
	return err
}
