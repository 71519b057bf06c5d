package store

import (
	"context"
	"time"

	"gorm.io/gorm"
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

// BeatFor says that these processes are alive, and have done nothing since their own last Beat. One write serves them all.
func (s *Store) BeatFor(ctx context.Context, ids []string) error {
	return explain(s.db.WithContext(ctx).Exec("UPDATE heartbeats SET beat_at = UTC_TIMESTAMP(6) WHERE id IN ?", ids).Error)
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
