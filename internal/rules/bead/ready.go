package bead

import "slices"

// Graph is the part of a yard's beads that a rule needs: a bead, its
// ancestors, and the blockers of each.
type Graph struct {
	Beads    map[string]*Bead
	Blockers map[string][]string
}

// WaitKind is a reason that a bead cannot be claimed yet.
type WaitKind int

// The reasons.
const (
	ForBlocker  WaitKind = iota // On is an unfinished blocker of Via, the bead or a container above it
	ForParent                   // On is a container above it that is a draft or blocked
	ForChildren                 // On is the bead itself
)

// Wait is one thing that stands between a bead and a claim.
type Wait struct {
	Kind    WaitKind
	On, Via *Bead
}

// Ready is the one definition of a bead that may be claimed.
func (g Graph) Ready(b *Bead) bool {
	return b.Status.Waiting() && !b.Container && !slices.ContainsFunc(g.Waits(b), func(w Wait) bool { return !w.Stackable() })
}

// Stackable reports whether the wait delays only the bead's landing, because the bead can start on its blocker's queued work.
func (w Wait) Stackable() bool { return w.Kind == ForBlocker && w.On.Releases() }

// Waits lists what holds a bead back, whatever its own status.
func (g Graph) Waits(b *Bead) []Wait {
	waits := g.blockerWaits(b)
	if b.OpenChildren > 0 {
		waits = append(waits, Wait{Kind: ForChildren, On: b})
	}
	for up := g.Beads[b.Parent]; up != nil; up = g.Beads[up.Parent] {
		if !up.Container {
			break
		}
		if up.Status == Draft || up.Status == Blocked {
			waits = append(waits, Wait{Kind: ForParent, On: up})
		}
		waits = append(waits, g.blockerWaits(up)...)
	}
	return waits
}

// HasBlockers reports whether one of the bead's own blockers is unfinished.
func (g Graph) HasBlockers(b *Bead) bool { return len(g.blockerWaits(b)) > 0 }

func (g Graph) blockerWaits(b *Bead) []Wait {
	var waits []Wait
	for _, id := range g.Blockers[b.ID] {
		if blocker := g.Beads[id]; !blocker.Status.Finished() {
			waits = append(waits, Wait{Kind: ForBlocker, On: blocker, Via: b})
		}
	}
	return waits
}

// CountChild adds a child of this status to the bead's counts, or with -1 takes one away.
func (b *Bead) CountChild(status Status, by int) {
	if status == Done {
		b.DoneChildren += by
	} else if !status.Finished() {
		b.OpenChildren += by
	}
}

// Landable drops from the merge queue the beads with a blocker that is not on its way to landing before them.
// The graph must hold the blockers of all of them. A bead that is being pushed is past waiting.
func (g Graph) Landable(queue []*Bead) []*Bead {
	queue = slices.Clone(queue)
	for before := -1; before != len(queue); {
		before = len(queue)
		coming := map[*Bead]bool{}
		for _, b := range queue {
			coming[b] = true
		}
		queue = slices.DeleteFunc(queue, func(b *Bead) bool {
			return b.Candidate == "" && slices.ContainsFunc(g.Blocking(b), func(blocker *Bead) bool { return !coming[blocker] })
		})
	}
	return queue
}
