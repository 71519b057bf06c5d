package web

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

// plan is the yard's drafts, and the planner that makes them.
type plan struct {
	ops.Plan
	Version string   `json:"version"`
	Planner planning `json:"planner"`
}

func (s *server) plan(r *http.Request) (plan, error) {
	// The planner is read first, so that one which is shown as done is shown with all its drafts.
	planner := s.planner.Last()
	drafts, err := ops.Drafts.Call(r.Context(), s.client, ops.None{})
	return plan{drafts, store.DraftsVersion(drafts.Beads...), planner}, err
}

type planRequest struct {
	Request string `json:"request"`
}

func (s *server) startPlanner(_ context.Context, _ string, in planRequest) (planning, error) {
	err := s.planner.Start(s.service.Yard.Config().Path, in.Request)
	return s.planner.Last(), err
}

func (s *server) stopPlanner(context.Context, string, ops.None) (planning, error) {
	s.planner.Stop()
	return s.planner.Last(), nil
}

type publication struct {
	Shown string `json:"shown"`
}

// publish opens a draft and those below it or, with no id, all drafts.
func (s *server) publish(ctx context.Context, id string, in publication) ([]*bead.Bead, error) {
	if id != "" {
		return s.service.PublishShown(ctx, in.Shown, id)
	}
	if s.planner.Last().State == plannerRunning {
		return nil, errors.New("the planner is still at work, so the plan is not whole; wait for it, or stop it")
	}
	return s.service.PublishShown(ctx, in.Shown)
}

func (s *server) redraft(ctx context.Context, id string, in store.Redraft) (*bead.Bead, error) {
	return s.service.Redraft(ctx, id, in)
}

// draftRows is how many drafts the page shows.
const draftRows = 500

// draft is a bead in the tree of drafts.
type draft struct {
	*bead.Bead
	Blockers []namedBead
	Under    []*draft
	Version  string // of it and all drafts below it
}

// namedBead is a bead that is only mentioned.
type namedBead struct{ ID, Title string }

type planView struct {
	plan
	Tree []*draft
	More int // drafts that are left out
}

func (s *server) planView(r *http.Request) (v planView, err error) {
	v.plan, err = s.plan(r)
	if err != nil {
		return v, err
	}
	shown := oldestFirst(v.Beads)[:min(len(v.Beads), draftRows)]
	var blockers []string
	for _, b := range shown {
		blockers = append(blockers, b.BlockedBy...)
	}
	titles, err := titlesOf(r.Context(), s, blockers, func(id string) string { return id })
	v.Tree, v.More = draftTree(shown, titles), len(v.Beads)-len(shown)
	return v, err
}

func oldestFirst(beads []*bead.Bead) []*bead.Bead {
	return slices.SortedStableFunc(slices.Values(beads), func(a, b *bead.Bead) int { return int(a.Seq - b.Seq) })
}

// draftTree puts each draft under its parent, if that is among them.
func draftTree(beads []*bead.Bead, titles map[string]string) (roots []*draft) {
	byID := map[string]*draft{}
	for _, b := range beads {
		byID[b.ID] = &draft{Bead: b}
	}
	for _, b := range beads {
		d := byID[b.ID]
		for _, id := range b.BlockedBy {
			d.Blockers = append(d.Blockers, namedBead{id, titles[id]})
		}
		if parent := byID[b.Parent]; parent != nil {
			parent.Under = append(parent.Under, d)
		} else {
			roots = append(roots, d)
		}
	}
	for _, root := range roots {
		root.Version = store.DraftsVersion(root.family()...)
	}
	return roots
}

func (d *draft) family() []*bead.Bead {
	family := []*bead.Bead{d.Bead}
	for _, child := range d.Under {
		family = append(family, child.family()...)
	}
	return family
}

// draftEditor is a draft, with the beads that it may be put under or made to wait for.
type draftEditor struct {
	*bead.Bead
	Version           string
	Parents, Blockers []namedBead
}

// WaitsFor reports whether a bead blocks the draft.
func (e draftEditor) WaitsFor(id string) bool { return slices.Contains(e.BlockedBy, id) }

func (s *server) draftEditor(r *http.Request) (e draftEditor, err error) {
	ctx := r.Context()
	family, err := s.service.Family(ctx, r.PathValue("id"))
	if err != nil {
		return e, err
	}
	e.Bead, e.Version = family[0], store.DraftsVersion(family[0])
	drafts, err := s.service.Search(ctx, store.Search{Status: bead.Draft, Limit: draftRows})
	if err != nil {
		return e, err
	}
	epics, err := s.service.Search(ctx, store.Search{Status: bead.Open, Type: bead.Epic, Limit: pageRows})
	if err != nil {
		return e, err
	}
	others := slices.DeleteFunc(oldestFirst(slices.Concat(drafts, epics)), func(b *bead.Bead) bool {
		return slices.ContainsFunc(family, func(own *bead.Bead) bool { return own.ID == b.ID })
	})
	titles, err := s.service.Titles(ctx, append([]string{e.Parent}, e.BlockedBy...))
	e.Parents, e.Blockers = choices(others, titles, e.Parent), choices(others, titles, e.BlockedBy...)
	return e, err
}

// choices lists the beads that are chosen already, and then the others.
func choices(others []*bead.Bead, titles map[string]string, chosen ...string) (all []namedBead) {
	for _, id := range chosen {
		if id != "" {
			all = append(all, namedBead{id, titles[id]})
		}
	}
	for _, b := range others {
		if !slices.Contains(chosen, b.ID) {
			all = append(all, namedBead{b.ID, b.Title})
		}
	}
	return all
}
