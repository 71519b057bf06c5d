package bead

import "time"

// Policy bounds how often a bead is tried.
type Policy struct {
	Attempts     int
	Cycles       int
	Iterations   int // 0 is no limit
	StepFailures int
	Gates        []Gate
	Supervised   bool // a supervisor looks at a bead that runs out of attempts
}

// Charge spends one attempt and returns the status that follows.
func (b *Bead) Charge(p Policy) Status {
	b.Attempts++
	b.Cycles = 0
	if b.Attempts < p.Attempts {
		return Open
	}
	if p.Supervised && b.Triage == "" {
		b.Triage = TriageDue
	}
	return Blocked
}

// Cycle counts a run that ended well without finishing the bead, and reports
// whether another is allowed.
func (b *Bead) Cycle(p Policy) bool {
	b.Cycles++
	return b.Cycles < p.Cycles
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

// CutOff counts a run that did work and was then cut short, by its cap or by an outage, and reports
// whether another is allowed. Such a run is no failure, but it has cost money, so there is a limit:
// as many as the bead could have had by failing.
func (b *Bead) CutOff(p Policy) bool {
	b.Flow.Cutoffs++
	return b.Flow.Cutoffs < p.MostCutoffs()
}

// MostCutoffs is how many runs may be cut short in one phase.
func (p Policy) MostCutoffs() int { return p.Attempts * p.Cycles }
