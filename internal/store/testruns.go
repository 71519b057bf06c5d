package store

import (
	"context"
	"time"

	"railyard/internal/rules/alert"

	"gorm.io/gorm"
)

// TestResult is how a run of a test command ended, or that it has not.
type TestResult string

// The results of a test run.
const (
	Testing     TestResult = "running"
	TestPassed  TestResult = "passed"
	TestFailed  TestResult = "failed"
	TestStopped TestResult = "stopped"
)

// TestRun is one run of one track's suite on one tree. Its output is in the logs, under its id.
type TestRun struct {
	ID        string     `json:"id"`
	Tree      string     `json:"tree"`
	Suite     string     `json:"-"` // a digest of folder, setup and command
	Track     string     `json:"track"`
	Beads     []string   `json:"beads" gorm:"serializer:json"`
	Result    TestResult `json:"result"`
	StartedAt time.Time  `json:"started_at"`
	Seconds   float64    `json:"seconds"`
}

// SaveTestRun stores a test run as it starts, and again as it ends.
func (s *Store) SaveTestRun(ctx context.Context, r *TestRun) error {
	r.Beads = orEmpty(r.Beads)
	return explain(s.db.WithContext(ctx).Clauses(replace).Create(r).Error)
}

// TestResults lists how a suite has fared on a tree.
func (s *Store) TestResults(ctx context.Context, tree, suite string) ([]TestResult, error) {
	return read(ctx, s, func(db *gorm.DB, results *[]TestResult) error {
		return db.Model(&TestRun{}).Where("tree = ? AND suite = ?", tree, suite).Pluck("result", results).Error
	})
}

// RecentTestRuns lists the latest test runs, newest first.
func (s *Store) RecentTestRuns(ctx context.Context, limit int) ([]TestRun, error) {
	return read(ctx, s, func(db *gorm.DB, runs *[]TestRun) error {
		return db.Order("started_at DESC").Limit(limit).Find(runs).Error
	})
}

// Flaked records that a suite both failed and passed on one tree.
func (s *Store) Flaked(ctx context.Context, message string) error {
	return s.do(ctx, func(t *tx) error {
		t.log(TestFlaked, "", "%s", message)
		return t.raise(alert.Alert{Scope: alert.FlakeScope, Kind: alert.Flaky, Message: message})
	})
}
