package bead

import "time"

// Policy bounds how often a bead is tried.
type Policy struct {
	Attempts     int
	Conflicts    int
	Cycles       int
	Iterations   int // 0 is no limit
	StepFailures int
	Gates        []Gate
	Stack        bool // dependents may start on work that is handed in
	Supervised   bool // a supervisor looks at a bead that runs out of attempts
}

// Backoff is the wait after the given number of failures in a row: first,
// doubled each time, up to most.
func Backoff(failures int, first, most time.Duration) time.Duration {
	wait := first
	for i := 1; i < failures && wait < most; i++ {
		wait *= 2
	}
	return min(wait, most)
}
