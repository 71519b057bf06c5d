package bead

import (
	"fmt"
	"strings"
)

// PlanFaults lists what a planner must mend before its drafts are published.
// Unknown tracks and cycles never get this far: creating such a bead is refused.
func PlanFaults(drafts []*Bead) []string {
	var faults []string
	for _, b := range drafts {
		switch {
		case b.Container && b.OpenChildren == 0:
			faults = append(faults, fmt.Sprintf("%s (%s) is an epic without children; give it some or cancel it", b.ID, b.Title))
		case !b.Container && strings.TrimSpace(b.Acceptance) == "":
			faults = append(faults, fmt.Sprintf("%s (%s) has no acceptance criteria", b.ID, b.Title))
		}
	}
	return faults
}
