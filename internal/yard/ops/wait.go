package ops

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"railyard/internal/store"
)

// ErrWorkLeft means that beads are unfinished, and that nothing more can move without a person or more budget.
var ErrWorkLeft = errors.New("work is left waiting; `ry report` says what needs you, and `ry why ID` explains one bead")

// Prospect is whether work can go on unaided.
type Prospect int

// The prospects.
const (
	Moving   Prospect = iota
	Finished          // no published bead, containers aside, is unfinished
	Stuck
)

// Prospect judges the given beads, or with nil all of them.
func (d *Service) Prospect(ctx context.Context, ids []string) (Prospect, error) {
	d.Yard.Settings.Reload()
	o, err := d.store.Outlook(ctx, ids, d.Yard.Settings.ClaimRequest)
	switch {
	case err != nil:
		return Moving, err
	case !o.Unfinished:
		return Finished, nil
	case o.Yard.Paused:
		return Stuck, nil
	case o.Busy:
		return Moving, nil
	}
	fleet, err := d.store.Fleet(ctx)
	if err != nil || slices.ContainsFunc(o.Claimable, fleet.Serves) {
		return Moving, err
	}
	return Stuck, nil
}

// Workable lists the tracks that have a bead which can start, now or after a wait.
func (d *Service) Workable(ctx context.Context) ([]string, error) {
	o, err := d.store.Outlook(ctx, nil, d.Yard.Settings.ClaimRequest)
	return o.Claimable, err
}

// notRunningGrace lets a yard that is starting, or restarting a process, show itself.
const notRunningGrace = 5 * time.Second

// Wait returns nil once the named beads (all, if none are named) are finished. It returns ErrWorkLeft once they cannot
// move, or once a non-zero deadline has passed. It checks at least once, and waits for a yard that is not running only
// if there is a deadline. It calls changed at the start and whenever something has happened.
func (d *Service) Wait(ctx context.Context, typed []string, deadline time.Time, changed func()) error {
	var ids []string
	for _, id := range typed {
		id, err := d.fullID(ctx, id)
		if err != nil {
			return err
		}
		ids = append(ids, id)
	}
	w := Watch{Service: d, IDs: ids, Changed: changed}
	for lastRunning := time.Now(); ; time.Sleep(WatchInterval) {
		late := !deadline.IsZero() && !time.Now().Before(deadline)
		if late {
			w.next = time.Time{} // the last look is never skipped
		}
		prospect, err := w.Look(ctx)
		running, runErr := d.Yard.Fleet().Running(ctx)
		switch {
		case runErr != nil:
			// After an outage, processes on other hosts seem dead until their next heartbeat.
			running, lastRunning = true, time.Now().Add(d.Yard.Config().Heartbeat.Stale.Duration)
		case running:
			lastRunning = time.Now()
		}
		switch {
		case err == nil && prospect == Finished:
			return nil
		case late && !running, deadline.IsZero() && time.Since(lastRunning) > notRunningGrace:
			return errors.Join(errors.New("the yard is not running; `ry start` or `ry work` runs it"), ErrWorkLeft)
		case late, err == nil && prospect == Stuck:
			return ErrWorkLeft
		case ctx.Err() != nil || err != nil && !store.IsUnavailable(err):
			return cmp.Or(ctx.Err(), err)
		}
	}
}

// WatchInterval is how often a Watch should look.
const WatchInterval = 150 * time.Millisecond

// Watch follows the prospect of some beads at little cost to the database.
type Watch struct {
	Service *Service
	IDs     []string
	Changed func()

	seq      int64
	day      string
	prospect Prospect
	next     time.Time
}

// Look works out the prospect again if anything has happened. That is slow in a large yard, so a Watch spends at most a
// twentieth of its time on it.
func (w *Watch) Look(ctx context.Context) (Prospect, error) {
	started := time.Now()
	if started.Before(w.next) {
		return w.prospect, nil
	}
	seq, err := w.Service.store.Seq(ctx)
	if err != nil || seq == w.seq && w.day == w.Service.Yard.Settings.Today() {
		return w.prospect, err
	}
	w.prospect, err = w.Service.Prospect(ctx, w.IDs)
	if err != nil {
		return Moving, err
	}
	w.seq, w.day = seq, w.Service.Yard.Settings.Today()
	if w.Changed != nil {
		w.Changed()
	}
	w.next = started.Add(min(20*time.Since(started), time.Second))
	return w.prospect, nil
}
