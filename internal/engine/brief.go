package engine

import (
	"context"
	"slices"

	"railyard/internal/prompt"
	"railyard/internal/repo"
	"railyard/internal/runner"
	"railyard/internal/store"
)

// prompt gathers all that the agent should know, and notes which messages that includes.
func (j *job) prompt(ctx context.Context, prepared repo.Prepared, setupFailure string, resumed bool) (_ string, err error) {
	b := j.Bead
	p := prompt.Developer{Bead: b, Base: j.base, Commits: prepared.Log, Conflicts: prepared.Conflicts, Setup: setupFailure, Resumed: resumed}
	if p.Track, err = j.yard.Config().Track(b.Track); err != nil {
		return "", err
	}
	if p.Blockers, err = j.store.Blockers(ctx, b.ID); err != nil {
		return "", err
	}
	if b.Parent != "" {
		if p.Parent, err = j.store.Bead(ctx, b.Parent); err != nil {
			return "", err
		}
		inherited, err := j.store.Blockers(ctx, b.Parent)
		if err != nil {
			return "", err
		}
		p.Blockers = append(p.Blockers, inherited...)
	}
	if b.Claims > 1 {
		if p.Children, err = j.store.Beads(ctx, store.Filter{Parent: b.ID}); err != nil {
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
	j.unread = slices.DeleteFunc(unread, func(m store.Message) bool { return !forAgent(m) })
	p.Notes, p.Messages = runner.Notes(notes), runner.Messages(j.unread...)
	return p.Render()
}
