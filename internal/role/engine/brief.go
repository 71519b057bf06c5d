package engine

import (
	"cmp"
	"context"
	"slices"

	"railyard/internal/git/repo"
	"railyard/internal/role/prompt"
	"railyard/internal/role/runner"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
)

// promptSubjects is enough of the base's history to show its style.
const promptSubjects = 8

// prompt gathers all that the agent should know, and notes which messages that includes.
func (j *job) prompt(ctx context.Context, prepared repo.Prepared, setupFailure string, resumed bool) (_ string, err error) {
	b := j.Bead
	p := prompt.Phase{Bead: b, Base: j.base, Commits: prepared.Log, Conflicts: prepared.Conflicts, Setup: setupFailure, Resumed: resumed}
	made := j.workspace.SetupFiles()
	p.SetupFiles = made[:min(len(made), promptSetupFiles)]
	p.Track, err = j.yard.Config().Track(b.Track)
	if err != nil {
		return "", err
	}
	if !j.readOnly() {
		merge := j.yard.Config().Merge
		p.Guards, p.Hooks = merge.Guard, merge.Hooks
		p.Subjects, err = j.yard.Repo.Subjects(ctx, j.base, promptSubjects)
		if err != nil {
			return "", err
		}
	}
	p.Parent, p.Blockers, err = j.lineage(ctx)
	if err != nil {
		return "", err
	}
	if b.Claims > 1 {
		p.Children, err = j.store.Beads(ctx, store.Filter{Parent: b.ID})
		if err != nil {
			return "", err
		}
	}
	notes, err := j.store.Progress(ctx, b.ID, runner.PromptNotes)
	if err != nil {
		return "", err
	}
	unread, err := j.store.Unread(ctx, j.born, b.ID)
	if err != nil {
		return "", err
	}
	j.unread = slices.DeleteFunc(unread, func(m store.Message) bool { return !forAgent(m) || !m.Reaches(j.Run.Phase) })
	p.Notes, p.Messages = runner.Notes(notes), runner.Messages(j.unread...)
	if err := j.addWorkflow(ctx, &p); err != nil {
		return "", err
	}
	return p.Render()
}

// lineage returns the bead's parent, if any, and all that held the bead back: its own blockers and its ancestors'.
func (j *job) lineage(ctx context.Context) (parent *bead.Bead, blockers []*bead.Bead, err error) {
	for b := j.Bead; ; {
		own, err := j.store.Blockers(ctx, b.ID)
		if err != nil {
			return nil, nil, err
		}
		for _, blocker := range own {
			if !slices.ContainsFunc(blockers, func(known *bead.Bead) bool { return known.ID == blocker.ID }) {
				blockers = append(blockers, blocker)
			}
		}
		if b.Parent == "" {
			return parent, blockers, nil
		}
		b, err = j.store.Bead(ctx, b.Parent)
		if err != nil {
			return nil, nil, err
		}
		parent = cmp.Or(parent, b)
	}
}
