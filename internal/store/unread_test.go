package store

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/review"
)

func (y rig) comment(id, text string) (review.Comment, error) {
	b := y.get(id)
	return y.AddComment(ctx, b, review.Comment{Place: review.Place{Path: "a.go", Side: review.New, Line: 1, EndLine: 1}, Commit: b.Commit, Code: "x", Text: text})
}

func TestAMessageThatNoAgentCouldReadIsRefused(t *testing.T) {
	y := newRig(t)
	done, cancelled, pushing, direct, epic := y.task(), y.task(), y.task(), y.task(), y.epic()
	question := must(y.Send(ctx, Message{From: done, To: Human, Subject: "Which port?"}))
	y.finish(done, "")
	y.set(cancelled, bead.Cancelled)
	y.finish(pushing, "work")
	y.ok(y.RecordCandidates(ctx, []*Bead{y.get(pushing)}, []string{"merge"}))

	for id, want := range map[string]string{done: "ry continue", cancelled: "ry bead reopen", pushing: "being pushed", epic: "one of its children"} {
		require.ErrorContains(t, errOf(y.Say(ctx, id, "More", false)), want)
		require.ErrorContains(t, errOf(y.Send(ctx, Message{To: id, Subject: "guidance", Body: "More"})), want)
		require.Empty(t, must(y.UnreadMessages(ctx, y.get(id))))
	}
	require.ErrorContains(t, errOf(y.Send(ctx, Message{Thread: question.ID, Body: "8080"})), "is done")
	require.ErrorContains(t, errOf(y.Say(ctx, direct, "@planner keep it small", false)), "lacks the role")
	require.ErrorContains(t, errOf(y.comment(pushing, "Why?")), "being pushed")
}

func TestCommentsAreSentOnceAndForTheCommitThatWasShown(t *testing.T) {
	y := newRig(t)
	id := y.task()
	stale := y.get(id)
	y.finish(id, "0123456789")
	require.ErrorContains(t, errOf(y.AddComment(ctx, stale, review.Comment{Text: "Why?"})), "just been replaced")
	first := must(y.comment(id, "Why?"))
	y.is(bead.Review, id)
	require.Equal(t, first.ID, must(y.comment(id, "Why?")).ID, "a repeat adds nothing")
	require.ErrorContains(t, errOf(y.EditComment(ctx, first.ID, " ")), "empty")
	huge := review.Comment{Text: "Why?", Code: strings.Repeat("x", maxBrief)}
	require.ErrorContains(t, errOf(y.AddComment(ctx, y.get(id), huge)), "send them with")

	require.ErrorContains(t, errOf(y.Reject(ctx, id, "", "fedcba9")), "now holds 0123456789, not fedcba9")
	b := must(y.Reject(ctx, id, "", "0123456"))[0]
	require.Equal(t, []any{bead.Open, 0, "0123456789"}, []any{b.Status, b.Attempts, b.LastRead})
	require.Equal(t, id, must(y.Comments(ctx, b))[0].SentTo)
	require.ErrorContains(t, errOf(y.RemoveComment(ctx, first.ID)), "has been sent")
	require.Len(t, must(y.UnreadMessages(ctx, b)), 1)
}
