package mcp

import (
	"context"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

func (s *server) offerSteering() {
	add(s, tool{"approve", changes, people, "Let the research, plan or commit that waits in review go on. Use it only on the user's word."}, approve)
	add(s, tool{"reject", changes, people, "Send a bead in review back to its agent, with a reason and all unsent line comments."}, reject)
	add(s, tool{"retry_bead", changes, audience{person, bead.Supervise}, "Reopen a blocked bead, with fresh attempts."}, retry)
	add(s, tool{"say", adds, people, "Tell a bead's agent something, or answer its question."}, say)
	add(s, tool{"continue_bead", changes, people, "Resume a bead's agent session with a follow-up and all unsent line comments. A done bead gets a follow-up bead."}, continueBead)
	add(s, tool{"send_message", adds, everyone, "Send a message, or reply to one."}, sendMessage)
	add(s, tool{"acknowledge_message", changes, everyone, "Take a message out of the inbox."}, acknowledge)
	add(s, tool{"pause", changes, people, "Hold the whole yard until it is resumed."}, setPaused(true))
	add(s, tool{"resume", changes, people, "Let a paused yard go on, and try again whatever an alert holds back."}, setPaused(false))
	s.offerCommenting()
}

type approveArgs struct {
	named
	Shown        string `json:"shown,omitempty" jsonschema:"the commit or document version that the user saw; the approval is refused if that is outdated"`
	IgnoreUnread bool   `json:"ignore_unread,omitempty" jsonschema:"approve although no agent has read some of the user's messages or comments"`
}

func approve(ctx context.Context, c ops.Client, in approveArgs) (*bead.Bead, error) {
	return c.Service.Approve(ctx, ops.Approval{ID: in.ID, Shown: []string{in.Shown}, IgnoreUnread: in.IgnoreUnread})
}

// remark is something for a bead's agent to read.
type remark struct {
	named
	Text string `json:"text" jsonschema:"what its agent is told"`
}

type followUpArgs struct {
	named
	Text string `json:"text,omitempty" jsonschema:"what its agent is told; not needed if there are unsent line comments"`
}

type rejectArgs struct {
	followUpArgs
	Shown string `json:"shown,omitempty" jsonschema:"the commit or document version that the user saw; the rejection is refused if that is outdated"`
}

func reject(ctx context.Context, c ops.Client, in rejectArgs) (*bead.Bead, error) {
	return c.Service.Reject(ctx, in.ID, in.Text, in.Shown)
}

func say(ctx context.Context, c ops.Client, in remark) (store.Message, error) {
	return ops.Say.Call(ctx, c, ops.Remark{ID: in.ID, Text: in.Text})
}

func continueBead(ctx context.Context, c ops.Client, in followUpArgs) (store.Continuation, error) {
	return c.Service.Continue(ctx, in.ID, in.Text)
}

type retryArgs struct {
	named
	Note string `json:"note,omitempty" jsonschema:"what the next run should do differently"`
}

func retry(ctx context.Context, c ops.Client, in retryArgs) ([]brief, error) {
	return briefly(ops.Retry.Call(ctx, c, ops.RetryArgs{IDs: []string{in.ID}, Note: in.Note}))
}

type messageArgs struct {
	To      string `json:"to,omitempty" jsonschema:"human, yardmaster, dispatch, or the id of a bead or an engine"`
	Subject string `json:"subject,omitempty"`
	Body    string `json:"body"`
	ReplyTo string `json:"reply_to,omitempty" jsonschema:"the id of the message that this answers, in place of to and subject"`
}

func sendMessage(ctx context.Context, c ops.Client, in messageArgs) (store.Message, error) {
	return ops.Send.Call(ctx, c, store.Message{From: store.Human, To: in.To, Subject: in.Subject, Body: in.Body, Thread: in.ReplyTo, Priority: bead.DefaultPriority})
}

type acknowledgeArgs struct {
	ID string `json:"id" jsonschema:"the message's id"`
}

func acknowledge(ctx context.Context, c ops.Client, in acknowledgeArgs) (*store.Message, error) {
	return ops.Ack.Call(ctx, c, ops.AckArgs{ID: in.ID})
}

type pauseState struct {
	Paused bool `json:"paused"`
}

func setPaused(paused bool) func(context.Context, ops.Client, ops.None) (pauseState, error) {
	return func(ctx context.Context, c ops.Client, _ ops.None) (pauseState, error) {
		return pauseState{paused}, c.Service.Pause(ctx, paused)
	}
}
