package bead

// A bead's ChainRank orders it for `claim_order: chain`, lowest first. It is the negative of the length of the longest chain
// of beads that wait for it, because an index can be read in one direction only.
const (
	// LongestChain is the length beyond which chains count as equal. It bounds the beads that a new dependency touches.
	LongestChain = 32
	// RankBegun puts a bead that has had a run before all that have not: others may be waiting for its repair.
	RankBegun = -LongestChain - 1
)

// RankBefore is the rank that a bead earns by blocking one of the given rank.
func RankBefore(dependent int) int { return max(dependent-1, -LongestChain) }
