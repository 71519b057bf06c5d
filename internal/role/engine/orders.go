package engine

import (
	"context"
	"errors"
	"slices"

	"railyard/internal/role/runner"
	"railyard/internal/store"
	"railyard/internal/sys/safetext"
)

var errStopped = errors.New("its engine was stopped")

// forAgent reports whether a message is for the agent, and not for the engine.
// A message to a bead is an order only if a person sent it.
func forAgent(m store.Message) bool {
	if m.Order() == store.Guidance {
		return true
	}
	return m.To != store.Broadcast && !store.IsEngine(m.To) && (m.From != store.Human || !m.Order().ForEngine())
}

// obey reads the engine's duty, and carries out or acknowledges every message that is its own.
func (e *engine) obey(ctx context.Context) error {
	e.yard.Settings.Reload()
	for {
		duty, err := e.store.Duty(ctx)
		if err != nil {
			return err
		}
		e.duty = duty
		own := slices.DeleteFunc(slices.Clone(duty.Unread), forAgent)
		if len(own) == 0 {
			return nil
		}
		for _, m := range own {
			e.log.Infof("message from %s: %s %s", m.From, safetext.Line(m.Subject), safetext.Short(m.Body, 200))
			if err := e.store.Obey(ctx, m); err != nil {
				return err
			}
		}
	}
}

// steer brings the run under way into line with the engine's duty.
func (e *engine) steer(ctx context.Context) error {
	d := e.duty
	switch {
	case d.Token != e.job.Run.ID:
		e.job.stop(store.ErrClaimLost)
	// A paused run would never drain.
	case d.Wanted == store.WantStop || d.Wanted == store.WantRestart || d.Wanted == store.WantDrain && d.Yard.Paused:
		e.job.stop(errStopped)
	default:
		if guided := e.job.steer(e.paused(), d.Unread); len(guided) > 0 {
			return e.store.HandOver(ctx, e.job.Bead.ID, guided...)
		}
	}
	return nil
}

// steer pauses or resumes the agent and passes messages to it, if it has started. It returns the messages that the agent
// has received.
func (j *job) steer(paused bool, unread []store.Message) (delivered []store.Message) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.session == nil {
		j.missed = true
		return nil
	}
	if paused != j.paused {
		j.paused = paused
		j.session.Pause(paused)
		j.log.Infof("%s: paused: %t", j.Bead.ID, paused)
	}
	for _, m := range unread {
		if !j.told[m.ID] && m.Reaches(j.Run.Phase) {
			text, err := runner.Messages(m)[0].Render()
			j.told[m.ID] = err == nil && j.session.Guide(text)
		}
		if j.told[m.ID] {
			delivered = append(delivered, m)
		}
	}
	return delivered
}
