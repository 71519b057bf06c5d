package backlog

import (
	"cmp"
	"slices"
	"strings"
)

// maxLinks bounds the dependencies of a Markdown file, in which one short line can stand for very many.
const maxLinks = 1_000_000

const dependsOn = `(?:depends?\pZ+on|blocked\pZ+by|(?:dependencies|depends|deps|prerequisites?|requires|after)[*_]*:)[*_:\s]*`

var (
	// In a title the words may stand anywhere. In the text under it they open a line or a bracket, since elsewhere they are prose.
	statedInTitle = pattern(`(?i)(not |longer |nothing )?\b` + dependsOn + `([^)\];]*)`)
	statedInLine  = pattern(`(?im)^[\W_]*?()` + dependsOn + `(.*)`)
	statedInAside = pattern(`(?i)\(()` + dependsOn + `([^);]*)`)

	// A label is the name that an item goes by, at the start of its title: T012, Task 3, 2.1, Phase 2, AUTH-7 or **user_model**.
	numberLabel = pattern(`^[\W_]*(?:requires |completion of )?(?:(?:task|step|item)s? ?#?)?((?:phase |[a-z]{1,12}-?)?\d+(?:\.\d+)*[a-z]?)\b`)
	boldLabel   = pattern("^(?:\\*\\*|`)(.+?)(?:\\*\\*|`)")
	separator   = pattern(`\s*(?:,|&|\+|\band\b)\s*`)
	rangeMark   = pattern(`\d\s*(-|–|—|\.\.|\bto\b|\bthrough\b)\s*`)
	nothing     = pattern(`^\W*(none|nothing|n/a|no\b.*)?\W*$|^(none|nothing)\b`)
)

// ordering works out what the items of a Markdown file wait for.
type ordering struct {
	named map[string][]*node // by label and by title
	links int
}

// order keeps the order that the file states.
func (b *Backlog) order(in Input, o *outline, work []*node, specKit bool) error {
	order := &ordering{named: map[string][]*node{}}
	if specKit {
		order.inSequence(o.root)
	}
	for _, n := range work {
		for _, name := range n.names() {
			order.named[name] = append(order.named[name], n)
		}
	}
	for _, n := range work {
		for _, stated := range n.dependencies() {
			found, unknown := order.resolve(n, stated)
			if later := func(other *node) bool { return other.place > n.place }; specKit && slices.ContainsFunc(found, later) {
				found = slices.DeleteFunc(found, later)
				b.notef(in.where(n.place), "%.60q depends on a later task, and the plan's own order is kept instead", n.title)
			}
			if len(unknown) > 0 && n.open > 0 {
				b.notef(in.where(n.place), "%.60q does not wait for %.60q, which names no single item of the file", n.title, strings.Join(unknown, ", "))
			}
			order.wait(n, found)
		}
		if order.links > maxLinks {
			return in.errorf(0, "its items have more than the limit of %d dependencies; split it", maxLinks)
		}
	}
	return nil
}

func (o *ordering) wait(n *node, others []*node) {
	o.links += len(others)
	if o.links <= maxLinks {
		n.after = append(n.after, others...)
	}
}

// plain is a title or a reference without its letter case, emphasis and final punctuation.
func plain(text string) string {
	return strings.Trim(strings.Join(strings.Fields(strings.ToLower(text)), " "), " *_`\"'“”.,:(-–—")
}

func labelOf(text string) string {
	if found := numberLabel().FindStringSubmatch(strings.Replace(plain(text), "phases ", "phase ", 1)); found != nil {
		return found[1]
	}
	return ""
}

// names lists what other items may call a node.
func (n *node) names() []string {
	title := n.title
	if at := statedInTitle().FindStringIndex(title); at != nil {
		title = title[:at[0]]
	}
	names := []string{plain(title), cmp.Or(labelOf(title), n.number)}
	if bold := boldLabel().FindStringSubmatch(title); bold != nil {
		names = append(names, plain(bold[1]))
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// dependencies returns what follows each "depends on" in a node.
func (n *node) dependencies() (stated []string) {
	text := strings.Join(n.text, "\n")
	found := statedInLine().FindAllStringSubmatch(text, -1)
	if n.box != "" && !strings.HasPrefix(strings.TrimSpace(text), "(") {
		found = append(found, statedInAside().FindAllStringSubmatch(text, -1)...)
	}
	for _, match := range append(statedInTitle().FindAllStringSubmatch(n.title, -1), found...) {
		if denied := match[1] != ""; !denied && !nothing().MatchString(plain(match[2])) {
			stated = append(stated, strings.TrimRight(match[2], ")"))
		}
	}
	slices.Sort(stated)
	return slices.Compact(stated)
}

// resolve finds the items in a list such as "T001, T003-T005 and Login page".
func (o *ordering) resolve(from *node, stated string) (found []*node, unknown []string) {
	if whole := o.find(from, plain(stated)); whole != nil {
		return []*node{whole}, nil
	}
	for _, part := range separator().Split(plain(stated), -1) {
		part = plain(part)
		one := cmp.Or(o.find(from, part), o.find(from, labelOf(part)))
		switch run := o.findRange(from, part); {
		case run != nil:
			found = append(found, run...)
		case one != nil:
			found = append(found, one)
		case part != "":
			unknown = append(unknown, part)
		}
	}
	return found, unknown
}

// maxNamesakes is how many items of one name are searched for a sibling.
const maxNamesakes = 1000

// find returns the only item of that name in the file, or else the only one among from's siblings.
func (o *ordering) find(from *node, name string) *node {
	named := o.named[name]
	if len(named) > 1 && len(named) <= maxNamesakes {
		named = slices.DeleteFunc(slices.Clone(named), func(n *node) bool { return n.parent != from.parent })
	}
	if len(named) != 1 {
		return nil
	}
	return named[0]
}

// findRange returns the tasks from one label to another, or nil if part is no range.
func (o *ordering) findRange(from *node, part string) []*node {
	at := rangeMark().FindStringSubmatchIndex(part)
	if at == nil || o.links > maxLinks {
		return nil
	}
	// The end of "phases 1-3" or "T001-003" leaves out what it shares with the start.
	start, end := labelOf(part[:at[2]]), labelOf(part[at[1]:])
	first, last := o.find(from, start), cmp.Or(o.find(from, strings.TrimRight(start, "0123456789")+end), o.find(from, end))
	if first == nil || last == nil || first.place > last.place {
		return nil
	}
	top := first.parent
	for top != last.parent && top.parent != nil {
		top = top.parent
	}
	return slices.DeleteFunc(top.work(), func(n *node) bool {
		return n.place < first.place || n.place > last.place || (n.box == "") != (first.box == "")
	})
}
