package train

import "math"

const (
	// fading is how much of the past is kept with each bead that leaves the queue.
	fading = 0.98
	// benefitOfDoubt is a number of good beads that are assumed, so that one early culprit does not shrink the trains.
	benefitOfDoubt = 12
)

// Sizer chooses how many beads a train takes. A culprit that must be found with the whole suite is
// costly, so trains get shorter while there are many of those. The zero value allows the whole limit.
type Sizer struct{ beads, culprits float64 }

// Reach is the most beads by which the next train should be longer than the one before: 1 to limit.
func (s Sizer) Reach(limit, slots int) int {
	// One train should pass about half of the time. With more slots, the trains together should just reach the next culprit.
	culpritsInReach := (0.5 + 0.2*float64(slots)) / float64(slots)
	beads := culpritsInReach * (s.beads + benefitOfDoubt) / s.culprits // infinite while there are no culprits
	return int(max(min(math.Round(beads), float64(limit)), 1))
}

// After returns the sizer once a step has been taken.
func (s Sizer) After(step Step) Sizer {
	switch {
	case step.Action == Land:
		for range step.Prefix {
			s = Sizer{s.beads*fading + 1, s.culprits * fading}
		}
	case step.Action == Blame && step.Evidence.Whole():
		s = Sizer{s.beads*fading + 1, s.culprits*fading + 1}
	}
	return s
}
