package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/testreport"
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
	Slot      int        `json:"slot"` // which of merge.slots it takes, from 1
	// NarrowedTo lists the tests of a run that hunts for a culprit. Such a run has no Suite, so it never counts as a pass.
	NarrowedTo []testreport.Test `json:"narrowed_to" gorm:"serializer:json"`
	// Failed lists the tests that failed, with their output, if the suite names them.
	Failed []testreport.Failed `json:"failed" gorm:"serializer:json"`
}

// FlakyTest is a test that has both failed and passed on one tree.
type FlakyTest struct {
	ID              string `json:"-"` // a digest of the track and the test
	Track           string `json:"track"`
	testreport.Test `gorm:"embedded"`
	Flakes          int       `json:"flakes"`
	LastAt          time.Time `json:"last_at"`
}

// SaveTestRun stores a test run as it starts, and again as it ends.
func (s *Store) SaveTestRun(ctx context.Context, r *TestRun) error {
	r.Beads, r.NarrowedTo, r.Failed = orEmpty(r.Beads), orEmpty(r.NarrowedTo), orEmpty(r.Failed)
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

// Flaked records that a suite both failed and passed on one tree, with the tests that did, if they are known.
func (s *Store) Flaked(ctx context.Context, message, track string, tests []testreport.Test) error {
	return s.do(ctx, func(t *tx) error {
		t.log(TestFlaked, "", "%s", message)
		again := clause.OnConflict{DoUpdates: clause.Assignments(map[string]any{"flakes": gorm.Expr("flakes + 1"), "last_at": t.now})}
		for _, test := range tests {
			id := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", track, test.Class, test.Name)))
			test = testreport.Test{Class: clip(test.Class, bead.MaxTitle), Name: clip(test.Name, bead.MaxTitle)}
			if err := t.db.Clauses(again).Create(&FlakyTest{id, track, test, 1, t.now}).Error; err != nil {
				return err
			}
		}
		return t.raise(alert.Alert{Scope: alert.FlakeScope, Kind: alert.Flaky, Message: message})
	})
}

// FlakyTests lists the tests that have flaked since a time, the worst first.
func (s *Store) FlakyTests(ctx context.Context, since time.Time) ([]FlakyTest, error) {
	return read(ctx, s, func(db *gorm.DB, tests *[]FlakyTest) error {
		return db.Where("last_at >= ?", since).Order("flakes DESC, last_at DESC").Find(tests).Error
	})
}

// StopTestRuns marks the test runs that an earlier yardmaster left unfinished.
func (s *Store) StopTestRuns(ctx context.Context) error {
	return explain(s.db.WithContext(ctx).Model(&TestRun{}).Where("result = ?", Testing).Update("result", TestStopped).Error)
}

// TestRun reads one test run.
func (s *Store) TestRun(ctx context.Context, id string) (*TestRun, error) {
	return read(ctx, s, func(db *gorm.DB, r **TestRun) (err error) {
		*r, err = byID[TestRun](db, "test run", id)
		return err
	})
}
