package backlog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/source"
	"railyard/internal/sys/suggest"
)

// usualTag names Taskmaster's first list of tasks, and the only one of a file from before it had tags.
const usualTag = "master"

// tmTask is a task or a subtask in Taskmaster's tasks.json.
type tmTask struct {
	ID                                        tmID
	Title, Description, Details, TestStrategy string
	AcceptanceCriteria                        tmText
	Status, Priority                          string
	Dependencies                              []tmID
	Subtasks                                  []tmTask
}

// tmID is written as a number or as a string. The number 1.0 is task 1, but 1.10 is its tenth subtask.
type tmID string

func (id *tmID) UnmarshalJSON(data []byte) error {
	*id = tmID(strings.Trim(strings.TrimSuffix(string(data), ".0"), `" `))
	return nil
}

// tmText is written as a string or as a list of them.
type tmText string

func (t *tmText) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) == nil {
		*t = tmText(strings.Join(lines, "\n"))
		return nil
	}
	return json.Unmarshal(data, (*string)(t))
}

// taskmasterLists returns a tasks.json's lists of tasks by their tags, and none for any other text.
func taskmasterLists(text string) map[string]json.RawMessage {
	var top map[string]json.RawMessage
	if !strings.HasPrefix(strings.TrimSpace(text), "{") || !strings.Contains(text, `"tasks"`) || json.Unmarshal([]byte(text), &top) != nil {
		return nil
	}
	if top["tasks"] != nil {
		return map[string]json.RawMessage{usualTag: top["tasks"]}
	}
	lists := map[string]json.RawMessage{}
	for tag, value := range top {
		var list struct{ Tasks json.RawMessage }
		if json.Unmarshal(value, &list) == nil && list.Tasks != nil {
			lists[tag] = list.Tasks
		}
	}
	return lists
}

var tasksKey = pattern(`"tasks"\s*:\s*\[`)

// brokenTaskmaster returns the fault in a text that looks like a tasks.json and is not JSON, or else nil.
func brokenTaskmaster(in Input, text string) error {
	syntax, broken := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage)))
	if !broken || !tasksKey().MatchString(text) {
		return nil
	}
	return in.errorf(strings.Count(text[:syntax.Offset], "\n")+1, "this tasks.json is not valid JSON (%v); correct it", syntax)
}

func readTaskmaster(in Input, lists map[string]json.RawMessage) (b Backlog, err error) {
	tags, tag := slices.Sorted(maps.Keys(lists)), cmp.Or(in.Tag, usualTag)
	if in.Tag == "" && len(tags) == 1 {
		tag = tags[0]
	}
	if lists[tag] == nil {
		return b, in.errorf(0, "it has no tag %q, so name one with --tag; %s", tag, suggest.Hint(tag, tags))
	}
	var tasks []tmTask
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(lists[tag], &tasks)); ok {
		return b, in.errorf(0, "%s cannot be a JSON %s in a tasks.json of Taskmaster; correct the file", cmp.Or(wrong.Field, "tasks"), wrong.Value)
	}
	b.Origin = in.Origin
	r := &tmReader{Backlog: &b, in: in, tag: tag, count: map[string]int{}}
	if err := r.add(tasks, source.Item{}, 0); err != nil {
		return b, err
	}
	r.settle()
	if others := slices.DeleteFunc(tags, func(other string) bool { return other == tag }); len(others) > 0 {
		b.notef(in.Name, "only the tag %q is imported; --tag names another (%s)", tag, strings.Join(others, ", "))
	}
	return b, nil
}

// tmReader turns the tasks of one tag into items, whose keys are Taskmaster's whole ids, such as 3.2.
type tmReader struct {
	*Backlog
	in    Input
	tag   string
	count map[string]int // by id, since real files do repeat some
}

func (r *tmReader) add(tasks []tmTask, parent source.Item, depth int) error {
	for _, t := range tasks {
		key := wholeID(parent.Key, string(t.ID))
		if t.ID == "" || strings.TrimSpace(t.Title) == "" || depth > bead.MaxDepth {
			return r.in.errorf(0, "task %q lacks an `id` or a `title`, or is nested more than %d deep; correct the file", key, bead.MaxDepth)
		}
		r.count[key]++
		if r.count[key] > 1 {
			key = fmt.Sprintf("%s (%d)", key, r.count[key])
		}
		item := source.Item{ID: r.tag + ":" + key, Spec: bead.Spec{
			Key: key, Parent: parent.Key, Title: t.Title, Description: t.Description, DesignNotes: t.Details,
			Acceptance: strings.TrimSpace(string(t.AcceptanceCriteria) + "\n\n" + t.TestStrategy),
			Priority:   cmp.Or(priorityOf(t.Priority), parent.Priority), Where: fmt.Sprintf("%s, task %s", r.in.Name, key),
		}}
		if t.Priority != "" && priorityOf(t.Priority) == nil {
			r.notef(item.Where, "its priority %.60q is left out; use high, medium or low", t.Priority)
		}
		for _, id := range t.Dependencies {
			item.BlockedBy = append(item.BlockedBy, string(id))
		}
		switch status, known := taskStatuses[word(cmp.Or(t.Status, "pending"))]; {
		case status.Finished():
			item.Status, item.Reason, item.Skip = status, t.Status+" in Taskmaster", true
		case parent.Skip:
			r.leaveOut(&item, "its task is "+string(parent.Status))
		case !known:
			holdBack(&item, fmt.Sprintf("its status in Taskmaster is %.60s", t.Status))
		}
		r.Items = append(r.Items, item)
		if err := r.add(t.Subtasks, item, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func wholeID(parent, id string) string {
	if parent == "" || strings.Contains(id, ".") {
		return id
	}
	return parent + "." + id
}

// settle does what needs every item. A subtask's bare number means its sibling if it has that one, and otherwise a task.
func (r *tmReader) settle() {
	parents, busy := parentsIn(r.Items, func(source.Item) bool { return true }), parentsIn(r.Items, unfinished)
	for i := range r.Items {
		item := &r.Items[i]
		written := item.BlockedBy
		item.BlockedBy = nil
		for _, id := range written {
			switch sibling := wholeID(item.Parent, id); {
			case r.count[sibling] > 0:
				item.BlockedBy = append(item.BlockedBy, sibling)
			case r.count[id] > 0:
				item.BlockedBy = append(item.BlockedBy, id)
			case !item.Skip:
				r.notef(item.Where, "%.60q does not wait for %.60s, which is not in the file", item.Title, id)
			}
		}
		if parents[item.Key] && !busy[item.Key] {
			holdBack(item, "all its subtasks are finished, so nothing may be left of it; publish or cancel it")
		}
	}
	dropFamilyBlocks(r.Items)
	draftBelowDrafts(r.Items)
}
