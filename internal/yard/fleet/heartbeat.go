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

// KeepEngineHeartbeat is KeepHeartbeat for an engine. While idle reports true, the engine shares one write with the
// machine's other idle engines.
func (f Fleet) KeepEngineHeartbeat(id string, quiet func() time.Duration, idle func() bool) (stop func()) {
	r := &relay{store: f.Store.As(id), dir: f.State.Path("heartbeats"), own: time.Now().Round(0)}
	_ = r.join() // otherwise its first heartbeat is its own
	stopBeating := f.everyBeat(func(ctx context.Context) { r.beat(ctx, f.Settings.Config().Heartbeat, quiet(), idle()) })
	return func() { stopBeating(); r.leave() }
}

// everyBeat calls ShowLife now. At each heartbeat interval it calls beat and then ShowLife again.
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

// StandBy shows, until leave is called, that this process is a live standby. A standby has no heartbeat in the database.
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

// Observation is an unbroken series of reads of the database. After an outage or a sleep every heartbeat is old, so a
// process may judge heartbeats only once it has observed them for long enough.
type Observation struct{ since, last time.Time }

// ObservedFor records a read, and returns how long the observation has lasted. It uses the wall clock, which keeps
// running during sleep.
func (v *Observation) ObservedFor(now time.Time, longestGap time.Duration) time.Duration {
	now = now.Round(0)
	if now.Sub(v.last).Abs() > longestGap {
		v.since = now
	}
	v.last = now
	return now.Sub(v.since)
}
