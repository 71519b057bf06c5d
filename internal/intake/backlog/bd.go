package backlog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"railyard/internal/config/yamlfile"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/source"
)

// bdIssue is a line of `bd export`, as far as a bead has a use for it.
type bdIssue struct {
	Record       string          `json:"_type"`
	ID           string          `json:"id"`
	Title        string          `json:"title"`
	Description  string          `json:"description"`
	Design       string          `json:"design"`
	Acceptance   string          `json:"acceptance_criteria"`
	Notes        string          `json:"notes"`
	Status       string          `json:"status"`
	Priority     json.RawMessage `json:"priority"`
	Type         string          `json:"issue_type"`
	Labels       []string        `json:"labels"`
	Dependencies []struct {
		On   string `json:"depends_on_id"`
		Type string `json:"type"`
	} `json:"dependencies"`
}

var (
	bdTypes = map[string]bead.Type{
		"": bead.Task, "task": bead.Task, "chore": bead.Task, "bug": bead.Bug,
		"feature": bead.Feature, "story": bead.Feature, "epic": bead.Epic, "spike": bead.Spike,
	}
	bdStatuses = map[string]bead.Status{
		"": bead.Open, "open": bead.Open, "in_progress": bead.Open, "blocked": bead.Blocked,
		"closed": bead.Done, "tombstone": bead.Cancelled,
	}
)

// isBD reports whether text starts with a line of `bd export`.
func isBD(text string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	var issue struct {
		Record string `json:"_type"`
		ID     string `json:"id"`
	}
	return json.Unmarshal([]byte(first), &issue) == nil && issue.ID+issue.Record != ""
}

func readBD(name, text string) (items []source.Item, err error) {
	lines := map[string]int{}
	for i, line := range strings.Split(text, "\n") {
		item, err := readBDLine(line)
		if first, twice := lines[item.ID]; twice && err == nil {
			err = fmt.Errorf("%.60s is on line %d too; export the file again", item.ID, first)
		}
		if err != nil {
			return nil, &yamlfile.Error{File: name, Line: i + 1, Msg: err.Error()}
		}
		if item.ID != "" {
			item.Where, lines[item.ID] = fmt.Sprintf("%s:%d", name, i+1), i+1
			items = append(items, item)
		}
	}
	dropFamilyBlocks(items)
	return items, nil
}

// readBDLine returns the zero item for a line that is blank, or a record of another kind.
func readBDLine(line string) (item source.Item, err error) {
	if strings.TrimSpace(line) == "" {
		return item, nil
	}
	var issue bdIssue
	err = json.Unmarshal([]byte(line), &issue)
	if issue.Record != "" && issue.Record != "issue" {
		return item, nil
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return item, fmt.Errorf("%s cannot be a JSON %s; export the file again with `bd export`", wrong.Field, wrong.Value)
	}
	if err != nil {
		return item, fmt.Errorf("this line is not a JSON object (%s), and `bd export` writes one on each line; export the file again, or resolve its merge conflict", syntaxFault(err))
	}
	return issue.item()
}

func syntaxFault(err error) string {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Sprintf("byte %d: %v", syntax.Offset, syntax)
	}
	return "it is a list or a single value"
}

func (issue bdIssue) item() (item source.Item, err error) {
	id := strings.TrimSpace(issue.ID)
	item = source.Item{ID: id, Link: "bd:" + id, Labels: issue.Labels, Spec: bead.Spec{
		Key: id, Title: issue.Title, Description: issue.Description, Acceptance: issue.Acceptance, DesignNotes: issue.Design,
	}}
	if issue.Notes != "" {
		item.Description = strings.TrimSpace(item.Description + "\n\nNotes: " + issue.Notes)
	}
	if err := issue.link(&item.Spec); err != nil {
		return item, err
	}
	issue.classify(&item)
	if id == "" || strings.TrimSpace(issue.Title) == "" && !item.Skip {
		return item, errors.New("this issue lacks an `id` or a `title`; export the file again with `bd export`")
	}
	if written := strings.Trim(string(issue.Priority), `"`); written != "" && written != "null" {
		var p priority
		item.Priority, err = (*int)(&p), p.UnmarshalText([]byte(written))
	}
	return item, err
}

func (issue bdIssue) link(spec *bead.Spec) error {
	for _, dep := range issue.Dependencies {
		switch on, kind := strings.TrimSpace(dep.On), word(dep.Type); {
		case on == "":
			return errors.New("a dependency lacks its `depends_on_id`; export the file again with `bd export`")
		case kind == "parent_child" && spec.Parent == "":
			spec.Parent = on
		case slices.Contains([]string{"", "blocks", "waits_for", "conditional_blocks"}, kind):
			spec.BlockedBy = append(spec.BlockedBy, on)
		default:
			spec.RelatesTo = append(spec.RelatesTo, on)
		}
	}
	return nil
}

// classify makes a draft of what is not plainly work to be done now.
func (issue bdIssue) classify(item *source.Item) {
	kind, isWork := bdTypes[word(issue.Type)]
	status, known := bdStatuses[word(issue.Status)]
	item.Type, item.Status, item.Skip = cmp.Or(kind, bead.Task), status, status.Finished()
	switch {
	case status == bead.Blocked && len(item.BlockedBy) > 0 && isWork:
		item.Status = bead.Open // it waits for them, and not for a person
	case !isWork && !item.Skip:
		item.Status, item.Reason = bead.Draft, fmt.Sprintf("its type in bd is %.60s", issue.Type)
	case !known:
		item.Status = bead.Draft
		fallthrough
	case status != bead.Open:
		item.Reason = fmt.Sprintf("it is %.60s in bd", issue.Status)
	}
}

func word(text string) string {
	return strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(text)))
}

// dropFamilyBlocks removes blocks between an issue and its ancestors. Here a
// parent waits for its children anyway, and either block would make a cycle.
func dropFamilyBlocks(items []source.Item) {
	parents := map[string]string{}
	for _, item := range items {
		parents[item.ID] = item.Parent
	}
	above := func(upper, id string) bool {
		for depth := 0; id != "" && id != upper && depth <= bead.MaxDepth; depth++ {
			id = parents[id]
		}
		return id == upper
	}
	for i, item := range items {
		items[i].BlockedBy = slices.DeleteFunc(item.BlockedBy, func(on string) bool { return above(on, item.ID) || above(item.ID, on) })
	}
}
