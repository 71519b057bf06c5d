package web

import (
	"context"
	"net/http"
	"strings"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

// How much is listed unless a limit is given.
const (
	pageRows    = 100
	columnCards = 20
)

// optional parses a word that may be left out.
func optional[Word ~string](typed string, parse func(string) (Word, error)) (Word, error) {
	if typed == "" {
		return "", nil
	}
	return parse(typed)
}

// waitingFilter stands in for a status in a search, and selects the open beads that are not ready.
const waitingFilter = "waiting"

func searchOf(r *http.Request) (f store.Search, err error) {
	f = store.Search{Words: r.FormValue("q"), Track: r.FormValue("track"), Parent: r.FormValue("parent"), Before: r.FormValue("before")}
	status := r.FormValue("status")
	if strings.EqualFold(status, waitingFilter) {
		status, f.Unready = string(bead.Open), true
	}
	f.Status, err = optional(status, bead.ParseStatus)
	if err != nil {
		return f, err
	}
	f.Type, err = optional(r.FormValue("type"), bead.ParseType)
	if err != nil {
		return f, err
	}
	f.Limit, err = limit(r, pageRows)
	return f, err
}

func (s *server) beads(r *http.Request) ([]*bead.Bead, error) {
	f, err := searchOf(r)
	if err != nil {
		return nil, err
	}
	return s.service.Search(r.Context(), f)
}

func (s *server) graph(r *http.Request) ([]*bead.Bead, error) {
	f, err := searchOf(r)
	if err != nil {
		return nil, err
	}
	return s.service.Graph(r.Context(), f)
}

func (s *server) board(r *http.Request) ([]ops.Column, error) {
	n, err := limit(r, columnCards)
	if err != nil {
		return nil, err
	}
	return s.service.Board(r.Context(), r.FormValue("track"), n)
}

func (s *server) detail(r *http.Request) (ops.Detail, error) {
	return ops.Show.Call(r.Context(), s.client, ops.ShowArgs{ID: r.PathValue("id")})
}

func (s *server) history(r *http.Request) ([]store.Event, error) {
	return s.service.History(r.Context(), r.PathValue("id"), pageRows)
}

type newBead struct {
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Acceptance  string   `json:"acceptance"`
	DesignNotes string   `json:"design_notes"`
	Track       string   `json:"track"`
	Type        string   `json:"type"`
	Priority    *int     `json:"priority"`
	Parent      string   `json:"parent"`
	BlockedBy   []string `json:"blocked_by"`
	Workflow    string   `json:"workflow"`
	Draft       bool     `json:"draft"`
}

func (s *server) create(ctx context.Context, _ string, in newBead) (_ *bead.Bead, err error) {
	spec := bead.Spec{
		Title: in.Title, Description: in.Description, Acceptance: in.Acceptance, DesignNotes: in.DesignNotes,
		Track: in.Track, Priority: in.Priority, Parent: in.Parent, BlockedBy: in.BlockedBy,
	}
	spec.Type, err = optional(in.Type, bead.ParseType)
	if err != nil {
		return nil, err
	}
	spec.Workflow, err = optional(in.Workflow, bead.ParseWorkflow)
	if err != nil {
		return nil, err
	}
	if in.Draft {
		spec.Status = bead.Draft
	}
	created, err := ops.Create.Call(ctx, s.client, []bead.Spec{spec})
	if err != nil {
		return nil, err
	}
	return created[0], nil
}

type cancellation struct {
	Reason  string `json:"reason"`
	Cascade bool   `json:"cascade"`
	Shown   string `json:"shown"`
}

func (s *server) cancel(ctx context.Context, id string, in cancellation) (store.Edited, error) {
	if err := s.checkStanding(ctx, id, in.Shown); err != nil {
		return store.Edited{}, err
	}
	return ops.Update.Call(ctx, s.client, ops.UpdateArgs{ID: id, Edit: store.Edit{Status: bead.Cancelled, Reason: in.Reason, Cascade: in.Cascade}})
}

type retrial struct {
	Note  string `json:"note"`
	Shown string `json:"shown"`
}

func (s *server) retry(ctx context.Context, id string, in retrial) (*bead.Bead, error) {
	if err := s.checkStanding(ctx, id, in.Shown); err != nil {
		return nil, err
	}
	reopened, err := ops.Retry.Call(ctx, s.client, ops.RetryArgs{IDs: []string{id}, Note: in.Note})
	if err != nil {
		return nil, err
	}
	return reopened[0], nil
}
