// Package fleet tells which of a yard's processes are alive, and keeps up their heartbeats.
package fleet

import (
	"context"
	"os"
	"slices"

	"railyard/internal/store"
	"railyard/internal/yard/settings"
	"railyard/internal/yard/statedir"
)

// Fleet is a yard's engines and yardmaster, as one machine can see them.
type Fleet struct {
	Store    *store.Store
	State    *statedir.Folder
	Settings *settings.Live
}

// Engines lists live engines, or all. One whose process is known to be gone is
// dead here even before the yardmaster has noticed.
func (f Fleet) Engines(ctx context.Context, all bool) ([]*store.Engine, error) {
	engines, err := f.Store.Engines(ctx, all, f.Settings.Config().Heartbeat.Stale.Duration)
	for _, e := range engines {
		if e.Live && f.State.Gone(e.Process) {
			e.Status = store.Dead
		}
	}
	return slices.DeleteFunc(engines, func(e *store.Engine) bool { return !all && e.Status == store.Dead }), err
}

// Running reports whether any of the yard's processes runs.
func (f Fleet) Running(ctx context.Context) (bool, error) {
	engines, master, err := f.Present(ctx)
	return len(engines) > 0 || master.PID != 0 || f.State.Kept(), err
}

// Reap retires the engines of this machine whose processes are gone.
func (f Fleet) Reap(ctx context.Context, s *store.Store) ([]*store.Engine, error) {
	engines, err := s.Engines(ctx, false, f.Settings.Config().Heartbeat.Stale.Duration)
	if err != nil {
		return nil, err
	}
	var alive []*store.Engine
	for _, e := range engines {
		if !f.State.Gone(e.Process) {
			alive = append(alive, e)
			continue
		}
		if err := s.Retire(ctx, e.ID, "ended without warning"); err != nil {
			return nil, err
		}
		_ = os.Remove(f.State.Wake.Engine(e.ID))
	}
	return alive, nil
}

// Spread reports whether an engine or the yardmaster is on another machine.
func (f Fleet) Spread(ctx context.Context) (bool, error) {
	all, err := f.Store.Fleet(ctx)
	return f.State.Elsewhere(all.Yard.Master.Machine) || slices.ContainsFunc(all.Engines, func(e *store.Engine) bool { return f.State.Elsewhere(e.Machine) }), err
}

// Lost reports whether an engine is on another machine and silent. Silence is the only sign that such an engine has died.
func (f Fleet) Lost(e *store.Engine) bool {
	return e.Status == store.Stalled && f.State.Elsewhere(e.Machine)
}

// Master is the yardmaster, or the zero Process if it has ended or is silent on another machine.
func (f Fleet) Master(ctx context.Context, row store.Yard) (_ store.Process, err error) {
	gone := f.State.Gone(row.Master)
	if !gone && f.State.Elsewhere(row.Master.Machine) {
		gone, err = f.Overdue(ctx, row.MasterID)
	}
	if gone || err != nil {
		return store.Process{}, err
	}
	return row.Master, nil
}

// Present lists the engines that live, as far as can be told, and the yardmaster if it does.
func (f Fleet) Present(ctx context.Context) ([]*store.Engine, store.Process, error) {
	row, err := f.Store.Yard(ctx)
	if err != nil {
		return nil, store.Process{}, err
	}
	engines, err := f.Engines(ctx, false)
	if err != nil {
		return nil, store.Process{}, err
	}
	master, err := f.Master(ctx, row)
	return slices.DeleteFunc(engines, f.Lost), master, err
}
