// Package clock measures two kinds of time that package time cannot.
//
// Now is the database's time, which every host of a yard shares. Use it wherever a time is stored,
// or compared with one that is. A Stopwatch measures the time during which this process was
// running, so that a laptop's sleep or a freeze counts toward no limit.
package clock

import (
	"context"
	"sync"
	"time"
)

// Tick is how often a Stopwatch must be read. A much longer gap is taken for sleep.
const Tick = 200 * time.Millisecond

const longestGap = 2 * time.Second

// Stopwatch adds up waking time.
type Stopwatch struct {
	mu      sync.Mutex
	last    time.Time
	elapsed time.Duration
	paused  bool
}

// Start returns a running clock.
func Start() *Stopwatch { return &Stopwatch{last: time.Now()} }

// Elapsed is the waking time so far, pauses aside.
func (c *Stopwatch) Elapsed() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.advance(time.Now())
}

// Pause stops the clock, or lets it go on.
func (c *Stopwatch) Pause(paused bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.advance(time.Now())
	c.paused = paused
}

func (c *Stopwatch) advance(now time.Time) time.Duration {
	if !c.paused {
		c.elapsed += min(now.Sub(c.last), longestGap)
	}
	c.last = now
	return c.elapsed
}

// WithTimeout is context.WithTimeout in waking time. The context ends as cancelled.
func WithTimeout(parent context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	go func() {
		defer cancel()
		for clock := Start(); clock.Elapsed() < limit; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(Tick):
			}
		}
	}()
	return ctx, cancel
}
