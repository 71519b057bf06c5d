package engine

import (
	"context"
	"slices"
	"strings"

	"railyard/internal/config"
	"railyard/internal/config/yamlfile"
	"railyard/internal/role/prompt"
	"railyard/internal/role/runner"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

// A prompt holds this much of a diff and of a conversation; `ry bead show` has the rest.
const (
	promptDiffBytes  = 200 << 10
	promptRemarks    = 30
	promptSetupFiles = 20
)

// addWorkflow adds the role's instructions, and what earlier phases have handed in.
func (j *job) addWorkflow(ctx context.Context, p *prompt.Phase) (err error) {
	b, c := j.Bead, j.yard.Config()
	if file := c.Roles[config.Role(j.Run.Role)].PromptFile; file != "" {
		p.Instructions, err = yamlfile.TextFile(c.File(file))
		if err != nil {
			return err
		}
	}
	if b.Flow.Follows != "" {
		followed, err := j.store.Bead(ctx, b.Flow.Follows)
		if err != nil {
			return err
		}
		notes, err := j.store.Progress(ctx, followed.ID, runner.PromptNotes)
		if err != nil {
			return err
		}
		p.Blockers, p.Notes = append(p.Blockers, followed), append(p.Notes, runner.Notes(notes)...)
	}
	if b.Phase == bead.QA {
		diff, err := ops.Diff.Call(ctx, ops.Client{Service: j.service()}, b.ID)
		if err != nil {
			return err
		}
		p.Diff, p.DiffCut = strings.ToValidUTF8(diff[:min(len(diff), promptDiffBytes)], ""), len(diff) > promptDiffBytes
	}
	if err := j.addDocuments(ctx, p); err != nil {
		return err
	}
	return j.addConversation(ctx, p)
}

func (j *job) addDocuments(ctx context.Context, p *prompt.Phase) error {
	if j.Bead.Flow.HasSteps {
		view, err := j.store.PlanView(ctx, j.Bead.ID, -1)
		if err != nil {
			return err
		}
		p.Steps, p.Remaining = view.Steps, view.Remaining
	}
	if !j.Bead.Flow.HasDocs {
		return nil
	}
	all, err := j.store.Documents(ctx, j.Bead.ID)
	if err != nil {
		return err
	}
	for _, kind := range workflow.Kinds {
		for _, version := range current(all, kind) {
			d, err := j.store.Document(ctx, j.Bead.ID, kind, version)
			if err != nil {
				return err
			}
			p.Documents = append(p.Documents, prompt.Document{Kind: d.Kind, Version: d.Version, Author: d.Author, Body: d.Body})
		}
	}
	return nil
}

// current lists the versions of a kind of document that still count: the latest version, and the planner's latest, which
// a developer's scratchpad does not replace.
func current(all []store.Document, kind workflow.Kind) []int {
	var planners, latest int
	for _, d := range all {
		if d.Kind != kind {
			continue
		}
		latest = max(latest, d.Version)
		if kind == workflow.Scratchpad && d.Author == workflow.RoleOf(bead.Plan) {
			planners = max(planners, d.Version)
		}
	}
	return slices.DeleteFunc(slices.Compact([]int{planners, latest}), func(version int) bool { return version == 0 })
}

// addConversation adds what has been said before, apart from what is new to this run or meant for another role.
func (j *job) addConversation(ctx context.Context, p *prompt.Phase) error {
	if j.Bead.Iterations == 0 {
		return nil
	}
	said, err := j.store.Conversation(ctx, j.Bead.ID)
	said = slices.DeleteFunc(said, func(m store.Message) bool {
		return m.From == store.Human && (!m.Acknowledged || !m.Reaches(j.Run.Phase))
	})
	p.Conversation = runner.Messages(said[max(len(said)-promptRemarks, 0):]...)
	return err
}
