package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	"gorm.io/gorm"
)

// Wanted is what an engine has been told to do.
type Wanted string

// The orders that stand on an engine's row.
const (
	WantWork    Wanted = "work"
	WantPause   Wanted = "pause"
	WantDrain   Wanted = "drain"   // finish the run, then exit
	WantStop    Wanted = "stop"    // save the run's work and exit now
	WantRestart Wanted = "restart" // stop, and come back as a new engine
)

// Leaving reports whether an engine with this order will take no more work.
func (w Wanted) Leaving() bool { return w == WantDrain || w == WantStop || w == WantRestart }

// EngineStatus is what an engine is doing.
type EngineStatus string

// The statuses of an engine.
const (
	Idle     EngineStatus = "idle"
	Working  EngineStatus = "working"
	Paused   EngineStatus = "paused"
	Draining EngineStatus = "draining"
	Stalled  EngineStatus = "stalled" // its heartbeat is overdue
	Dead     EngineStatus = "dead"
)

// Engine is one life of an engine process.
type Engine struct {
	ID           string       `json:"id"`
	Track        string       `json:"track"`
	Status       EngineStatus `json:"status" gorm:"-"`
	Bead         string       `json:"bead"`
	Run          string       `json:"run"`
	Process      `gorm:"embedded"`
	StartedAt    time.Time `json:"started_at"`
	LastActivity time.Time `json:"last_activity" gorm:"-"`
	Managed      bool      `json:"managed"` // started, scaled and restarted by the keeper
	Seq          int64     `json:"-"`
	Live         bool      `json:"-"`
	Wanted       Wanted    `json:"-"`
}

// Register adds an engine and returns a store that acts as it.
func (s *Store) Register(ctx context.Context, e Engine) (*Store, error) {
	s = s.As(e.ID)
	return s, s.do(ctx, func(t *tx) error {
		e.Live, e.Wanted, e.StartedAt = true, WantWork, t.now
		if e.Managed && !t.yard.Started {
			e.Wanted = WantStop
		}
		e.Seq = t.log(EngineChanged, "", "%s started on %s", e.ID, e.Track)
		t.change.Keeper = true
		if err := t.db.Create(&Heartbeat{e.ID, t.now, t.now}).Error; err != nil {
			return err
		}
		return t.db.Create(&e).Error
	})
}

// Retire marks an engine as gone, and reopens its bead at no charge.
func (s *Store) Retire(ctx context.Context, id, why string) error {
	return s.do(ctx, func(t *tx) error {
		e, err := byID[Engine](t.db, "engine", id)
		if err != nil || !e.Live {
			return err
		}
		t.log(EngineChanged, "", "%s %s", id, why)
		t.change.Keeper, t.change.Engines = true, []string{id}
		if err := t.abandon(e, why); err != nil {
			return err
		}
		return edit(t, e, func() { e.Live, e.Bead, e.Run = false, "", "" })
	})
}

func (t *tx) abandon(e *Engine, why string) error {
	if err := t.loseRuns(t.db.Where("engine = ?", e.ID), why); err != nil || e.Bead == "" {
		return err
	}
	b, err := t.bead(e.Bead)
	if err != nil || b.Token != e.Run {
		return err
	}
	r, err := byID[Run](t.db, "run", e.Run)
	if err != nil {
		return err
	}
	if r.Launched {
		b.Session = r.SessionID
	}
	return t.orphan(b, fmt.Sprintf("engine %s %s", e.ID, why))
}

// Engines lists live engines, or all, oldest first. One whose heartbeat is older than stale is stalled.
func (s *Store) Engines(ctx context.Context, all bool, stale time.Duration) ([]*Engine, error) {
	return read(ctx, s, func(db *gorm.DB, engines *[]*Engine) error {
		query := db.Order("seq")
		if !all {
			query = query.Where("live = 1")
		}
		if err := query.Find(engines).Error; err != nil || len(*engines) == 0 {
			return err
		}
		y, err := readYard(db)
		if err != nil {
			return err
		}
		beats, err := heartbeats(db)
		for _, e := range *engines {
			beat, ok := beats[e.ID]
			if !ok {
				beat = Heartbeat{BeatAt: e.StartedAt, ActiveAt: e.StartedAt}
			}
			e.LastActivity = beat.ActiveAt
			e.Status = e.status(y.Paused, y.Now.Sub(beat.BeatAt) > stale)
		}
		return err
	})
}

func (e *Engine) status(yardPaused, overdue bool) EngineStatus {
	switch {
	case !e.Live:
		return Dead
	case overdue:
		return Stalled
	case e.Wanted.Leaving():
		return Draining
	case e.Wanted == WantPause || yardPaused:
		return Paused
	case e.Bead != "":
		return Working
	}
	return Idle
}

func liveEngine(db *gorm.DB, typed string) (*Engine, error) {
	prefix := "eng-" + strings.TrimPrefix(strings.ToLower(typed), "eng-")
	id, err := resolve(db, "engines", "engine", typed, prefix, "ry engine list")
	if err != nil {
		return nil, err
	}
	e, err := byID[Engine](db, "engine", id)
	if err == nil && !e.Live {
		return nil, fmt.Errorf("engine %s is dead; `ry engine list` shows the live ones", id)
	}
	return e, err
}
