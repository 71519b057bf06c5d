package store

import (
	"context"
	"slices"
	"strings"

	"railyard/internal/rules/lifecycle"
)

// Order is a subject that an engine obeys.
type Order string

// The orders.
const (
	Abort       Order = "abort"
	Pause       Order = "pause"
	Resume      Order = "resume"
	Drain       Order = "drain"
	SwitchTrack Order = "switch-track"
	Guidance    Order = "guidance"
)

// ForEngine reports whether the engine itself carries out an order. Guidance, by contrast, is passed to the agent.
func (o Order) ForEngine() bool {
	return slices.Contains([]Order{Abort, Pause, Resume, Drain, SwitchTrack}, o)
}

// Order reads a message's subject as an order, in any letter case.
func (m Message) Order() Order { return Order(strings.ToLower(strings.TrimSpace(m.Subject))) }

// Obey carries out a message to this store's engine and acknowledges it, in one step.
func (s *Store) Obey(ctx context.Context, m Message) error {
	return s.do(ctx, func(t *tx) error {
		e, err := liveEngine(t.db, t.actor)
		if err != nil {
			return err
		}
		if err := t.acknowledge(&m, e.ID); err != nil {
			return err
		}
		switch order := m.Order(); {
		case order == Abort:
			return t.abort(e, m)
		case e.Wanted.Leaving():
			return nil
		case order == Pause:
			return t.tell(e, WantPause)
		case order == Resume:
			return t.tell(e, WantWork)
		case order == SwitchTrack:
			return t.switchTrack(e, m.Body)
		case order == Drain:
			if err := t.shiftWanted(e, e.Track, -1); err != nil {
				return err
			}
			return t.tell(e, WantDrain)
		}
		return nil
	})
}

// abort blocks the engine's bead. The engine then finds its claim gone, stops the agent and saves.
func (t *tx) abort(e *Engine, m Message) error {
	if e.Bead == "" || m.Bead != "" && m.Bead != e.Bead {
		return nil
	}
	b, err := t.bead(e.Bead)
	if err != nil || b.Token != e.Run {
		return err
	}
	return t.apply(b, lifecycle.Move{On: lifecycle.BlockedByHand, Reason: "aborted by " + m.From + after(": ", m.Body)})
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
	// A stop is never replaced by a milder order, and an engine that is leaving is never told to stay.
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
