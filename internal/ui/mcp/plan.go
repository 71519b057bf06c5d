package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"railyard/internal/intake/backlog"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

func (s *server) offerPlanning() {
	planners := audience{person, bead.Dispatch}
	creators := audience{person, bead.Dispatch, bead.Supervise, bead.Implement}
	add(s, tool{"create_beads", adds, creators, "Create all of these beads, or none. Agents take those that are not drafts as soon as their blockers are done."}, createBeads)
	add(s, tool{"list_drafts", reads, planners, "List the drafts, and the faults in them as a plan."}, ops.Drafts.Call)
	add(s, tool{"publish_beads", changes, planners, "Open drafts, and those below them, to agents."}, publishBeads)
	add(s, tool{"update_bead", changes, everyone, "Change a bead's text, priority or status. What is left out stays."}, updateBead)
	add(s, tool{"set_dependency", changes, creators, "Make one bead wait for another, or stop it waiting."}, setDependency)
}

// newBead is an entry of the file that `ry bead import` reads.
type newBead struct {
	Key         string   `json:"key,omitempty" jsonschema:"a name by which others in this call refer to it"`
	Title       string   `json:"title"`
	Description string   `json:"description,omitempty" jsonschema:"all that its agent must know"`
	Acceptance  string   `json:"acceptance,omitempty" jsonschema:"criteria that someone can check"`
	DesignNotes string   `json:"design_notes,omitempty"`
	Track       string   `json:"track,omitempty" jsonschema:"default: the parent's, or the only one"`
	Type        string   `json:"type,omitempty" jsonschema:"epic, feature, task (the default), bug or spike"`
	Priority    *int     `json:"priority,omitempty" jsonschema:"0 (first) to 4; default 2"`
	Workflow    string   `json:"workflow,omitempty" jsonschema:"direct, simple, complex or auto; default: the yard's"`
	Parent      string   `json:"parent,omitempty" jsonschema:"a key or an id"`
	BlockedBy   []string `json:"blocked_by,omitempty" jsonschema:"the keys or ids of the beads that must be done first"`
	Draft       bool     `json:"draft,omitempty" jsonschema:"no agent takes it until it is published"`
}

type createArgs struct {
	Beads []newBead `json:"beads"`
}

func createBeads(ctx context.Context, c ops.Client, in createArgs) ([]brief, error) {
	file, _ := json.Marshal(in)
	specs, err := backlog.Read("beads.json", bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	return briefly(ops.Create.Call(ctx, c, specs))
}

type publishArgs struct {
	IDs []string `json:"ids"`
}

func publishBeads(ctx context.Context, c ops.Client, in publishArgs) ([]brief, error) {
	if len(in.IDs) == 0 {
		return nil, errors.New("name the drafts to publish; list_drafts shows them")
	}
	return briefly(ops.Publish.Call(ctx, c, in.IDs))
}

type updateArgs struct {
	named
	Title       *string `json:"title,omitempty"`
	Description *string `json:"description,omitempty"`
	Acceptance  *string `json:"acceptance,omitempty"`
	DesignNotes *string `json:"design_notes,omitempty"`
	Track       *string `json:"track,omitempty"`
	Priority    *int    `json:"priority,omitempty" jsonschema:"0 (first) to 4"`
	Status      string  `json:"status,omitempty" jsonschema:"such as blocked, which needs a reason, or cancelled"`
	Reason      string  `json:"reason,omitempty"`
}

func updateBead(ctx context.Context, c ops.Client, in updateArgs) (_ store.Edited, err error) {
	edit := store.Edit{
		Title: in.Title, Description: in.Description, Acceptance: in.Acceptance, DesignNotes: in.DesignNotes,
		Track: in.Track, Priority: in.Priority, Reason: in.Reason,
	}
	if in.Status != "" {
		edit.Status, err = bead.ParseStatus(in.Status)
		if err != nil {
			return store.Edited{}, err
		}
	}
	return ops.Update.Call(ctx, c, ops.UpdateArgs{ID: in.ID, Edit: edit})
}

type dependencyArgs struct {
	named
	BlockedBy string `json:"blocked_by" jsonschema:"the id of the bead that must be done first"`
	Remove    bool   `json:"remove,omitempty"`
}

func setDependency(ctx context.Context, c ops.Client, in dependencyArgs) (*bead.Bead, error) {
	return ops.Depend.Call(ctx, c, ops.DependArgs{ID: in.ID, Other: in.BlockedBy, Type: bead.Blocks, Remove: in.Remove})
}
