package yard

import (
	"context"
	"slices"
	"time"

	"railyard/internal/dbtime"
	"railyard/internal/store"
)

// Elsewhere reports whether a machine's id is known, and not this machine's.
func (y *Yard) Elsewhere(machine string) bool { return machine != "" && machine != y.machine() }

// Spread reports whether an engine or the yardmaster is on another machine.
func (y *Yard) Spread(ctx context.Context) (bool, error) {
	fleet, err := y.Store.Fleet(ctx)
	return y.Elsewhere(fleet.Yard.Master.Machine) || slices.ContainsFunc(fleet.Engines, func(e *store.Engine) bool { return y.Elsewhere(e.Machine) }), err
}

// Follow sets this machine's workspace of a bead aside if another machine has
// taken the work further. The caller holds the workspace's lock.
func (y *Yard) Follow(ctx context.Context, b *store.Bead) (store.Whereabouts, error) {
	at, err := y.Store.Whereabouts(ctx, b)
	if err != nil || !y.Elsewhere(at.Work) {
		return at, err
	}
	return at, y.Repo.Workspace(b.ID).GiveWay(ctx, b.Branch)
}

// Lost reports whether an engine is on another machine and silent, which is all that can be seen of its death.
func (y *Yard) Lost(e *store.Engine) bool { return e.Status == store.Stalled && y.Elsewhere(e.Machine) }

// Master is the yardmaster, or the zero Process if it has ended or is silent on another machine.
func (y *Yard) Master(ctx context.Context, row store.Yard) (_ store.Process, err error) {
	gone := y.Gone(row.Master)
	if !gone && y.Elsewhere(row.Master.Machine) {
		gone, err = y.Overdue(ctx, row.MasterID)
	}
	if gone || err != nil {
		return store.Process{}, err
	}
	return row.Master, nil
}

// Present lists the engines that live, as far as can be told, and the yardmaster if it does.
func (y *Yard) Present(ctx context.Context) ([]*store.Engine, store.Process, error) {
	row, err := y.Store.Yard(ctx)
	if err != nil {
		return nil, store.Process{}, err
	}
	engines, err := y.Engines(ctx, false)
	if err != nil {
		return nil, store.Process{}, err
	}
	master, err := y.Master(ctx, row)
	return slices.DeleteFunc(engines, y.Lost), master, err
}

// Now is the time in the yard's zone: that of a database which hosts may share, or else this machine's.
func (y *Yard) Now() time.Time {
	if y.first.Dolt == nil {
		return time.Now()
	}
	return dbtime.Now()
}

// Today is the date that daily budgets go by.
func (y *Yard) Today() string { return y.Now().Format(time.DateOnly) }

// WorkspacesScope is the scope of the alert about this machine's workspaces.
func (y *Yard) WorkspacesScope() store.Scope { return store.Scope("workspaces/" + y.machine()) }
