package ops

import (
	"context"
	"fmt"
	"slices"
	"time"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
)

// Two kinds of Change are not stored events.
const (
	stateNow    store.EventKind = "state"
	costChanged store.EventKind = "cost"
)

// Changes are the kinds that a person who watches a bead cares about.
var Changes = []store.EventKind{store.BeadMoved, store.PhaseChanged, store.StepChanged, store.VerdictGiven, store.Said, costChanged}

// Change is something that happened to a bead.
type Change struct {
	store.Event
	CostUSD       *float64 `json:"cost_usd,omitzero"` // the bead's total, in a change of cost
	APIEquivalent bool     `json:"api_equivalent,omitzero"`
}

// WatchOptions say what to watch.
type WatchOptions struct {
	ID       string            // "" is every bead
	Kinds    []store.EventKind // nil is every kind
	Interval time.Duration
}

// WatchBeads reports where a bead stands, and then each change to it and its descendants until it ends.
// It returns ErrWorkLeft if the bead ends up blocked. Watching every bead ends only with ctx.
func (d *Service) WatchBeads(ctx context.Context, o WatchOptions, report func(Change) error) error {
	row, err := d.store.Yard(ctx)
	if err != nil {
		return err
	}
	w := beadWatch{Service: d, WatchOptions: o, report: report, seen: row.Seq, costs: map[string]float64{}}
	if o.ID != "" {
		b, err := d.store.Bead(ctx, o.ID)
		if err != nil {
			return err
		}
		w.ID = b.ID
		state := store.Event{At: row.Now, Bead: b.ID, Kind: stateNow, Detail: fmt.Sprintf("%s, in the %s phase", b.Counted(), b.Phase)}
		if err := report(Change{Event: state}); err != nil {
			return err
		}
	}
	for {
		if ended, err := w.look(ctx); ended || err != nil && !store.IsUnavailable(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(o.Interval):
		}
	}
}

type beadWatch struct {
	*Service
	WatchOptions
	report func(Change) error
	seen   int64
	costs  map[string]float64
}

func (w *beadWatch) look(ctx context.Context) (ended bool, err error) {
	// The beads are read first, so that the events which led to an ending are never missed.
	var family []*bead.Bead
	if w.ID != "" {
		family, err = w.store.Family(ctx, w.ID)
		if err != nil {
			return false, err
		}
	}
	events, err := w.store.Events(ctx, store.EventFilter{After: w.seen})
	if err != nil {
		return false, err
	}
	for _, e := range events {
		if e.Bead != "" && (family == nil || slices.ContainsFunc(family, func(b *bead.Bead) bool { return b.ID == e.Bead })) {
			if err := w.tell(ctx, e); err != nil {
				return false, err
			}
		}
		w.seen = e.Seq
	}
	if family == nil {
		return false, nil
	}
	b := family[0]
	if b.Status == bead.Blocked && b.Gate != bead.GateQuestion && b.Triage != bead.TriageDue {
		return true, ErrWorkLeft
	}
	return b.Status.Finished(), nil
}

func (w *beadWatch) tell(ctx context.Context, e store.Event) error {
	wanted := func(kind store.EventKind) bool { return w.Kinds == nil || slices.Contains(w.Kinds, kind) }
	if e.Kind == store.RunEnded && wanted(costChanged) {
		b, err := w.store.Bead(ctx, e.Bead)
		if err != nil {
			return err
		}
		if b.CostUSD != nil && *b.CostUSD != w.costs[b.ID] {
			w.costs[b.ID] = *b.CostUSD
			cost := store.Event{Seq: e.Seq, At: e.At, Actor: e.Actor, Bead: b.ID, Kind: costChanged}
			if err := w.report(Change{cost, b.CostUSD, b.APIEquivalent}); err != nil {
				return err
			}
		}
	}
	if !wanted(e.Kind) {
		return nil
	}
	return w.report(Change{Event: e})
}
