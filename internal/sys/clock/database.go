package clock

import (
	"sync"
	"time"
)

// A process has one database, so it has one of these.
var shared estimate

// estimate is how another clock differs from this machine's.
type estimate struct {
	mu    sync.Mutex
	ahead time.Duration
	zone  *time.Location
}

// Reading is the database's answer to a question about its time.
type Reading struct {
	Asked, Answered time.Time // by this machine's clock
	UTC, Wall       time.Time // by the database's; Wall is its local time, written as UTC
}

// Observe corrects the clock.
func Observe(r Reading) { shared.observe(r) }

// observe moves the estimate no further than the reading proves, so a slow answer changes nothing.
func (e *estimate) observe(r Reading) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.ahead = min(max(e.ahead, r.UTC.Sub(r.Answered)), r.UTC.Sub(r.Asked))
	e.zone = time.FixedZone("", int(r.Wall.Sub(r.UTC).Round(time.Minute).Seconds()))
}

func (e *estimate) of(local time.Time) time.Time {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.zone == nil || local.IsZero() {
		return local
	}
	return local.Round(0).Add(e.ahead).In(e.zone)
}

// Of converts a time by this machine's clock to the database's clock and zone. The zero time stays zero.
func Of(local time.Time) time.Time { return shared.of(local) }

// Now is the database's time, in its zone. Before any reading it is this machine's.
func Now() time.Time { return Of(time.Now()) }

// Since is how long ago a stored time was.
func Since(stored time.Time) time.Duration { return Now().Sub(stored) }
