package claim

import (
	"slices"
	"time"

	"railyard/internal/rules/bead"
)

// Horizon says how long a bead may have to wait and still count as eligible.
type Horizon int

// The horizons.
const (
	Now        Horizon = iota
	Eventually         // after any wait that needs no person
)

// Allows reports whether none of the reasons counts within the horizon.
func (h Horizon) Allows(reasons []Reason) bool {
	return !slices.ContainsFunc(reasons, func(r Reason) bool { return h == Now || r.Lasting })
}

// Candidates describes a set of a track's ready beads in terms that a query can use.
// The set includes every eligible bead, and as few others as possible.
type Candidates struct {
	// Phases lists the phases whose agent can run. With none, no bead is eligible.
	Phases []bead.Phase
	// Workflow is the track's. A new bead that was stored with another may start in a phase other than its stored one.
	Workflow   bead.Workflow
	Begun      bool      // only beads that have been claimed before
	Among      []string  // only these beads, unless it is nil
	SpentBelow float64   // only beads that have not used up this budget, unless it is 0
	DueBy      time.Time // only beads whose back-off has ended by then, unless it is zero
}

// Candidates narrows the search for an eligible bead.
func (c Conditions) Candidates(h Horizon) Candidates {
	set := Candidates{Workflow: c.Workflow, Begun: c.reviewIsFull(), SpentBelow: c.Budget.BeadUSD}
	for _, phase := range bead.Phases {
		if h.Allows(c.AgainstRun(c.AgentFor(phase))) {
			set.Phases = append(set.Phases, phase)
		}
	}
	if c.Quota.Full() {
		set.Among = c.Quota.Admitted
	}
	if h == Now {
		set.DueBy = c.Now
	}
	return set
}
