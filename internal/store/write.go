package store

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"gorm.io/gorm"

	"railyard/internal/bead"
)

// tx is one serial transaction. Beads are changed in memory, and written once
// at the end together with everything that follows from the changes.
type tx struct {
	*graph
	actor    string
	yard     Yard
	now      time.Time
	rev      int64
	events   []Event
	change   Change
	moved    []*bead.Bead    // beads whose neighbours must be looked at
	closing  []*bead.Bead    // containers whose last child has finished
	stale    map[string]bool // beads whose readiness must be worked out again
	standing map[Scope]Alert
}

// Change says who has something new to look at.
type Change struct {
	Ready      map[string]int // beads that became claimable, by track
	Engines    []string
	AllEngines bool
	Yardmaster bool
	Keeper     bool
}

// doubt is a commit whose reply was lost.
type doubt[T any] struct {
	first  Event
	result T
	change Change
}

// write runs fn as if no other write ran at the same time, and exactly once.
//
// Dolt merges concurrent writes to different cells, so every write also
// replaces the yard row's rev with a random value. That turns a lost race into
// a conflict, and fn runs again. A transaction that logs no event is rolled back.
func write[T any](ctx context.Context, s *Store, fn func(*tx) (T, error)) (T, error) {
	var doubts []doubt[T]
	var giveUp time.Time
	for try := 1; ; try++ {
		began := time.Now()
		result, change, err := attempt(ctx, s, fn, &doubts)
		if err == nil {
			if s.opts.OnChange != nil {
				s.opts.OnChange(change)
			}
			return result, nil
		}
		again := hasCode(err, codeConflict)
		switch {
		case !IsUnavailable(err):
		case giveUp.IsZero():
			// A lost connection is worth one more try. A silent server is not, unless it leaves a doubt.
			giveUp = time.Now().Add(s.opts.Patience)
			again = len(doubts) > 0 || time.Since(began) < s.opts.Patience
		default:
			again = len(doubts) > 0 && time.Now().Before(giveUp)
		}
		if !again {
			if len(doubts) > 0 && IsUnavailable(err) {
				err = fmt.Errorf("%w; the change may have been stored, so look before repeating it", err)
			}
			return result, err
		}
		select {
		case <-ctx.Done():
			return result, ctx.Err()
		case <-time.After(rand.N(bead.Backoff(try, 4*time.Millisecond, 500*time.Millisecond))):
		}
	}
}

// do is write for a transaction without a result.
func (s *Store) do(ctx context.Context, fn func(*tx) error) error {
	_, err := write(ctx, s, func(t *tx) (struct{}, error) { return struct{}{}, fn(t) })
	return err
}

func attempt[T any](ctx context.Context, s *Store, fn func(*tx) (T, error), doubts *[]doubt[T]) (result T, change Change, err error) {
	defer func() { err = explain(errors.Join(err, ctxCause(ctx, err))) }()
	defer s.lanes.enter(ctx, s.actor)()
	db, pass, err := s.takeBaton(ctx)
	if err != nil {
		return result, change, err
	}
	defer pass()
	if db = db.Begin(); db.Error != nil {
		return result, change, db.Error
	}
	defer db.Rollback()
	y, err := readYard(db)
	if err != nil {
		return result, change, err
	}
	// A commit still in flight is not seen here, but then conflicts with this one.
	for _, d := range *doubts {
		if happened, err := exists(db.Model(&Event{}).Where("seq = ? AND rev = ?", d.first.Seq, d.first.Rev)); happened || err != nil {
			return d.result, d.change, err
		}
	}
	t := &tx{graph: newGraph(db), actor: s.actor, yard: y, now: y.Now, rev: rand.Int64(), stale: map[string]bool{}}
	if s.fence != nil {
		if err := s.fence(t); err != nil {
			return result, change, err
		}
	}
	if result, err = fn(t); err != nil || len(t.events) == 0 {
		return result, t.change, err
	}
	if err := t.flush(y); err != nil {
		return result, change, err
	}
	if err = explain(db.Commit().Error); IsUnavailable(err) {
		*doubts = append(*doubts, doubt[T]{t.events[0], result, t.change})
	}
	return result, t.change, err
}

// ctxCause is the end of ctx, if that is what lies behind a failed transaction.
func ctxCause(ctx context.Context, err error) error {
	if err == nil || errors.Is(err, ctx.Err()) {
		return nil
	}
	return ctx.Err()
}

func (t *tx) flush(before Yard) error {
	if err := t.ripple(); err != nil {
		return err
	}
	if err := t.saveBeads(); err != nil {
		return err
	}
	if err := t.db.CreateInBatches(t.events, batchRows).Error; err != nil {
		return err
	}
	t.yard.Rev = t.rev
	return t.update(&before, &t.yard)
}

// log records an event and returns its number. Numbers rise in commit order
// without gaps, which an auto-increment column does not do in Dolt.
func (t *tx) log(kind EventKind, beadID, format string, args ...any) int64 {
	t.yard.Seq++
	t.events = append(t.events, Event{
		Seq: t.yard.Seq, Rev: t.rev, At: t.now, Actor: t.actor, Kind: kind, Bead: beadID,
		Detail: clip(fmt.Sprintf(format, args...), bead.MaxTitle),
	})
	return t.yard.Seq
}

func exists(query *gorm.DB) (bool, error) {
	var found []int
	err := query.Select("1").Limit(1).Scan(&found).Error
	return len(found) > 0, err
}
