package backlog

import (
	"slices"
	"strings"

	"railyard/internal/rules/bead"
)

// node is a heading or a list item, with what stands under it.
type node struct {
	mark
	place    int
	parent   *node
	children []*node // those that are work or hold some
	text     []string
	criteria []line
	tasks    int     // the pieces of work at or below it
	open     int     // those of them that are unfinished
	after    []*node // what it waits for
	dropped  bool    // it only repeats a heading
}

// outline reads Markdown by lines and indentation. CommonMark's rules would
// turn a checklist that is indented a little too far into a block of code.
type outline struct {
	root    *node   // the file itself, which has no title
	heading string  // the first heading, if it is the only one of level 1
	path    []*node // from the root to the latest item
	blank   bool    // the previous line was blank
	// The lines of items that look like work and are not taken for it.
	plain, legend []int
}

func outlineOf(in Input, lines []line) (*outline, error) {
	o := &outline{root: &node{mark: mark{level: -1}}}
	o.path = []*node{o.root}
	title := titleLine(lines)
	for i, l := range lines {
		if i == title {
			o.heading = l.title
			continue
		}
		o.add(l)
		if len(o.path)-1 > bead.MaxDepth {
			return nil, in.errorf(l.place, "items are nested deeper than the limit of %d levels; flatten them", bead.MaxDepth)
		}
	}
	o.leave(func(*node) bool { return true })
	return o, nil
}

// titleLine finds the heading that names the file, and not an epic: the first one, if no other has level 1. It returns -1 if there is none.
func titleLine(lines []line) int {
	first := slices.IndexFunc(lines, func(l line) bool { return l.level > 0 || l.bullet })
	if first < 0 || lines[first].level != 1 || lines[first].box != "" || slices.ContainsFunc(lines[first+1:], func(l line) bool { return l.level == 1 }) {
		return -1
	}
	return first
}

func (o *outline) latest() *node { return o.path[len(o.path)-1] }

func (o *outline) add(l line) {
	blank := strings.TrimSpace(l.text) == ""
	switch {
	case l.inCriteria:
	case l.level > 0:
		o.leave(func(n *node) bool { return n.level == 0 || n.level >= l.level })
	case l.bullet:
		o.leave(func(n *node) bool { return n.level == 0 && n.indent+1 >= l.indent })
	case o.blank && !blank && !l.inCode:
		// Text that follows an item directly belongs to it, however it is indented.
		o.leave(func(n *node) bool { return n.level == 0 && n.indent >= l.indent })
	}
	switch n := o.latest(); {
	case l.startsCriteria:
	case l.inCriteria:
		n.criteria = append(n.criteria, l)
	case l.box != "" && isLegend(n.title, l.title):
		o.legend = append(o.legend, l.place)
	case l.level > 0 || l.bullet:
		o.path = append(o.path, &node{mark: l.mark, place: l.place, parent: n})
	default:
		n.text = append(n.text, l.text)
	}
	o.blank = blank
}

var legendHeading = pattern(`(?i)^\W*((status|task) )?(legend|key)\W*$`)

func isLegend(heading, item string) bool {
	return strings.HasPrefix(item, "= ") || legendHeading().MatchString(heading)
}

// leave ends the innermost nodes.
func (o *outline) leave(over func(*node) bool) {
	for len(o.path) > 1 && over(o.latest()) {
		n := o.latest()
		o.path = o.path[:len(o.path)-1]
		o.end(n)
	}
}

// end counts a node's work towards its parent. A node that turned out to hold none was only text of its parent's.
func (o *outline) end(n *node) {
	up := n.parent
	if n.box == "" && n.tasks == 0 && len(n.criteria) > 0 {
		n.box = verdict(n.criteria)
	}
	if n.box != "" && n.title != "" {
		n.tasks++
		if n.unfinished() {
			n.open++
		}
	}
	up.tasks, up.open = up.tasks+n.tasks, up.open+n.open
	switch {
	case n.title == "" && n.tasks > 0:
		for _, child := range n.children {
			child.parent, up.children = up, append(up.children, child)
		}
	case n.tasks > 0:
		up.children = append(up.children, n)
	case n.box == "":
		up.text = append(append(up.text, n.raw), n.text...)
		if n.bullet && up.level != 0 && up.box == "" && len(up.criteria) == 0 {
			o.plain = append(o.plain, n.place)
		}
	}
}

// work lists the tasks and epics below a node, in the file's order.
func (n *node) work() (all []*node) {
	for _, child := range n.children {
		all = append(append(all, child), child.work()...)
	}
	return all
}
