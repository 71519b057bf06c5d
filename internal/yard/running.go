package yard

import (
	"context"
	"os"
	"slices"
	"time"

	"railyard/internal/store"
	"railyard/internal/wake"
)

// Engines lists live engines, or all. One whose process is known to be gone is
// dead here even before the yardmaster has noticed.
func (y *Yard) Engines(ctx context.Context, all bool) ([]*store.Engine, error) {
	engines, err := y.Store.Engines(ctx, all, y.Config().Heartbeat.Stale.Duration)
	for _, e := range engines {
		if e.Live && y.Gone(e.Process) {
			e.Status = store.Dead
		}
	}
	return slices.DeleteFunc(engines, func(e *store.Engine) bool { return !all && e.Status == store.Dead }), err
}

// Kept reports whether a keeper, of `ry start` or `ry work`, runs on this machine.
func (y *Yard) Kept() bool { return wake.Send(y.Wake.Keeper()) }

// Running reports whether any of the yard's processes runs.
func (y *Yard) Running(ctx context.Context) (bool, error) {
	engines, master, err := y.Present(ctx)
	return len(engines) > 0 || master.PID != 0 || y.Kept(), err
}

// Reap retires the engines of this machine whose processes are gone.
func (y *Yard) Reap(ctx context.Context, s *store.Store) ([]*store.Engine, error) {
	engines, err := s.Engines(ctx, false, y.Config().Heartbeat.Stale.Duration)
	if err != nil {
		return nil, err
	}
	var alive []*store.Engine
	for _, e := range engines {
		if !y.Gone(e.Process) {
			alive = append(alive, e)
			continue
		}
		if err := s.Retire(ctx, e.ID, "ended without warning"); err != nil {
			return nil, err
		}
		_ = os.Remove(y.Wake.Engine(e.ID))
	}
	return alive, nil
}

// Persist repeats a step for as long as it fails because the database is away.
func Persist(ctx context.Context, step func() error) error {
	for {
		err := step()
		if !store.IsUnavailable(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(500 * time.Millisecond):
		}
	}
}

// Pulse keeps up someone's heartbeat until stop is called. quiet says how long ago it was last active.
func (y *Yard) Pulse(id string, quiet func() time.Duration) (stop func()) {
	// Whoever judges heartbeats allows for a database that was away.
	return y.everyBeat(func(ctx context.Context) { _ = y.Store.As(id).Beat(ctx, quiet()) })
}

// everyBeat shows life now, and at each heartbeat interval after calling beat.
func (y *Yard) everyBeat(beat func(context.Context)) (stop func()) {
	ShowLife()
	interval := func() time.Duration { return y.Config().Heartbeat.Interval.Duration }
	return Every(context.Background(), interval, func(ctx context.Context) { beat(ctx); ShowLife() })
}

// EnvAlive names a file that a role touches at every heartbeat, for a scheduler's probes.
const EnvAlive = "RY_ALIVE_FILE"

// ShowLife touches that file, if one is named. It does not depend on the database, whose outage must kill no agent.
func ShowLife() {
	if path := os.Getenv(EnvAlive); path != "" {
		_ = os.WriteFile(path, []byte("alive\n"), 0o600)
	}
}

// Overdue reports whether someone's heartbeat is older than heartbeat.stale, by the database's clock.
func (y *Yard) Overdue(ctx context.Context, id string) (bool, error) {
	row, err := y.Store.Yard(ctx)
	if err != nil {
		return false, err
	}
	beat, err := y.Store.LastBeat(ctx, id)
	return row.Now.Sub(beat) > y.Config().Heartbeat.Stale.Duration, err
}

// seemsRunning is Running for a yard that is not connected. It starts no database to find out.
func (y *Yard) seemsRunning(ctx context.Context) bool {
	if y.Kept() {
		return true
	}
	if y.Asleep() || y.Connect(ctx) != nil {
		return false
	}
	defer y.Close()
	running, _ := y.Running(ctx)
	return running
}

// Asleep reports whether it is certain, without a database, that nothing of the yard runs.
func (y *Yard) Asleep() bool { return !y.Kept() && !y.Server().Alive() && y.Config().Dolt == nil }
