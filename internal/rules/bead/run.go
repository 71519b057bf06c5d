package bead

import "cmp"

// RunStatus says how a run ended, or that it has not.
type RunStatus string

// The statuses of a run.
const (
	RunRunning     RunStatus = "running"
	RunCompleted   RunStatus = "completed"
	RunUnfinished  RunStatus = "unfinished" // ended well, without `ry complete`
	RunFailed      RunStatus = "failed"
	RunStalled     RunStatus = "stalled"
	RunInterrupted RunStatus = "interrupted" // by the provider, a budget, a person or the machine
	RunLost        RunStatus = "lost"        // its owner died
)

// Work is a bead's work as one commit.
type Work struct {
	Commit string // empty if there is nothing to land
	Base   string // the newest commit of the base that it includes
}

// Record makes the work the bead's.
func (b *Bead) Record(w Work) { b.Commit, b.Flow.Base = w.Commit, cmp.Or(w.Base, b.Flow.Base) }
