package web

import (
	"context"
	"net/http"

	"railyard/internal/rules/workflow"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

type remark struct {
	Text string `json:"text"`
}

func (s *server) say(ctx context.Context, id string, in remark) (store.Message, error) {
	return ops.Say.Call(ctx, s.client, ops.Remark{ID: id, Text: in.Text})
}

type followUp struct {
	Text  string `json:"text"`
	Shown string `json:"shown"`
}

func (s *server) followUp(ctx context.Context, id string, in followUp) (store.Continuation, error) {
	if err := s.checkStanding(ctx, id, in.Shown); err != nil {
		return store.Continuation{}, err
	}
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
