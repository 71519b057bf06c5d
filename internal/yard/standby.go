package yard

import (
	"context"
	"time"

	"github.com/gofrs/flock"
)

func (y *Yard) standbyLock() *flock.Flock { return flock.New(y.Path("standby.lock")) }

// StandBy shows that this process is alive and a standby, though it has no heartbeat in the database, until leave is called.
func (y *Yard) StandBy() (leave func()) {
	lock := y.standbyLock()
	_ = lock.RLock() // without it, `ry stop` just does not wait
	stop := y.everyBeat(func(context.Context) {})
	return func() { stop(); _ = lock.Unlock() }
}

// AwaitStandbys waits until this machine has no standby, or ctx ends.
func (y *Yard) AwaitStandbys(ctx context.Context) {
	lock := y.standbyLock()
	_, _ = lock.TryLockContext(ctx, 20*time.Millisecond)
	_ = lock.Unlock()
}
