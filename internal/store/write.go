package store

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"gorm.io/gorm"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
)

// tx is one serial transaction. Beads are changed in memory, and written once
// at the end together with everything that follows from the changes.
type tx struct {
	*graph
	actor     string
	yard      Yard
	now       time.Time
	rev       int64
	events    []Event
	change    Change
	moved     []*bead.Bead               // beads whose neighbours must be looked at
	closing   []*bead.Bead               // containers whose last child has finished
	chained   []*bead.Bead               // beads that may have made a chain of dependents longer
	unchained []*bead.Bead               // beads that may have made one shorter
	stale     map[string]bool            // beads whose readiness must be worked out again
	states    map[string]lifecycle.State // of the beads that the lifecycle has moved
	standing  map[alert.Scope]alert.Alert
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
// a conflict, and fn runs again.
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
			// A lost connection is worth one more try. A silent server is retried only if the outcome of a commit is unknown.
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
	defer s.writeLocks.enter(ctx, s.actor)()
	wrote := new(bool)
	db, pass, err := s.takeServerLock(context.WithValue(ctx, wroteKey{}, wrote))
	if err != nil {
		return result, change, err
	}
	defer pass()
	db = db.Begin()
	if db.Error != nil {
		return result, change, db.Error
	}
	defer db.Rollback()
	y, err := readYard(db)
	if err == nil {
		err = s.checkKnown(y, SchemaVersion())
	}
	if err != nil {
		return result, change, err
	}
	// A commit still in flight is not seen here, but then conflicts with this one.
	for _, d := range *doubts {
		if happened, err := exists(db.Model(&Event{}).Where("seq = ? AND rev = ?", d.first.Seq, d.first.Rev)); happened || err != nil {
			return d.result, d.change, err
		}
	}
	t := &tx{graph: newGraph(db), actor: s.actor, yard: y, now: y.Now, rev: rand.Int64(), stale: map[string]bool{}, states: map[string]lifecycle.State{}}
	if s.fence != nil {
		if err := s.fence(t); err != nil {
			return result, change, err
		}
	}
	result, err = fn(t)
	if err != nil {
		return result, change, err
	}
	if err := t.saveGraph(); err != nil {
		return result, change, err
	}
	if len(t.events) == 0 && !*wrote && t.yard == y {
		return result, t.change, nil // there is nothing to commit
	}
	if err := t.saveEvents(y); err != nil {
		return result, change, err
	}
	err = explain(db.Commit().Error)
	if IsUnavailable(err) {
		*doubts = append(*doubts, doubt[T]{t.events[0], result, t.change})
	}
	return result, t.change, err
}

// ctxCause returns the reason that ctx ended, if that is why a transaction failed.
func ctxCause(ctx context.Context, err error) error {
	if err == nil || errors.Is(err, ctx.Err()) {
		return nil
	}
	return ctx.Err()
}

func (t *tx) saveGraph() error {
	if err := t.propagate(); err != nil {
		return err
	}
	if err := t.rankChains(); err != nil {
		return err
	}
	return t.saveBeads()
}

// saveEvents stores the events and the yard's row. Every commit has an event, since
// that is how others notice it and how a commit whose reply was lost is recognised.
func (t *tx) saveEvents(before Yard) error {
	if len(t.events) == 0 {
		t.log(YardChanged, "", "bookkeeping")
	}
	if err := t.db.CreateInBatches(t.events, batchRows).Error; err != nil {
		return err
	}
	t.yard.Rev = t.rev
	return t.update(&before, &t.yard)
}

// wroteKey names, in a transaction's context, a flag that is set once a statement has changed a row.
type wroteKey struct{}

// watchWrites has every statement set that flag, so that no change is rolled back for lack of an event.
func watchWrites(db *gorm.DB) error {
	note := func(db *gorm.DB) {
		if wrote, ok := db.Statement.Context.Value(wroteKey{}).(*bool); ok && db.RowsAffected > 0 {
			*wrote = true
		}
	}
	const name = "railyard:wrote"
	on := db.Callback()
	return errors.Join(on.Create().Register(name, note), on.Update().Register(name, note), on.Delete().Register(name, note), on.Raw().Register(name, note))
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
