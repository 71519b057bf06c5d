package web

import (
	"context"

	"railyard/internal/rules/bead"
	"railyard/internal/yard/ops"
)

type completion struct {
	Summary string `json:"summary"`
	Subject string `json:"subject"`
	Explain string `json:"explain"`
}

func (s *server) complete(ctx context.Context, id string, in completion) (*bead.Bead, error) {
	return ops.Complete.Call(ctx, s.client, ops.Completion{ID: id, Summary: in.Summary, Subject: in.Subject, Explain: in.Explain})
}
