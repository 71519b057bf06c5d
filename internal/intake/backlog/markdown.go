package backlog

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/source"
)

const (
	maxLines   = 1_000_000
	namedLines = 5   // how many lines a note names
	cutTitle   = 200 // the characters that stay of a title that is too long to store
)

// readMarkdown makes a task of each checkbox, and an epic of each heading or plain item that has some below it.
func readMarkdown(in Input, text string) (b Backlog, err error) {
	if strings.Count(text, "\n") > maxLines {
		return b, in.errorf(0, "it has more than the limit of %d lines; split it", maxLines)
	}
	b.Origin, b.Freehand = in.Origin, true
	all := strings.Split(text, "\n")
	lines := scan(all)
	o, err := outlineOf(in, lines)
	if err != nil {
		return b, err
	}
	if task, isOne := oneTask(in, all[:frontMatter(all)], lines, o); isOne {
		b.Items = []source.Item{task}
		return b, nil
	}
	specKit := o.isSpecKit()
	if specKit {
		b.keepPhasesOnly(in, o)
	}
	if o.root.tasks == 0 {
		return b, in.errorf(0, "there is no checklist; write each piece of work as `- [ ] title`, or give a file that is one task a `# title`")
	}
	b.noteLines(in, o.dropContents(), "checkboxes that only repeat the heading of a section are left out")
	work := o.root.work()
	if err := b.order(in, o, work, specKit); err != nil {
		return b, err
	}
	for _, n := range work {
		b.Items = append(b.Items, n.item(in))
	}
	dropFamilyBlocks(b.Items)
	draftBelowDrafts(b.Items)
	if !specKit {
		b.noteLines(in, o.plain, "list items without a checkbox are text, and not work")
		b.noteLines(in, unorderedPhases(work), "phases do not wait for earlier ones unless a line such as `Depends on: Phase 1` says so")
	}
	b.noteLines(in, o.legend, "checkboxes that explain the file's marks are left out")
	b.noteLines(in, o.fileCriteria(), "the acceptance criteria of the file as a whole are left out")
	b.noteLines(in, strayBoxes(lines), "checkboxes in code blocks, tables and quotes are text, and not work")
	return b, nil
}

func (b *Backlog) noteLines(in Input, places []int, what string) {
	if len(places) == 0 {
		return
	}
	slices.Sort(places)
	var named []string
	for _, place := range places[:min(len(places), namedLines)] {
		named = append(named, strconv.Itoa(place))
	}
	list := "line " + named[0]
	if len(places) > 1 {
		list = "lines " + strings.Join(named, ", ")
	}
	if len(places) > namedLines {
		list += fmt.Sprintf(" and %d more", len(places)-namedLines)
	}
	b.notef(in.Name, "%s (%s)", what, list)
}

var strayBox = pattern(`^[\s>]*([-*+]|\d+[.)]) \[ \] |\|\s*(- )?\[ \]`)

func strayBoxes(lines []line) (places []int) {
	for _, l := range lines {
		if l.box == "" && strings.Contains(l.text, "[ ]") && strayBox().MatchString(l.text) {
			places = append(places, l.place)
		}
	}
	return places
}

func (n *node) key() string { return strconv.Itoa(n.place) }

func (n *node) item(in Input) source.Item {
	item := source.Item{Spec: bead.Spec{
		Key: n.key(), Title: n.title, Description: dedent(n.text), Acceptance: textOf(n.criteria), Priority: n.priority(), Where: in.where(n.place),
	}}
	if title := []rune(n.title); len(title) > bead.MaxTitle {
		item.Title, item.Description = string(title[:cutTitle])+"…", strings.TrimSpace(n.title+"\n"+item.Description)
	}
	if n.parent.title != "" {
		item.Parent = n.parent.key()
	}
	for _, other := range n.after {
		item.BlockedBy = append(item.BlockedBy, other.key())
	}
	switch {
	case n.box == "":
		item.Type, item.Labels, item.Skip = bead.Epic, []string{n.title}, n.open == 0
	case n.box.Finished():
		item.Status, item.Reason, item.Skip = n.box, "ticked off in "+in.Name, true
	case n.box == bead.Draft:
		holdBack(&item, fmt.Sprintf("its box is marked [%s], and only you know what is left of it; publish or cancel it", n.odd))
	case len(n.children) == 0 && placeholder().MatchString(n.title):
		holdBack(&item, "its title only keeps a place for work that is not planned yet; write it and publish it, or cancel it")
	}
	return item
}

var (
	headingPriority = pattern(`(?i)\bP(\d)\b|\b(critical|high|medium|low)[ -]priority\b|\bpriority\W+(critical|high|medium|low)\b`)
	itemPriority    = pattern(`(?i)^\**P(\d)\**(?::| [-–—])|[\[(](?:priority: )?P(\d)[\]),]|\(priority: (critical|high|medium|low)\)`)

	priorityWords = map[string]int{"critical": 0, "urgent": 0, "high": 1, "medium": 2, "low": 3}
)

// priority is the one that the node's title states, or else the nearest title above it.
func (n *node) priority() *int {
	for ; n != nil; n = n.parent {
		stated := headingPriority()
		if n.box != "" {
			stated = itemPriority()
		}
		if found := stated.FindStringSubmatch(n.title); found != nil {
			return priorityOf(cmp.Or(found[1:]...))
		}
	}
	return nil
}

// priorityOf reads a digit, P1 or a word such as "high". It returns nil for anything else.
func priorityOf(written string) *int {
	if p, known := priorityWords[word(written)]; known {
		return &p
	}
	if p, err := strconv.Atoi(strings.TrimPrefix(word(written), "p")); err == nil && p >= 0 {
		return new(min(p, bead.LastPriority))
	}
	return nil
}

func textOf(lines []line) string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = l.text
	}
	return dedent(texts)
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
