package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// replace makes an insert safe to repeat after a lost reply.
var replace = clause.OnConflict{UpdateAll: true}

// LogKind is the kind of a log line: an agent event's, or one of these.
type LogKind string

// The kinds of line that no agent wrote.
const (
	LogPrompt LogKind = "prompt"
	LogOutput LogKind = "output"
	LogNotice LogKind = "notice"
)

// AgentLog is one line of a run's output, numbered from 1 by its writer.
type AgentLog struct {
	Run  string    `json:"run" gorm:"primaryKey"`
	Line int64     `json:"line" gorm:"primaryKey;autoIncrement:false"`
	At   time.Time `json:"at"`
	Kind LogKind   `json:"kind"`
	Text string    `json:"text"`
	Raw  string    `json:"raw"` // empty where it equals Text
}

// AppendLogs stores lines. Storing one again is harmless.
func (s *Store) AppendLogs(ctx context.Context, lines []AgentLog) error {
	// Dolt would cut a line short at its first invalid byte.
	lines = slices.Clone(lines)
	for i, l := range lines {
		lines[i].Text, lines[i].Raw = strings.ToValidUTF8(l.Text, "\uFFFD"), strings.ToValidUTF8(l.Raw, "\uFFFD")
	}
	db := s.db.WithContext(ctx).Clauses(clause.Insert{Modifier: "IGNORE"})
	return explain(insertSized(db, lines, func(l AgentLog) int { return len(l.Text) + len(l.Raw) }))
}

// Logs lists up to limit lines of a run that follow the given one.
func (s *Store) Logs(ctx context.Context, run string, after int64, limit int) ([]AgentLog, error) {
	return read(ctx, s, func(db *gorm.DB, lines *[]AgentLog) error {
		return db.Where("run = ? AND line > ?", run, after).Order("run, line").Limit(limit).Find(lines).Error
	})
}

// LogTail lists the last lines of a run, in order.
func (s *Store) LogTail(ctx context.Context, run string, lines int) ([]AgentLog, error) {
	last, err := read(ctx, s, func(db *gorm.DB, last *int64) error {
		return db.Raw("SELECT COALESCE(MAX(line), 0) FROM agent_logs WHERE run = ?", run).Scan(last).Error
	})
	if err != nil {
		return nil, err
	}
	return s.Logs(ctx, run, last-int64(lines), lines)
}

// Expire deletes logs, test runs and heartbeats older than the retention period.
func (s *Store) Expire(ctx context.Context, retention time.Duration) error {
	y, err := s.Yard(ctx)
	if err != nil {
		return err
	}
	cutoff := y.Now.Add(-retention)
	return s.patiently(ctx, func(db *gorm.DB) error {
		if err := db.Where("at < ?", cutoff).Delete(&AgentLog{}).Error; err != nil {
			return err
		}
		if err := db.Where("started_at < ?", cutoff).Delete(&TestRun{}).Error; err != nil {
			return err
		}
		return db.Where("beat_at < ?", y.Now.Add(-24*time.Hour)).Delete(&Heartbeat{}).Error
	})
}

// Prompt reads what a run's agent was told; "" once its log has expired.
func (s *Store) Prompt(ctx context.Context, run string) (string, error) {
	line, err := read(ctx, s, func(db *gorm.DB, line *AgentLog) error {
		return db.Where("run = ? AND kind = ?", run, LogPrompt).Order("run, line").Limit(1).Find(line).Error
	})
	return line.Text, err
}
