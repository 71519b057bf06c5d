package store

import (
	"context"
	"maps"
	"slices"

	"railyard/internal/rules/bead"

	"gorm.io/gorm"
)

// Fingerprint stays the same for as long as nothing is changed or logged. It costs one short query.
type Fingerprint struct {
	Seq  int64 // the number of the last event
	Rev  int64
	Logs string // a digest of all logs
}

// Fingerprint reads the yard's fingerprint.
func (s *Store) Fingerprint(ctx context.Context) (Fingerprint, error) {
	return read(ctx, s, func(db *gorm.DB, p *Fingerprint) error {
		return db.Raw("SELECT seq, rev, dolt_hashof_table('agent_logs') AS logs FROM yard").Scan(p).Error
	})
}

// EventsAfter lists up to limit events that follow the given one, oldest first.
func (s *Store) EventsAfter(ctx context.Context, seq int64, limit int) ([]Event, error) {
	return read(ctx, s, func(db *gorm.DB, events *[]Event) error {
		return db.Where("seq > ?", seq).Order("seq").Limit(limit).Find(events).Error
	})
}

// RunsPast takes a log line number for each of some runs, and lists the runs that have logged a later line.
func (s *Store) RunsPast(ctx context.Context, lines map[string]int64) ([]string, error) {
	return read(ctx, s, func(db *gorm.DB, runs *[]string) error {
		for chunk := range slices.Chunk(slices.Collect(maps.Keys(lines)), batchIDs) {
			query := db.Model(&AgentLog{})
			for _, run := range chunk {
				query = query.Or("run = ? AND line > ?", run, lines[run])
			}
			var found []string
			if err := query.Distinct().Pluck("run", &found).Error; err != nil {
				return err
			}
			*runs = append(*runs, found...)
		}
		return nil
	})
}

// RunningRuns lists the ids of the runs that have not ended.
func (s *Store) RunningRuns(ctx context.Context) ([]string, error) {
	return read(ctx, s, func(db *gorm.DB, runs *[]string) error {
		return db.Model(&Run{}).Where("status = ?", bead.RunRunning).Pluck("id", runs).Error
	})
}
