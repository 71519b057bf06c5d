package web

import (
	"context"
	"net/http"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/review"
	"railyard/internal/yard/ops"
)

type approval struct {
	// Shown is the commit or document version that the person looked at.
	Shown string `json:"shown"`
	// Unread holds the ids of the unread messages and unsent comments that the person saw beside it.
	Unread       []string `json:"unread"`
	IgnoreUnread bool     `json:"ignore_unread"`
}

func (s *server) approve(ctx context.Context, id string, in approval) (*bead.Bead, error) {
	return s.service.Approve(ctx, ops.Approval{ID: id, Shown: []string{in.Shown}, Unread: in.Unread, IgnoreUnread: in.IgnoreUnread})
}

type rejection struct {
	Reason string `json:"reason"`
	Shown  string `json:"shown"`
}

func (s *server) reject(ctx context.Context, id string, in rejection) (*bead.Bead, error) {
	return s.service.Reject(ctx, id, in.Reason, in.Shown)
}

type change struct {
	Patch string `json:"patch"`
}

func (s *server) diff(r *http.Request) (change, error) {
	op := ops.Diff
	switch since := r.FormValue("since"); since {
	case "":
	case sinceReview:
		op = ops.Since
	default:
		return change{}, bead.Invalidf("since takes %q, not %q", sinceReview, since)
	}
	patch, err := op.Call(r.Context(), s.client, r.PathValue("id"))
	return change{patch}, err
}

func (s *server) comments(r *http.Request) ([]ops.PlacedComment, error) {
	return s.service.Comments(r.Context(), r.PathValue("id"))
}

type newComment struct {
	review.Place
	Text  string `json:"text"`
	Shown string `json:"shown"`
}

func (s *server) addComment(ctx context.Context, id string, in newComment) (review.Comment, error) {
	return s.service.AddComment(ctx, ops.NewComment{ID: id, Place: in.Place, Text: in.Text, Shown: in.Shown})
}

func (s *server) editComment(ctx context.Context, id string, in remark) (review.Comment, error) {
	return s.service.EditComment(ctx, id, in.Text)
}

func (s *server) removeComment(ctx context.Context, id string, _ ops.None) (review.Comment, error) {
	return s.service.RemoveComment(ctx, id)
}
