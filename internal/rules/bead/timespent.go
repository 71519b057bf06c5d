package bead

import "time"

// TimeSpent says where a bead's time has gone, in seconds.
type TimeSpent struct {
	Agents float64 `json:"agents_seconds"`
	Queue  float64 `json:"queue_seconds"`
	People float64 `json:"people_seconds"` // in review or blocked
}

// Add counts a time in a status.
func (t *TimeSpent) Add(status Status, d time.Duration) {
	switch status {
	case Claimed, InProgress:
		t.Agents += d.Seconds()
	case Merging:
		t.Queue += d.Seconds()
	case Review, Blocked:
		t.People += d.Seconds()
	}
}
