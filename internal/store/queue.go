package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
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
		err := db.Where("status = ?", bead.Merging).Find(queue).Error
		slices.SortFunc(*queue, bead.ComparePlaces)
		return err
	})
}

// Landable is Queue without the beads that wait for a blocker which is not in the queue.
func (s *Store) Landable(ctx context.Context) ([]*Bead, error) {
	return read(ctx, s, func(db *gorm.DB, queue *[]*Bead) (err error) {
		*queue, err = newGraph(db).landable()
		return err
	})
}

func (g *graph) landable() ([]*Bead, error) {
	queue, err := g.find(g.db.Where("status = ?", bead.Merging))
	if err != nil {
		return nil, err
	}
	if err := g.surround(idsOf(queue)); err != nil {
		return nil, err
	}
	slices.SortFunc(queue, bead.ComparePlaces)
	return g.Landable(queue), nil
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

// RecordCandidates stores each bead's merge commit before it is pushed, so that a
// successor can tell whether it landed. Until Landed or Withdraw, the beads cannot be taken away.
func (s *Store) RecordCandidates(ctx context.Context, beads []*Bead, commits []string) error {
	return s.queued(ctx, beads, func(t *tx, i int, b *Bead) error {
		if i == 0 {
			if err := t.surround(idsOf(beads)); err != nil {
				return err
			}
		}
		before := idsOf(beads[:i])
		if slices.ContainsFunc(t.Blocking(b), func(blocker *Bead) bool { return !slices.Contains(before, blocker.ID) }) {
			return ErrQueueChanged
		}
		if i == len(beads)-1 {
			t.log(BeadLanding, b.ID, "pushing %s", commits[i])
		}
		return t.apply(b, lifecycle.Push{Candidate: commits[i]})
	})
}

// Withdraw says that the beads' candidates did not reach the base branch.
func (s *Store) Withdraw(ctx context.Context, beads []*Bead) error {
	return s.queued(ctx, beads, func(t *tx, _ int, b *Bead) error {
		t.log(BeadLanding, b.ID, "not pushed")
		return t.apply(b, lifecycle.Move{On: lifecycle.PushFailed})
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
		jobs[i] = ReindexJob{b.ID, commits[i], b.Track, Pending, t.now}
		if err := t.apply(b, lifecycle.Land{Commit: commits[i]}); err != nil {
			return err
		}
		if err := t.reopenReverted(b.Flow.Undoes, b.ID); err != nil {
			return err
		}
	}
	return t.db.Clauses(clause.Insert{Modifier: "IGNORE"}).CreateInBatches(jobs, batchRows).Error
}

// SendBack sends a bead back from the queue, at the cost of one attempt.
func (s *Store) SendBack(ctx context.Context, seen *Bead, p bead.Policy, why, evidence string) error {
	return s.Blame(ctx, seen, lifecycle.SendBack{Why: why, Evidence: evidence, Policy: p})
}

// Blame is SendBack with all that is known of a failed merge test.
func (s *Store) Blame(ctx context.Context, seen *Bead, e lifecycle.SendBack) error {
	return s.queued(ctx, []*Bead{seen}, func(t *tx, _ int, b *Bead) error { return t.apply(b, e) })
}

// Delay says why beads stay in the queue. held means that only a person can move them.
func (s *Store) Delay(ctx context.Context, beads []*Bead, why string, held bool) error {
	why = clip(why, 8<<10)
	return s.queued(ctx, beads, func(t *tx, _ int, b *Bead) error {
		if b.Reason == why && b.Held == held {
			return nil
		}
		b.Reason = why
		t.log(BeadLanding, b.ID, "waits: %s", why)
		if held {
			return t.apply(b, lifecycle.Move{On: lifecycle.Delayed})
		}
		return t.apply(b, lifecycle.Move{On: lifecycle.Released})
	})
}

// FoundLanded makes a bead done whose commit a person has put on the base. onto is set if that took several commits.
func (s *Store) FoundLanded(ctx context.Context, seen *Bead, onto, commit string) error {
	return s.queued(ctx, []*Bead{seen}, func(t *tx, _ int, b *Bead) error {
		b.Flow.Onto = onto
		return t.land([]*Bead{b}, []string{commit})
	})
}

// RequireSuite records that a tree containing these beads has failed a track's tests. Each of the beads must now pass those tests
// before it lands.
func (s *Store) RequireSuite(ctx context.Context, beads []*Bead, track string) error {
	return s.queued(ctx, beads, func(t *tx, _ int, b *Bead) error {
		if !slices.Contains(b.Flow.Owes, track) {
			b.Flow.Owes = append(slices.Clone(b.Flow.Owes), track)
			t.log(BeadLanding, b.ID, "must also pass the tests of track %s, which failed in its train", track)
		}
		return nil
	})
}

// CarryOver replaces a queued bead's commit with one that has the same changes on a rewritten base. An approval carries
// over to the new commit.
func (s *Store) CarryOver(ctx context.Context, seen *Bead, work bead.Work) error {
	return s.queued(ctx, []*Bead{seen}, func(t *tx, _ int, b *Bead) error {
		if b.Approved == b.Commit {
			b.Approved = work.Commit
		}
		t.log(BeadLanding, b.ID, "the base was rewritten, so the changes of %s were carried over to %s", b.Commit, work.Commit)
		b.Record(work)
		return nil
	})
}
