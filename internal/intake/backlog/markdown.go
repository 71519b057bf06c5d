package backlog

import (
	"fmt"
	"strconv"
	"strings"

	"railyard/internal/config/yamlfile"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/source"
)

const maxLines = 1_000_000

// node is a heading or a list item, with the lines of text under it.
type node struct {
	mark
	line   int
	parent *node
	text   []string
	tasks  int // checkboxes at or below it
	open   int // those of them that are not ticked
}

// outline reads Markdown by lines and indentation. CommonMark's rules would
// turn a checklist that is indented a little too far into a block of code.
type outline struct {
	nodes []*node
	path  []*node // from the outermost heading to the latest item
	blank bool    // the previous line was blank
}

// readMarkdown makes a task of each checkbox, and an epic of each heading or plain item that has some below it.
func readMarkdown(name, text string) ([]source.Item, error) {
	if strings.Count(text, "\n") > maxLines {
		return nil, &yamlfile.Error{File: name, Msg: fmt.Sprintf("it has more than the limit of %d lines; split it", maxLines)}
	}
	var o outline
	for _, l := range scan(text) {
		o.add(l)
		if len(o.path) > bead.MaxDepth {
			return nil, &yamlfile.Error{File: name, Line: l.number, Msg: fmt.Sprintf("items are nested deeper than the limit of %d levels; flatten them", bead.MaxDepth)}
		}
	}
	o.dropTitle()
	items := o.items(name)
	if len(items) == 0 {
		return nil, &yamlfile.Error{File: name, Msg: "there is no checklist; write each piece of work as `- [ ] title`"}
	}
	return items, nil
}

func (o *outline) add(l line) {
	blank := strings.TrimSpace(l.text) == ""
	switch {
	case l.level > 0:
		o.leave(func(n *node) bool { return n.level == 0 || n.level >= l.level })
		o.push(l)
	case l.bullet:
		o.leave(func(n *node) bool { return n.level == 0 && n.indent+1 >= l.indent })
		o.push(l)
	default:
		// Text that follows an item directly belongs to it, however it is indented.
		if o.blank && !blank && !l.inCode {
			o.leave(func(n *node) bool { return n.level == 0 && n.indent >= l.indent })
		}
		if len(o.path) > 0 {
			n := o.path[len(o.path)-1]
			n.text = append(n.text, l.text)
		}
	}
	o.blank = blank
}

// leave ends the innermost nodes. One that turned out to hold no checkbox was only text of its parent's.
func (o *outline) leave(over func(*node) bool) {
	for len(o.path) > 0 && over(o.path[len(o.path)-1]) {
		n := o.path[len(o.path)-1]
		o.path = o.path[:len(o.path)-1]
		if n.tasks == 0 && n.box == "" && n.parent != nil {
			n.parent.text = append(append(n.parent.text, n.raw), n.text...)
		}
	}
}

func (o *outline) push(l line) {
	n := &node{mark: l.mark, line: l.number}
	if len(o.path) > 0 {
		n.parent = o.path[len(o.path)-1]
	}
	o.nodes, o.path = append(o.nodes, n), append(o.path, n)
	for up := n; up != nil && n.box != "" && n.title != ""; up = up.parent {
		up.tasks++
		if n.box == bead.Open {
			up.open++
		}
	}
}

// dropTitle ends the outline. A first heading that is the only one of level 1 names the file, and not an epic.
func (o *outline) dropTitle() {
	o.leave(func(*node) bool { return true })
	if len(o.nodes) == 0 || o.nodes[0].level != 1 || o.nodes[0].box != "" {
		return
	}
	for _, n := range o.nodes[1:] {
		if n.level == 1 {
			return
		}
	}
	o.nodes[0].title = ""
}

func (o *outline) items(name string) (items []source.Item) {
	for _, n := range o.nodes {
		if n.tasks == 0 || n.title == "" {
			continue
		}
		item := source.Item{Spec: bead.Spec{
			Key: strconv.Itoa(n.line), Title: n.title, Description: dedent(n.text), Where: fmt.Sprintf("%s:%d", name, n.line),
		}}
		for up := n.parent; up != nil && item.Parent == ""; up = up.parent {
			if up.title != "" {
				item.Parent = strconv.Itoa(up.line)
			}
		}
		switch {
		case n.box == "":
			item.Type, item.Labels, item.Skip = bead.Epic, []string{n.title}, n.open == 0
		case n.box.Finished():
			item.Status, item.Reason, item.Skip = n.box, "ticked off in "+name, true
		}
		items = append(items, item)
	}
	return items
}

// dedent joins lines without the indentation that they share.
func dedent(lines []string) string {
	shared := -1
	for _, text := range lines {
		if indent, rest := cutIndent(text); rest != "" && (shared < 0 || indent < shared) {
			shared = indent
		}
	}
	var out strings.Builder
	for _, text := range lines {
		if indent, rest := cutIndent(text); rest != "" {
			out.WriteString(strings.Repeat(" ", indent-shared) + rest)
		}
		out.WriteByte('\n')
	}
	return strings.Trim(out.String(), "\n")
}
