package mcp

import (
	"context"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

// offerWorking adds the tools by which a run works on its own bead.
func (s *server) offerWorking() {
	workers := audience(bead.Phases)
	add(s, tool{"complete", changes, workers, "Finish this phase of your bead. End your run after it."}, s.complete)
	add(s, tool{"progress", adds, workers, "Leave a note on your bead for the next run."}, s.progress)
	add(s, tool{"put_document", adds, workers, "Hand in this phase's document, or keep a scratchpad."}, s.putDocument)
	add(s, tool{"set_step", changes, audience{bead.Plan, bead.Implement}, "Set the status of one step of your bead's plan."}, s.setStep)
	add(s, tool{"say", adds, workers, "Answer in your bead's conversation, or ask a person a question."}, s.say)
}

type completeArgs struct {
	Summary  string   `json:"summary" jsonschema:"what you did and why"`
	Subject  string   `json:"subject,omitempty" jsonschema:"the first line of the commit's message, in the project's style; by default the bead's title"`
	Explain  string   `json:"explain,omitempty" jsonschema:"why a change that a guard refused should land; a person then decides"`
	NoChange bool     `json:"no_change,omitempty" jsonschema:"the bead needed no change"`
	LeaveOut bool     `json:"leave_out,omitempty" jsonschema:"give up work that would not land, such as a stash"`
	Include  []string `json:"include,omitempty" jsonschema:"files that setup made or changed, and that are to land"`
	Verdict  string   `json:"verdict,omitempty" jsonschema:"in a phase that judges, one of those that your prompt lists"`
}

func (s *server) complete(ctx context.Context, c ops.Client, in completeArgs) (*bead.Bead, error) {
	return ops.CompleteAndWait(ctx, c, ops.Completion{
		ID: s.Bead, Summary: in.Summary, Subject: in.Subject, Explain: in.Explain,
		NoChange: in.NoChange, Verdict: in.Verdict, LeaveOut: in.LeaveOut, Include: in.Include,
	})
}

type progressArgs struct {
	Note string `json:"note" jsonschema:"what is done, and what is next"`
}

func (s *server) progress(ctx context.Context, c ops.Client, in progressArgs) (*bead.Bead, error) {
	return ops.Progress.Call(ctx, c, ops.Note{ID: s.Bead, Text: in.Note})
}

type putArgs struct {
	Kind string `json:"kind" jsonschema:"research, plan, review, scratchpad or qa"`
	Body string `json:"body" jsonschema:"the whole document, in Markdown"`
}

func (s *server) putDocument(ctx context.Context, c ops.Client, in putArgs) (store.Document, error) {
	kind, err := workflow.ParseKind(in.Kind)
	if err != nil {
		return store.Document{}, err
	}
	return ops.DocPut.Call(ctx, c, ops.DocArgs{ID: s.Bead, Kind: kind, Body: in.Body})
}

type stepArgs struct {
	Step   int    `json:"step" jsonschema:"its number"`
	Status string `json:"status" jsonschema:"such as doing, done, blocked or failed"`
}

func (s *server) setStep(ctx context.Context, c ops.Client, in stepArgs) (workflow.Step, error) {
	status, err := workflow.ParseStepStatus(in.Status)
	if err != nil {
		return workflow.Step{}, err
	}
	return ops.StepSet.Call(ctx, c, ops.StepArgs{ID: s.Bead, Step: in.Step, Status: status})
}

type sayArgs struct {
	Text string `json:"text"`
	Ask  bool   `json:"ask,omitempty" jsonschema:"the bead waits for the answer; end your run after it"`
}

func (s *server) say(ctx context.Context, c ops.Client, in sayArgs) (store.Message, error) {
	return ops.Say.Call(ctx, c, ops.Remark{ID: s.Bead, Text: in.Text, Ask: in.Ask})
}
