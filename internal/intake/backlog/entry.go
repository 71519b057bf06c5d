package backlog

import (
	"strings"

	"railyard/internal/config/yamlfile"
	"railyard/internal/rules/bead"
)

// entry is a bead as a file spells it.
type entry struct {
	Title       string        `json:"title"`
	Key         string        `json:"key,omitempty"`
	Track       string        `json:"track,omitempty"`
	Type        string        `json:"type,omitempty"`
	Priority    *priority     `json:"priority,omitempty"`
	Parent      string        `json:"parent,omitempty"`
	BlockedBy   []string      `json:"blocked_by,omitempty"`
	RelatesTo   []string      `json:"relates_to,omitempty"`
	Workflow    bead.Workflow `json:"workflow,omitempty"`
	Draft       bool          `json:"draft,omitempty"`
	Status      string        `json:"status,omitempty"`
	Reason      string        `json:"reason,omitempty"`
	Description string        `json:"description,omitempty"`
	Acceptance  string        `json:"acceptance,omitempty"`
	DesignNotes string        `json:"design_notes,omitempty"`
}

// priority is read as 1 or P1, and written as 1.
type priority int

func (p *priority) UnmarshalText(text []byte) error {
	n, err := bead.ParsePriority(strings.TrimSuffix(string(text), ".0")) // as data tools write whole numbers
	*p = priority(n)
	return err
}

// Advise translates the words of other trackers. It implements [yamlfile.Adviser].
func (entry) Advise(key string) string {
	switch key {
	case "id":
		return "ids are given on import; use `key` to name a bead within the file"
	case "name", "summary":
		return "use `title`"
	case "body":
		return "use `description`"
	case "depends_on", "deps", "dependencies", "needs", "after":
		return "use `blocked_by`"
	case "blocks", "children":
		return "set `blocked_by` or `parent` on the other bead"
	}
	return ""
}

func (e entry) spec(at yamlfile.Value) (spec bead.Spec, err error) {
	if strings.TrimSpace(e.Title) == "" {
		return spec, at.Errorf("this bead has no title; set `title:`, in quotes if it starts with #")
	}
	spec = bead.Spec{
		Key:         strings.TrimSpace(e.Key),
		Title:       e.Title,
		Description: e.Description,
		Acceptance:  e.Acceptance,
		DesignNotes: e.DesignNotes,
		Track:       strings.TrimSpace(e.Track),
		Priority:    (*int)(e.Priority),
		Parent:      strings.TrimSpace(e.Parent),
		BlockedBy:   references(e.BlockedBy),
		RelatesTo:   references(e.RelatesTo),
		Reason:      e.Reason,
		Workflow:    e.Workflow,
		Where:       at.Where(),
	}
	if e.Type != "" {
		spec.Type, err = bead.ParseType(e.Type)
		if err != nil {
			return spec, at.Key("type").Errorf("%v", err)
		}
	}
	spec.Status, err = e.status(at)
	return spec, err
}

// status returns "" when the file leaves the choice to the importer.
func (e entry) status(at yamlfile.Value) (status bead.Status, err error) {
	if e.Status != "" {
		status, err = bead.ParseStatus(e.Status)
		if err != nil {
			return status, at.Key("status").Errorf("%v", err)
		}
	}
	if !e.Draft {
		return status, nil
	}
	if e.Status != "" && status != bead.Draft {
		return status, at.Key("draft").Errorf("a draft cannot have status %s; remove `draft` or `status`", status)
	}
	return bead.Draft, nil
}

// references drops blank entries, so that `blocked_by: ""` means none.
func references(written []string) (keys []string) {
	for _, key := range written {
		key = strings.TrimSpace(key)
		if key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

func entryOf(spec bead.Spec) entry {
	return entry{
		Title:       spec.Title,
		Key:         spec.Key,
		Track:       spec.Track,
		Type:        string(spec.Type),
		Priority:    (*priority)(spec.Priority),
		Parent:      spec.Parent,
		BlockedBy:   spec.BlockedBy,
		RelatesTo:   spec.RelatesTo,
		Status:      string(spec.Status),
		Reason:      spec.Reason,
		Workflow:    spec.Workflow,
		Description: spec.Description,
		Acceptance:  spec.Acceptance,
		DesignNotes: spec.DesignNotes,
	}
}
