package yard

import "time"

// Vigil is an unbroken stretch of looks at the database. After an outage or a
// sleep every heartbeat is old, so only one who has kept a vigil may judge them.
type Vigil struct{ since, last time.Time }

// Extend adds a look, and returns the length of the stretch. It goes by the wall clock, which runs during sleep.
func (v *Vigil) Extend(now time.Time, longestGap time.Duration) time.Duration {
	if now = now.Round(0); now.Sub(v.last).Abs() > longestGap {
		v.since = now
	}
	v.last = now
	return now.Sub(v.since)
}
