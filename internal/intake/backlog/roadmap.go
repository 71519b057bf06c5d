package backlog

import (
	"slices"

	"railyard/internal/rules/bead"
)

// A roadmap often lists its phases as checkboxes, and then gives each a section of its own with the work in it.

// placeholder is the title of an item that only keeps a place for work which is not planned yet.
var placeholder = pattern(`(?i)^\W*(tb[ad]|to be (decided|defined|determined|planned))\b[\W_]*(\(.*)?$`)

// dropContents takes out each checkbox that only repeats the numbered heading of an unfinished section, since its bead would
// do that section's work again. It returns their lines.
func (o *outline) dropContents() (places []int) {
	work := o.root.work()
	sections := map[string]*node{}
	for _, n := range work {
		if n.level > 0 && n.open > 0 && labelOf(n.title) != "" {
			sections[plain(n.title)] = n
		}
	}
	for _, n := range work {
		repeats := func(name string) bool { return sections[name] != nil && !n.isBelow(sections[name]) }
		if len(sections) == 0 || n.level > 0 || n.box != bead.Open || len(n.children) > 0 || !slices.ContainsFunc(n.names(), repeats) {
			continue
		}
		places, n.dropped = append(places, n.place), true
		for up := n.parent; up != nil; up = up.parent {
			up.tasks, up.open = up.tasks-1, up.open-1
		}
	}
	for _, n := range append(work, o.root) {
		n.children = slices.DeleteFunc(n.children, func(child *node) bool { return child.dropped })
	}
	return places
}

func (n *node) isBelow(other *node) bool {
	return n.parent != nil && (n.parent == other || n.parent.isBelow(other))
}

// unorderedPhases lists the lines of the unfinished phases that would start beside an earlier one, as they state no dependency.
func unorderedPhases(work []*node) (places []int) {
	begun := map[*node]bool{} // by parent
	for _, n := range work {
		if !n.isPhase() || n.open == 0 || labelOf(n.title) == "" {
			continue
		}
		if begun[n.parent] && len(n.after) == 0 {
			places = append(places, n.place)
		}
		begun[n.parent] = true
	}
	return places
}
