package backlog

import (
	"slices"
	"strings"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/source"
)

// nestBD gives each item its parent. Over time, bd and its users have written that down in several ways, and the surest comes first.
func nestBD(issues []bdIssue, items []source.Item) {
	f := familyOf(items)
	adopt := func(parent string, child *source.Item) bool {
		free := child.Parent == "" && (f[parent] == nil || !f.holds(child, f[parent]))
		if free {
			child.Parent = parent
		}
		return free || child.Parent == parent
	}
	isPartOfEpic := func(epic *source.Item, key string) bool {
		return epic.Type == bead.Epic && f[key] != nil && f[key].Type != bead.Epic
	}
	for i, issue := range issues {
		items[i].Parent = strings.TrimSpace(issue.Parent)
	}
	for i, issue := range issues {
		item := &items[i]
		for _, dep := range issue.Dependencies {
			if word(dep.Type) != "parent_child" {
				continue
			}
			// At first the link ran from the epic to its task.
			on, nested := strings.TrimSpace(dep.On), false
			if isPartOfEpic(item, on) {
				nested = adopt(item.Key, f[on])
			} else {
				nested = adopt(on, item)
			}
			if !nested && on != item.Key {
				item.RelatesTo = append(item.RelatesTo, on)
			}
		}
	}
	// The id bd-7.2 names the second child of bd-7.
	for i := range items {
		if dot := strings.LastIndex(items[i].Key, "."); dot > 0 && f[items[i].Key[:dot]] != nil {
			adopt(items[i].Key[:dot], &items[i])
		}
	}
	// An epic without children may instead be blocked by its tasks.
	parents := parentsIn(items, func(source.Item) bool { return true })
	for i := range items {
		for _, key := range items[i].BlockedBy {
			if isPartOfEpic(&items[i], key) && !parents[items[i].Key] {
				adopt(items[i].Key, f[key])
			}
		}
	}
}

// parentsIn returns the keys of the items that have a child that counts.
func parentsIn(items []source.Item, counts func(source.Item) bool) map[string]bool {
	parents := map[string]bool{}
	for _, item := range items {
		if counts(item) {
			parents[item.Parent] = true
		}
	}
	return parents
}

func unfinished(item source.Item) bool { return !item.Skip }

// noteEmptyEpics warns of work that waits for an epic which no agent will ever finish.
func (b *Backlog) noteEmptyEpics() {
	f, parents := familyOf(b.Items), parentsIn(b.Items, unfinished)
	isEmptyEpic := func(key string) bool {
		return f[key] != nil && f[key].Type == bead.Epic && !f[key].Skip && !parents[key]
	}
	for _, item := range b.Items {
		if i := slices.IndexFunc(item.BlockedBy, isEmptyEpic); i >= 0 && !item.Skip {
			b.notef(item.Where, "%.80q waits for the epic %.60s, which has no unfinished children; give it some, or remove the dependency", item.Title, item.BlockedBy[i])
		}
	}
}
