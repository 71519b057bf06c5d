package backlog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/source"
)

var criteriaLabel = pattern(`(?i)^[\W\d_]*(acceptance( criteria)?|(success|exit|completion) criteria|definition of done|done when)[\W_]*(\([^)]*\))?[\W_]*$`)

// markCriteria finds the checkboxes that say when a task is done. They are not tasks themselves.
func markCriteria(lines []line) {
	for i := 0; i < len(lines); i++ {
		label := lines[i]
		if label.inCode || label.box != "" || !criteriaLabel().MatchString(label.text) {
			continue
		}
		under := lines[i+1:]
		if end := slices.IndexFunc(under, label.endedBy); end >= 0 {
			under = under[:end]
		}
		if slices.ContainsFunc(under, func(l line) bool { return l.box != "" }) {
			lines[i].startsCriteria = true
			for j := range under {
				under[j].inCriteria = true
			}
		}
		i += len(under)
	}
}

// endedBy reports whether next no longer stands under l, which is a heading, a list item or a line of text.
func (l line) endedBy(next line) bool {
	switch {
	case next.level > 0:
		return l.level == 0 || next.level <= l.level
	case l.level > 0, next.inCode, strings.TrimSpace(next.text) == "":
		return false
	case next.bullet && !l.bullet:
		return next.indent < l.indent
	}
	return next.indent <= l.indent
}

// verdict is the state of a task that has no checkbox but those of its criteria.
func verdict(criteria []line) bead.Status {
	if slices.ContainsFunc(criteria, line.unfinished) {
		return bead.Open
	}
	return bead.Done
}

// fileCriteria lists the lines of the unmet criteria that belong to no item.
func (o *outline) fileCriteria() (places []int) {
	for _, l := range o.root.criteria {
		if l.unfinished() {
			places = append(places, l.place)
		}
	}
	return places
}

// taskHeader is the front matter of a file that is one task, as Backlog.md and similar tools write it.
type taskHeader struct {
	ID, Title, Status, Priority string
	Labels, Dependencies        []string
}

var taskStatuses = map[string]bead.Status{
	"to_do": bead.Open, "todo": bead.Open, "open": bead.Open, "ready": bead.Open, "pending": bead.Open, "in_progress": bead.Open,
	"done": bead.Done, "closed": bead.Done, "completed": bead.Done, "cancelled": bead.Cancelled, "canceled": bead.Cancelled,
}

// oneTask reads a file that describes a single task: its front matter says so, or all its checkboxes are its criteria.
func oneTask(in Input, front []string, lines []line, o *outline) (item source.Item, isOne bool) {
	var header taskHeader
	// Front matter is free in form, and a key that cannot be read counts as absent.
	_ = yaml.Unmarshal([]byte(strings.Join(front, "\n")), &header)
	title, criteria := cmp.Or(header.Title, o.heading), o.root.criteria
	declared := header.ID != "" && header.Status != "" && (o.root.tasks == 0 || len(criteria) > 0)
	if title == "" || !declared && (len(criteria) == 0 || o.root.tasks > 0) {
		return item, false
	}
	body := slices.DeleteFunc(slices.Clone(lines), func(l line) bool {
		return l.startsCriteria || l.inCriteria || l.level == 1 && l.title == title
	})
	all := slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return !l.inCriteria })
	item = source.Item{ID: header.ID, Labels: header.Labels, Spec: bead.Spec{
		Key: o.root.key(), Title: title, Description: textOf(body), Acceptance: textOf(all), Priority: priorityOf(header.Priority), Where: in.Name,
	}}
	status, known := taskStatuses[word(header.Status)]
	if header.Status == "" {
		status, known = verdict(criteria), true
	}
	switch {
	case status.Finished():
		item.Status, item.Reason, item.Skip = status, "finished in "+in.Name, true
	case !known:
		holdBack(&item, fmt.Sprintf("its status in the file is %.60s", header.Status))
	case len(header.Dependencies) > 0:
		holdBack(&item, fmt.Sprintf("it depends on tasks in other files (%.200s); add them with `ry bead dep add`, and publish it", strings.Join(header.Dependencies, ", ")))
	}
	return item, true
}
