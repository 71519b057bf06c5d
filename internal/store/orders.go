package store

import (
	"context"
	"strings"

	"railyard/internal/bead"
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
	b.Completed = false
	return t.move(b, bead.Blocked, "aborted by "+m.From+after(": ", m.Body))
}
