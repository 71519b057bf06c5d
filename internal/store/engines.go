package store

import (
	"context"
	"fmt"
	"slices"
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
	return t.giveBack(b, fmt.Sprintf("engine %s %s", e.ID, why))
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

// Tell stores an order for engines, and returns their full ids. Unlike a
// message, it leaves the wanted counts alone, so the keeper may replace them.
func (s *Store) Tell(ctx context.Context, order Wanted, ids ...string) ([]string, error) {
	return write(ctx, s, func(t *tx) ([]string, error) {
		for _, id := range ids {
			e, err := liveEngine(t.db, id)
			if err != nil {
				return nil, err
			}
			if err := t.tell(e, order); err != nil {
				return nil, err
			}
		}
		return orEmpty(slices.Clone(t.change.Engines)), nil
	})
}

func (t *tx) tell(e *Engine, order Wanted) error {
	t.log(EngineChanged, "", "%s told to %s", e.ID, order)
	t.change.Engines = append(t.change.Engines, e.ID)
	// A stop is never softened, and an engine that is leaving is never called back.
	if e.Wanted == WantStop || e.Wanted.Leaving() && !order.Leaving() {
		return nil
	}
	return edit(t, e, func() { e.Wanted = order })
}

// SwitchTrack moves an engine to another track, from its next claim on.
func (s *Store) SwitchTrack(ctx context.Context, id, track string) error {
	return s.do(ctx, func(t *tx) error {
		e, err := liveEngine(t.db, id)
		if err != nil {
			return err
		}
		return t.switchTrack(e, track)
	})
}

func (t *tx) switchTrack(e *Engine, track string) error {
	if e.Wanted.Leaving() {
		return nil
	}
	t.log(EngineChanged, "", "%s moved from %s to %s", e.ID, e.Track, track)
	t.change.Engines = append(t.change.Engines, e.ID)
	if err := t.shiftWanted(e, e.Track, -1); err != nil {
		return err
	}
	if err := t.shiftWanted(e, track, +1); err != nil {
		return err
	}
	return edit(t, e, func() { e.Track = track })
}

// Duty is what an engine must know to carry on.
type Duty struct {
	Engine
	Yard   Yard
	Token  string    // of the bead that it works on; another run's, or none, if it lost the claim
	Unread []Message // to the engine, to all engines, and to its bead
}

// Duty reads the state of this store's engine.
func (s *Store) Duty(ctx context.Context) (Duty, error) {
	return read(ctx, s, func(db *gorm.DB, d *Duty) (err error) {
		// The yard comes first, so that its Seq is never newer than the rest.
		if d.Yard, err = readYard(db); err != nil {
			return err
		}
		e, err := byID[Engine](db, "engine", s.actor)
		if err != nil {
			return err
		}
		if d.Engine = *e; !e.Live {
			return ErrDead
		}
		if e.Bead != "" {
			if err := db.Model(&Bead{}).Where("id = ?", e.Bead).Pluck("token", &d.Token).Error; err != nil {
				return err
			}
		}
		d.Unread, err = unread(db, e.ID, e.Seq, e.Bead)
		return err
	})
}
