package fleet

import (
	"context"
	"os"
	"time"

	"github.com/gofrs/flock"

	"railyard/internal/sys/loop"
)

// KeepHeartbeat keeps up someone's heartbeat until stop is called. quiet says how long ago it was last active.
func (f Fleet) KeepHeartbeat(id string, quiet func() time.Duration) (stop func()) {
	// Whoever judges heartbeats allows for a database that was away.
	return f.everyBeat(func(ctx context.Context) { _ = f.Store.As(id).Beat(ctx, quiet()) })
}

// everyBeat shows life now, and at each heartbeat interval after calling beat.
func (f Fleet) everyBeat(beat func(context.Context)) (stop func()) {
	ShowLife()
	interval := func() time.Duration { return f.Settings.Config().Heartbeat.Interval.Duration }
	return loop.Every(context.Background(), interval, func(ctx context.Context) { beat(ctx); ShowLife() })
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
func (f Fleet) Overdue(ctx context.Context, id string) (bool, error) {
	row, err := f.Store.Yard(ctx)
	if err != nil {
		return false, err
	}
	beat, err := f.Store.LastBeat(ctx, id)
	return row.Now.Sub(beat) > f.Settings.Config().Heartbeat.Stale.Duration, err
}

func (f Fleet) standbyLock() *flock.Flock { return flock.New(f.State.Path("standby.lock")) }

// StandBy shows that this process is alive and a standby, though it has no heartbeat in the database, until leave is called.
func (f Fleet) StandBy() (leave func()) {
	lock := f.standbyLock()
	_ = lock.RLock() // without it, `ry stop` just does not wait
	stop := f.everyBeat(func(context.Context) {})
	return func() { stop(); _ = lock.Unlock() }
}

// AwaitStandbys waits until this machine has no standby, or ctx ends.
func (f Fleet) AwaitStandbys(ctx context.Context) {
	lock := f.standbyLock()
	_, _ = lock.TryLockContext(ctx, 20*time.Millisecond)
	_ = lock.Unlock()
}

// Observation is an unbroken stretch of looks at the database. After an outage or a
// sleep every heartbeat is old, so only a process that has been looking for long enough may judge them.
type Observation struct{ since, last time.Time }

// ObservedFor adds a look, and returns the length of the stretch. It goes by the wall clock, which runs during sleep.
func (v *Observation) ObservedFor(now time.Time, longestGap time.Duration) time.Duration {
	now = now.Round(0)
	if now.Sub(v.last).Abs() > longestGap {
		v.since = now
	}
	v.last = now
	return now.Sub(v.since)
}
