package backlog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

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
	Parent       string          `json:"parent"`
	Dependencies []bdDependency  `json:"dependencies"`
	Ephemeral    bool            `json:"ephemeral"`
	Wisp         bool            `json:"wisp"` // an older name for ephemeral
	Pinned       bool            `json:"pinned"`
	Template     bool            `json:"is_template"`
	DeferUntil   string          `json:"defer_until"`
}

type bdDependency struct {
	On   string `json:"depends_on_id"`
	Type string `json:"type"`
}

var (
	bdTypes = map[string]bead.Type{
		"": bead.Task, "task": bead.Task, "chore": bead.Task, "bug": bead.Bug,
		"feature": bead.Feature, "story": bead.Feature, "epic": bead.Epic, "spike": bead.Spike,
	}
	// bdRecords are the types in which bd and the tools around it keep their own books.
	bdRecords  = []string{"message", "merge_request", "gate", "event", "agent", "role", "rig", "slot", "convoy"}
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
		Title  string `json:"title"`
	}
	return json.Unmarshal([]byte(first), &issue) == nil && (issue.Record != "" || issue.ID != "" && issue.Title != "")
}

func readBD(in Input, text string) (b Backlog, err error) {
	b.Origin = source.BD
	var issues []bdIssue
	lines := map[string]int{}
	for i, line := range strings.Split(text, "\n") {
		issue, isIssue, err := readBDLine(line)
		if err != nil {
			return b, in.errorf(i+1, "%v", err)
		}
		if !isIssue {
			continue
		}
		item, err := issue.item()
		if err != nil {
			return b, in.errorf(i+1, "%v", err)
		}
		if first, twice := lines[item.ID]; twice {
			return b, in.errorf(i+1, "%.60s is on line %d too; export the file again", item.ID, first)
		}
		item.Where, lines[item.ID] = in.where(i+1), i+1
		issues, b.Items = append(issues, issue), append(b.Items, item)
	}
	nestBD(issues, b.Items)
	dropFamilyBlocks(b.Items)
	b.leaveOutRecords(issues)
	b.noteEmptyEpics()
	draftBelowDrafts(b.Items)
	return b, nil
}

// readBDLine passes over a line that is blank, or a record of another kind.
func readBDLine(line string) (issue bdIssue, isIssue bool, err error) {
	if strings.TrimSpace(line) == "" {
		return issue, false, nil
	}
	err = json.Unmarshal([]byte(line), &issue)
	if issue.Record != "" && issue.Record != "issue" {
		return issue, false, nil
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return issue, false, fmt.Errorf("%s cannot be a JSON %s; export the file again with `bd export`", wrong.Field, wrong.Value)
	}
	if err != nil {
		return issue, false, fmt.Errorf("this line is not a JSON object (%s), and `bd export` writes one on each line; export the file again, or resolve its merge conflict", syntaxFault(err))
	}
	return issue, true, nil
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
		case kind == "parent_child": // nestBD reads these, once it knows both ends
		case slices.Contains([]string{"", "blocks", "waits_for"}, kind):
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
	switch until, err := time.Parse(time.RFC3339, issue.DeferUntil); {
	case err != nil && issue.DeferUntil != "":
		holdBack(item, fmt.Sprintf("bd defers it until %.60q, which is no date that Railyard can read", issue.DeferUntil))
	case until.After(time.Now()):
		holdBack(item, "bd defers it until "+until.Format(time.DateOnly))
	}
	for _, dep := range issue.Dependencies {
		if word(dep.Type) == "conditional_blocks" {
			holdBack(item, fmt.Sprintf("bd runs it only if %.60s fails", dep.On))
		}
	}
}

func word(text string) string {
	return strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(text)))
}

// notWork says why an issue is nothing for an agent to do, or returns "".
func (issue bdIssue) notWork() string {
	switch {
	case issue.Ephemeral || issue.Wisp:
		return "it is ephemeral in bd"
	case issue.Template:
		return "it is a template in bd"
	case issue.Pinned || word(issue.Status) == "pinned":
		return "it is pinned in bd, as context for other work"
	case slices.Contains(bdRecords, word(issue.Type)):
		return "its type in bd is " + issue.Type
	}
	return ""
}

// leaveOutRecords leaves out what is not work. What belongs to such a record or waits for it is for a person to judge.
func (b *Backlog) leaveOutRecords(issues []bdIssue) {
	leftOut := map[string]bool{}
	for i, issue := range issues {
		if item, reason := &b.Items[i], issue.notWork(); reason != "" && !item.Skip {
			leftOut[item.Key] = true
			b.leaveOut(item, reason)
		}
	}
	for i := range b.Items {
		item := &b.Items[i]
		for _, key := range append([]string{item.Parent}, item.BlockedBy...) {
			if leftOut[key] {
				holdBack(item, fmt.Sprintf("it belongs to or waits for %.60s, which is left out", key))
			}
		}
	}
}
