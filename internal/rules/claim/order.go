package claim

import (
	"cmp"

	"railyard/internal/rules/bead"
)

// Order says which of the ready beads of one priority is claimed first.
type Order string

// The orders.
const (
	ByAge   Order = "age"   // the oldest
	ByChain Order = "chain" // the one with the longest chain of dependents, and then the oldest
)

// Choices lists the values that a file may give.
func (Order) Choices() []string { return bead.Words([]Order{ByAge, ByChain}) }

// Compare is negative if a is claimed before b.
func (o Order) Compare(a, b *bead.Bead) int {
	var byChain int
	if o == ByChain {
		byChain = a.ChainRank - b.ChainRank
	}
	return cmp.Or(a.Priority-b.Priority, byChain, cmp.Compare(a.Seq, b.Seq))
}
