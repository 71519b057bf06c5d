package store

import (
	"cmp"
	"slices"

	"gorm.io/gorm"

	"railyard/internal/rules/bead"
)

// rankChains keeps the beads' chain ranks right after a transaction has changed what waits for what. Ranks are stored, so
// that a claim reads only the first row of an index.
func (t *tx) rankChains() error {
	sources, err := t.forgetChains(t.unchained)
	if err != nil {
		return err
	}
	return t.raiseChains(append(sources, t.chained...))
}

func ranked(b *Bead) bool { return !b.Status.Finished() && b.Claims == 0 }

// forgetChains resets the ranks that may rest on these beads, and returns the beads from which they can be worked out again.
func (g *graph) forgetChains(level []*Bead) (sources []*Bead, err error) {
	var reset []*Bead
	for len(level) > 0 {
		if err := g.surround(idsOf(level)); err != nil {
			return nil, err
		}
		var next []*Bead
		for _, b := range level {
			if ranked(b) && b.ChainRank < 0 {
				b.ChainRank, reset = 0, append(reset, b)
			} else if !b.Status.Finished() {
				continue
			}
			ahead, err := g.aheadOf(b)
			if err != nil {
				return nil, err
			}
			next = append(next, slices.DeleteFunc(ahead, func(a *Bead) bool { return !ranked(a) })...)
		}
		level = next
	}
	dependents, err := g.dependents(idsOf(reset)...)
	if err != nil {
		return nil, err
	}
	below, err := g.descendants(slices.DeleteFunc(slices.Clone(dependents), func(b *Bead) bool { return !b.Container })...)
	return slices.Concat(reset, dependents, below), err
}

// aheadOf lists the beads whose rank follows from this one's: its blockers, or the children of a container.
func (g *graph) aheadOf(b *Bead) ([]*Bead, error) {
	if !b.Container {
		return g.Blocking(b), nil
	}
	return g.descendants(b)
}

// raiseChains passes ranks on from these beads to all that they wait for.
func (g *graph) raiseChains(level []*Bead) error {
	for len(level) > 0 {
		level = slices.DeleteFunc(level, func(b *Bead) bool { return !ranked(b) })
		// Blockers are mostly older than their dependents, so in this order one pass does nearly all.
		slices.SortFunc(level, func(a, b *Bead) int { return cmp.Compare(b.Seq, a.Seq) })
		level = slices.Compact(level)
		if err := g.surround(idsOf(level)); err != nil {
			return err
		}
		var raised []*Bead
		for _, b := range level {
			more, err := g.raiseAhead(b)
			if err != nil {
				return err
			}
			raised = append(raised, more...)
		}
		level = raised
	}
	return nil
}

// raiseAhead passes one bead's rank on, and returns the beads that must pass theirs on in turn.
func (g *graph) raiseAhead(b *Bead) (raised []*Bead, err error) {
	// Whatever waits for a container waits for all that it holds.
	for up := g.Beads[b.Parent]; up != nil && up.Container; up = g.Beads[up.Parent] {
		b.ChainRank = min(b.ChainRank, up.ChainRank)
	}
	if b.Container {
		return g.childrenToRank(b)
	}
	for _, blocker := range g.Blocking(b) {
		if rank := bead.RankBefore(b.ChainRank); ranked(blocker) && rank < blocker.ChainRank {
			blocker.ChainRank, raised = rank, append(raised, blocker)
		}
	}
	return raised, nil
}

// childrenToRank lists the beads below a container, whether they are stored yet or not.
func (g *graph) childrenToRank(container *Bead) ([]*Bead, error) {
	if _, stored := g.stored[container.ID]; !stored {
		return g.newChildren[container.ID], nil
	}
	below, err := g.descendants(container)
	return slices.Concat(slices.DeleteFunc(below, func(b *Bead) bool { return b.Container }), g.newChildren[container.ID]), err
}

// rankAllChains ranks the beads that were stored before there were ranks.
func rankAllChains(db *gorm.DB) error {
	g := newGraph(db)
	beads, err := g.find(db.Where("status IN ?", bead.Unfinished))
	if err != nil {
		return err
	}
	if err := g.raiseChains(slices.Clone(beads)); err != nil {
		return err
	}
	byRank := map[int][]string{}
	for _, b := range beads {
		if b.Claims > 0 {
			b.ChainRank = bead.RankBegun
		}
		if b.ChainRank != 0 {
			byRank[b.ChainRank] = append(byRank[b.ChainRank], b.ID)
		}
	}
	for rank, ids := range byRank {
		for batch := range slices.Chunk(ids, batchIDs) {
			if err := oneOf(db.Table("beads"), "id", batch).Update("chain_rank", rank).Error; err != nil {
				return err
			}
		}
	}
	return nil
}
