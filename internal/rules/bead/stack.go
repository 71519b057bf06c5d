package bead

import (
	"cmp"
	"slices"
)

// Layer is the work of one queued bead, as another bead was built on it.
type Layer struct {
	Bead   string `json:"bead"`
	Branch string `json:"branch"`
	Commit string `json:"commit"`
	Base   string `json:"base"` // the layer's own changes are those from Base to Commit
}

// Stack lists the layers under a bead's work, lowest first.
type Stack []Layer

// IDs names the beads of a stack.
func (s Stack) IDs() []string {
	ids := make([]string, len(s))
	for i, layer := range s {
		ids[i] = layer.Bead
	}
	return ids
}

// Layer is the work that a bead has handed in.
func (b *Bead) Layer() Layer {
	return Layer{Bead: b.ID, Branch: b.Branch, Commit: b.Commit, Base: b.Flow.Base}
}

// With adds a queued bead's work to a stack, above whatever that work is built on.
func (s Stack) With(b *Bead) Stack {
	for _, layer := range append(slices.Clone(b.Flow.Stack), b.Layer()) {
		if !slices.ContainsFunc(s, func(l Layer) bool { return l.Bead == layer.Bead }) {
			s = append(slices.Clip(s), layer)
		}
	}
	return s
}

// Releases reports whether the bead's dependents may start on its work while that is in the merge queue.
func (b *Bead) Releases() bool { return b.Status == Merging && b.Flow.Releases }

// ComparePlaces orders the merge queue. A bead that has resolved a conflict has kept its place.
func ComparePlaces(a, b *Bead) int {
	return cmp.Compare(cmp.Or(a.Flow.Place, a.QueueSeq), cmp.Or(b.Flow.Place, b.QueueSeq))
}

// Blocking lists the unfinished blockers of a bead and of the containers above it.
func (g Graph) Blocking(b *Bead) (blockers []*Bead) {
	for _, w := range g.Waits(b) {
		if w.Kind == ForBlocker {
			blockers = append(blockers, w.On)
		}
	}
	return blockers
}

// Current brings a stack up to date with its beads, which the graph must hold. Work that has been handed in anew replaces
// the earlier version. Work that has landed is dropped, and so is work that may never land.
func (g Graph) Current(s Stack) (current Stack) {
	for _, layer := range s {
		switch b := g.Beads[layer.Bead]; {
		case b == nil:
		case b.Status == Merging:
			current = append(current, b.Layer())
		case b.Status.Waiting() || b.Status.Taken():
			current = append(current, layer)
		}
	}
	return current
}
