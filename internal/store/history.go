package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"railyard/internal/rules/bead"
)

// EventKind is a kind of change.
type EventKind string

// The kinds of event.
const (
	BeadCreated    EventKind = "created"
	BeadEdited     EventKind = "edited"
	BeadMoved      EventKind = "status"
	BeadNoted      EventKind = "progress"
	BeadCompleted  EventKind = "completed"
	BeadLanding    EventKind = "merge"
	PhaseChanged   EventKind = "phase"
	StepChanged    EventKind = "step"
	VerdictGiven   EventKind = "verdict"
	DocumentPut    EventKind = "document"
	Said           EventKind = "conversation"
	DepChanged     EventKind = "dependency"
	RunStarted     EventKind = "run_started"
	RunExtended    EventKind = "run_extended"
	RunEnded       EventKind = "run_ended"
	EngineChanged  EventKind = "engine"
	YardChanged    EventKind = "yard"
	MessageSent    EventKind = "message"
	MessageRead    EventKind = "ack"
	AlertRaised    EventKind = "alert"
	AlertChanged   EventKind = "alert_changed"
	AlertCleared   EventKind = "alert_cleared"
	FileConflicted EventKind = "conflict" // its detail is the file
	TestFlaked     EventKind = "flake"
)

// Event says who changed what, and when.
type Event struct {
	Seq    int64     `json:"seq" gorm:"primaryKey;autoIncrement:false"`
	At     time.Time `json:"at"`
	Actor  string    `json:"actor"`
	Kind   EventKind `json:"kind"`
	Bead   string    `json:"bead"`
	Detail string    `json:"detail"`
	Rev    int64     `json:"-"` // of its transaction
}

// EventFilter selects events. Zero fields select everything.
type EventFilter struct {
	Bead  string
	Kinds []EventKind
	After int64
	Since time.Time
	Last  int // keep only this many of the newest
}

// Events lists events, oldest first.
func (s *Store) Events(ctx context.Context, f EventFilter) ([]Event, error) {
	events, err := read(ctx, s, func(db *gorm.DB, events *[]Event) error {
		query := db.Where(&Event{Bead: f.Bead})
		if f.After > 0 {
			query = query.Where("seq > ?", f.After)
		}
		if f.Kinds != nil {
			query = query.Where("kind IN ?", f.Kinds)
		}
		if !f.Since.IsZero() {
			query = query.Where("at >= ?", f.Since)
		}
		return query.Order("seq DESC").Limit(cmp.Or(f.Last, -1)).Find(events).Error
	})
	slices.Reverse(events)
	return events, err
}

// CommitHistory makes a Dolt commit of everything but logs and heartbeats, if anything changed.
func (s *Store) CommitHistory(ctx context.Context, message string) error {
	defer s.writeLocks.enter(ctx, s.actor)()
	return explain(commitHistory(s.db.WithContext(ctx), message))
}

func commitHistory(db *gorm.DB, message string, flags ...string) error {
	args := append([]string{"-A", "--skip-empty", "--author", "Railyard <railyard@localhost>", "-m", message}, flags...)
	return db.Exec("CALL dolt_commit ?", args).Error
}

// HistoryEvery is the least time between two Dolt commits, landings aside.
const HistoryEvery = time.Minute

// CommitIdleHistory does the yardmaster's history commits while the yard is stopped. It commits changes that have been
// uncommitted for a while, and dates the commit at the last of them.
func (s *Store) CommitIdleHistory(ctx context.Context) error {
	y, err := s.Yard(ctx)
	if err != nil || y.MasterID != "" {
		return err
	}
	changed, err := s.changedAt(ctx, y)
	if err != nil || y.Now.Sub(changed) < HistoryEvery {
		return err
	}
	changed = changed.Truncate(time.Millisecond) // as a commit's date is
	if committed, err := s.LastHistoryCommit(ctx); err != nil || !changed.After(committed) {
		return err
	}
	defer s.writeLocks.enter(ctx, s.actor)()
	return explain(commitHistory(s.db.WithContext(ctx), "Record the changes to a stopped yard", "--date", changed.Format(time.RFC3339Nano)))
}

func (s *Store) changedAt(ctx context.Context, y Yard) (time.Time, error) {
	return read(ctx, s, func(db *gorm.DB, at *time.Time) error {
		return db.Raw("SELECT at FROM events WHERE seq = ?", y.Seq).Scan(at).Error
	})
}

// LastHistoryCommit reads the time of the newest Dolt commit.
func (s *Store) LastHistoryCommit(ctx context.Context) (time.Time, error) {
	return read(ctx, s, func(db *gorm.DB, at *time.Time) error {
		return db.Raw("SELECT date FROM dolt_log LIMIT 1").Scan(at).Error
	})
}

// AsOf opens the database as it was at its last Dolt commit at or before a
// time, or as it is if nothing has changed since. The caller closes it.
func (s *Store) AsOf(ctx context.Context, at time.Time) (*Store, error) {
	y, err := s.Yard(ctx)
	if err != nil {
		return nil, err
	}
	if changed, err := s.changedAt(ctx, y); err == nil && !changed.After(at) {
		return connect(s.opts, s.opts.Database, s.opts.Patience)
	}
	// The first commit is Dolt's own, from before there were tables.
	hashes, err := read(ctx, s, func(db *gorm.DB, hashes *[]string) error {
		return db.Raw("SELECT commit_hash FROM dolt_log WHERE date <= ? LIMIT 2", at).Scan(hashes).Error
	})
	if err != nil || len(hashes) < 2 {
		return nil, orError(err, "the yard's history starts after %s; `ry history` shows what there is", at.Local().Format(time.DateTime))
	}
	return s.AtRevision(ctx, hashes[0])
}

// AtRevision opens the database as it was at a Dolt revision, such as HEAD~2. The caller closes it.
func (s *Store) AtRevision(ctx context.Context, revision string) (*Store, error) {
	hash, err := read(ctx, s, func(db *gorm.DB, hash *string) error {
		return db.Raw("SELECT dolt_hashof(?)", revision).Scan(hash).Error
	})
	if IsUnavailable(err) {
		return nil, err
	}
	if err != nil {
		return nil, bead.Invalidf("%q is neither a time (2006-01-02 15:04), an age (2h) nor a Dolt revision (HEAD~2)", revision)
	}
	return connect(s.opts, s.opts.Database+"/"+hash, s.opts.Patience)
}
