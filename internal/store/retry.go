package store

import (
	"math/rand/v2"
	"time"
)

// The bounds of the window in which a write tries again.
const (
	leastWindow  = 4 * time.Millisecond
	usualWindow  = 500 * time.Millisecond
	crowdsWindow = 15 * time.Second
)

// retries spreads out the tries of one write.
//
// Writers on different hosts share no turnstile, and of those that overlap only
// one wins. So engines, of which there may be a thousand, step back until few
// overlap; a slow try shows how long the crowd is. Everyone else stays near the front.
type retries struct{ window time.Duration }

func (r *retries) next(crowded bool, took time.Duration) time.Duration {
	r.window = max(2*r.window, leastWindow)
	if crowded {
		r.window = min(max(r.window, took), crowdsWindow)
	} else {
		r.window = min(r.window, usualWindow)
	}
	return rand.N(r.window)
}
