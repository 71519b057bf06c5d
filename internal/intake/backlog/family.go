package backlog

import (
	"iter"
	"slices"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/source"
)

// family finds a listing's items by their keys.
type family map[string]*source.Item

func familyOf(items []source.Item) family {
	f := family{}
	for i := range items {
		f[items[i].Key] = &items[i]
	}
	return f
}

// above yields an item's ancestors, nearest first.
func (f family) above(item *source.Item) iter.Seq[*source.Item] {
	return func(yield func(*source.Item) bool) {
		up := f[item.Parent]
		for depth := 0; up != nil && depth <= bead.MaxDepth && yield(up); depth++ {
			up = f[up.Parent]
		}
	}
}

// holds reports whether lower is upper, or is anywhere below it.
func (f family) holds(upper, lower *source.Item) bool {
	for up := range f.above(lower) {
		if up == upper {
			return true
		}
	}
	return upper == lower
}

// dropFamilyBlocks removes blocks between an item and its ancestors. Here a
// parent waits for its children anyway, and either block would make a cycle.
func dropFamilyBlocks(items []source.Item) {
	f := familyOf(items)
	for i := range items {
		item := &items[i]
		item.BlockedBy = slices.DeleteFunc(item.BlockedBy, func(on string) bool {
			return f[on] != nil && (f.holds(f[on], item) || f.holds(item, f[on]))
		})
	}
}

// draftBelowDrafts keeps the parts of an item from starting while the item itself waits for a person.
func draftBelowDrafts(items []source.Item) {
	f := familyOf(items)
	for i := range items {
		for up := range f.above(&items[i]) {
			if up.Status == bead.Draft && !up.Skip {
				holdBack(&items[i], "")
			}
		}
	}
}

// holdBack makes a draft of an unfinished item. One that is a draft already keeps its reason.
func holdBack(item *source.Item, reason string) {
	if !item.Skip && item.Status != bead.Draft {
		item.Status, item.Reason = bead.Draft, reason
	}
}

// leaveOut keeps an unfinished item from becoming a bead, and cancels the bead that an earlier import made of it.
func (b *Backlog) leaveOut(item *source.Item, reason string) {
	if !item.Skip {
		item.Skip, item.Status, item.Reason = true, bead.Cancelled, reason
		b.notef(item.Where, "%.80q is left out, because %s", item.Title, reason)
	}
}
