package bead

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// IDPrefix starts the id of every bead, whatever its track.
const IDPrefix = "be-"

// NewID draws an id for a yard of the given number of beads. Ids grow once one
// in 64 is taken, which keeps a mistyped id from naming another bead.
func NewID(population int64) string {
	digits := 5
	for population*64 > 1<<(4*digits) {
		digits++
	}
	return fmt.Sprintf("%s%0*x", IDPrefix, digits, rand.Int64N(1<<(4*digits)))
}

// NormalID spells an id, or the start of one, as it is stored.
func NormalID(typed string) string {
	return IDPrefix + strings.TrimPrefix(strings.ToLower(strings.TrimSpace(typed)), IDPrefix)
}
