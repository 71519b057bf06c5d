package store

import (
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"

	"railyard/internal/bead"
)

// Heartbeat is the last sign of life of an engine, a yardmaster or a planner, by the database's clock.
type Heartbeat struct {
	ID       string
	BeatAt   time.Time
	ActiveAt time.Time
}

// Beat says that this store's actor is alive, and was last active that long ago.
func (s *Store) Beat(ctx context.Context, quiet time.Duration) error {
	_, err := s.pool.ExecContext(ctx, "REPLACE INTO heartbeats VALUES (?, UTC_TIMESTAMP(6), UTC_TIMESTAMP(6) - INTERVAL ? SECOND)",
		s.actor, int64(quiet.Seconds()))
	return explain(err)
}

func heartbeats(db *gorm.DB) (map[string]Heartbeat, error) {
	var rows []Heartbeat
	err := db.Find(&rows).Error
	beats := make(map[string]Heartbeat, len(rows))
	for _, row := range rows {
		beats[row.ID] = row
	}
	return beats, err
}

// LastBeat reads when someone last gave a sign of life; the zero time if never.
func (s *Store) LastBeat(ctx context.Context, id string) (time.Time, error) {
	beat, err := read(ctx, s, func(db *gorm.DB, beat *Heartbeat) error { return db.Where("id = ?", id).Find(beat).Error })
	return beat.BeatAt, err
}

// Lead makes a process the yardmaster in place of the one named (none, if
// empty), and returns a store whose writes are refused once it is deposed.
func (s *Store) Lead(ctx context.Context, replacing string, p Process) (*Store, error) {
	id := NewID("ym")
	err := s.As(Yardmaster).do(ctx, func(t *tx) error {
		if t.yard.MasterID != replacing {
			return fmt.Errorf("%w: pid %d on %s", ErrDeposed, t.yard.Master.PID, t.yard.Master.Host)
		}
		t.yard.MasterID, t.yard.Master, t.yard.MasterStop = id, p, false
		t.change.Keeper = true
		t.log(YardChanged, "", "yardmaster started: pid %d on %s", p.PID, p.Host)
		if err := t.loseRuns(t.db.Where("phase = ?", bead.Supervise), "its yardmaster ended"); err != nil {
			return err
		}
		return t.db.Create(&Heartbeat{id, t.now, t.now}).Error
	})
	leader := s.fenced(Yardmaster, func(t *tx) error {
		if t.yard.MasterID != id {
			return ErrDeposed
		}
		return nil
	})
	leader.lease = id
	return leader, err
}

// Lease is the id under which a store from Lead holds the yard.
func (s *Store) Lease() string { return s.lease }

// Resign frees the yardmaster's lease.
func (s *Store) Resign(ctx context.Context) error {
	return s.do(ctx, func(t *tx) error {
		t.yard.MasterID, t.yard.Master, t.change.Keeper = "", Process{}, true
		t.log(YardChanged, "", "yardmaster stopped")
		return nil
	})
}
