package web

import (
	"context"
	"net/http"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

type approval struct {
	// Shown is the commit or document version that the person looked at.
	Shown string `json:"shown"`
}

func (s *server) approve(ctx context.Context, id string, in approval) (*bead.Bead, error) {
	return s.service.Approve(ctx, ops.Approval{ID: id, Shown: []string{in.Shown}})
}

type rejection struct {
	Reason string `json:"reason"`
}

func (s *server) reject(ctx context.Context, id string, in rejection) (*bead.Bead, error) {
	if in.Reason == "" {
		return nil, bead.Invalid("a rejection needs a reason, which tells the agent what to change")
	}
	return s.service.Reject(ctx, id, in.Reason)
}

type remark struct {
	Text string `json:"text"`
}

func (s *server) say(ctx context.Context, id string, in remark) (store.Message, error) {
	return ops.Say.Call(ctx, s.client, ops.Remark{ID: id, Text: in.Text})
}

func (s *server) followUp(ctx context.Context, id string, in remark) (store.Continuation, error) {
	return s.service.Continue(ctx, id, in.Text)
}

func (s *server) steps(r *http.Request) (store.PlanView, error) {
	in := ops.StepsArgs{ID: r.PathValue("id")}
	iteration, err := number("iteration", r.FormValue("iteration"), -1)
	if err != nil {
		return store.PlanView{}, err
	}
	if iteration >= 0 {
		in.Iteration = new(int(iteration))
	}
	return ops.Steps.Call(r.Context(), s.client, in)
}

func (s *server) document(r *http.Request) (d store.Document, err error) {
	kind, err := workflow.ParseKind(r.PathValue("kind"))
	if err != nil {
		return d, err
	}
	version, err := number("version", r.FormValue("version"), 0)
	if err != nil {
		return d, err
	}
	return ops.DocShow.Call(r.Context(), s.client, ops.DocArgs{ID: r.PathValue("id"), Kind: kind, Version: int(version)})
}

type change struct {
	Patch string `json:"patch"`
}

func (s *server) diff(r *http.Request) (change, error) {
	patch, err := ops.Diff.Call(r.Context(), s.client, r.PathValue("id"))
	return change{patch}, err
}
