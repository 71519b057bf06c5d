package backlog

import (
	"slices"
	"strings"
)

// spec-kit's tasks.md numbers its tasks T001 and up, and groups them in phases. Everything
// happens in the order written, except that neighbouring tasks marked [P] may run at once.

var (
	specKitTask  = pattern(`^[*\[]*T(\d{3}|XXX)`)
	specKitPhase = pattern(`(?i)\bphase\b`)
	failingFirst = pattern(`(?i)\b(must|they|tests) fail\b`)
)

func (n *node) isNumberedTask() bool { return n.box != "" && specKitTask().MatchString(n.title) }

func (n *node) isParallel() bool { return n.box != "" && strings.Contains(n.title, "[P]") }

func (n *node) isPhase() bool { return n.box == "" && specKitPhase().MatchString(n.title) }

func (o *outline) isSpecKit() bool {
	work := o.root.work()
	return slices.ContainsFunc(work, (*node).isNumberedTask) &&
		slices.ContainsFunc(work, func(n *node) bool { return n.isPhase() || n.isParallel() })
}

// keepPhasesOnly leaves out the sections in which the plan checks itself.
func (b *Backlog) keepPhasesOnly(in Input, o *outline) {
	o.root.children = slices.DeleteFunc(o.root.children, func(n *node) bool {
		aside := n.box == "" && !n.isPhase() && !slices.ContainsFunc(n.work(), (*node).isNumberedTask)
		if aside && n.open > 0 {
			b.notef(in.where(n.place), "%.80q is left out, because it is no phase and has no numbered task", n.title)
		}
		return aside
	})
	for _, n := range o.root.work() {
		if n.box == "" && n.open > 0 && failingFirst().MatchString(n.title+"\n"+strings.Join(n.text, "\n")) {
			b.notef(in.where(n.place), "the plan asks for tests that fail at first, but a bead lands only if the tests pass; join each such task with the one that makes it pass")
			return
		}
	}
}

// inSequence makes each step under a node wait for the one before. A step is one task or section, or a run of parallel tasks.
func (o *ordering) inSequence(parent *node) {
	// A finished step makes no bead, so the next one also waits for the last step that is unfinished.
	var previous, unfinished []*node
	for rest := parent.parts(); len(rest) > 0; {
		size := 1
		for size < len(rest) && rest[0].isParallel() && rest[size].isParallel() {
			size++
		}
		step := rest[:size]
		for _, n := range step {
			o.wait(n, previous)
			o.wait(n, unfinished)
			o.inSequence(n)
		}
		switch isOpen := func(n *node) bool { return n.open > 0 }; {
		case slices.ContainsFunc(step, isOpen):
			unfinished = nil
		case slices.ContainsFunc(previous, isOpen):
			unfinished = previous
		}
		previous, rest = step, rest[size:]
	}
}

// parts lists a node's children. The unfinished items under a ticked one take its place, as their beads will.
func (n *node) parts() (parts []*node) {
	for _, child := range n.children {
		if child.box.Finished() && child.open > 0 {
			parts = append(parts, child.parts()...)
		} else {
			parts = append(parts, child)
		}
	}
	return parts
}
