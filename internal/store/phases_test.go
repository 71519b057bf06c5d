package store

import (
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
)

const plan = "# Overview\n# Subtasks\n1. Add it\n"

// pass completes the next run with a verdict, and settles it under the plan gate.
func (y rig) pass(verdict bead.Verdict) *Bead {
	r := y.start()
	y.ok(y.Deliver(ctx, must(y.Duty(ctx)).Unread...))
	end := Settlement{Result: Result{Status: bead.RunUnfinished, SessionID: "of-" + string(r.Phase)}, Policy: bead.Policy{Gates: []bead.Gate{bead.GatePlan}}}
	switch r.Phase {
	case bead.Plan:
		must(y.PutDocument(ctx, r.Bead, workflow.PlanDoc, plan))
	case bead.Implement:
		end.Commit = "abc"
	}
	must(y.Complete(ctx, r, "did it", Details{Verdict: string(verdict)}))
	return must(y.Settle(ctx, r, end))
}

func TestNoFollowUpOrRevertSkipsAGateOrAReview(t *testing.T) {
	y := newRig(t)
	id, e := y.add(bead.Spec{Workflow: bead.Complex, Plan: plan}), y.engine()
	e.pass(workflow.Revise)
	e.pass("")
	c := must(y.Continue(ctx, naming, id, "plan the docs too"))
	require.Equal(t, []any{bead.Plan, "of-plan"}, []any{c.Phase, c.Session})
	require.Equal(t, bead.GatePlan, e.pass("").Gate)

	require.ErrorContains(t, errOf(y.Reject(ctx, id, " ")), "the reason is empty")
	must(y.Reject(ctx, id, "name the files"))
	require.Contains(t, must(y.Progress(ctx, id, 1))[0].Note, "rejected it: name the files")
	e.pass("")
	must(y.Approve(ctx, id))
	must(y.SetStep(ctx, id, 1, workflow.Done, policy))
	e.pass("")
	e.pass(workflow.Approve)
	y.land(id)

	c = must(y.Continue(ctx, naming, id, "sort it too"))
	require.Equal(t, []any{bead.Implement, "of-implement"}, []any{c.Phase, c.Session})
	broken := Result{Status: bead.RunInterrupted, SessionID: c.Session, Trouble: &alert.Trouble{Scope: alert.TrackScope("api"), Kind: alert.SetupFailed, Message: "no network"}}
	require.Equal(t, c.Session, e.settle(e.offer(request).Claim.Run, broken).Session)
	y.skipWaits()
	require.Equal(t, bead.QA, e.pass("").Phase)

	y.land(must(y.Revert(ctx, naming, id, []string{id}, bead.Work{Commit: "undo"})).ID)
	require.Equal(t, bead.PlanReview, y.get(id).Phase)
	require.Equal(t, workflow.Pending, must(y.PlanView(ctx, id, -1)).Steps[0].Status)
}

func TestAQuestionWaitsForAnAnswerThatItsAskerGets(t *testing.T) {
	y := newRig(t)
	id, e := y.add(bead.Spec{Workflow: bead.Simple, Plan: plan}), y.engine()
	r := e.start()
	require.ErrorContains(t, errOf(y.Update(ctx, naming, id, Edit{Phase: bead.QA})), "not ready for qa")
	must(y.During(r, r.ID).Say(ctx, id, "Which cache?", true))
	e.settle(r, Result{Status: bead.RunUnfinished})
	must(y.Say(ctx, id, "@reviewer be strict", false))
	y.is(bead.Blocked, id)
	must(y.Say(ctx, id, "The big one", false))
	e.pass("")

	r = e.start()
	must(e.Complete(ctx, r, "Fine", Details{Verdict: "approve"}))
	must(e.Complete(ctx, r, "A test is missing", Details{Verdict: "implement"}))
	require.Equal(t, "A test is missing", must(y.Document(ctx, id, workflow.QADoc, 0)).Body)
}

func TestAQuestionParksItsBeadHoweverTheRunEnds(t *testing.T) {
	y := newRig(t)
	id := y.task()
	for _, end := range []func(e rig, r *Run){
		func(e rig, r *Run) { e.settle(r, Result{Status: bead.RunInterrupted}) },
		func(e rig, r *Run) { e.settle(r, Result{Status: bead.RunFailed}) },
		func(_ rig, r *Run) { y.ok(y.Retire(ctx, r.Engine, "died")) },
	} {
		e := y.engine()
		r := e.start()
		must(y.During(r, r.ID).Say(ctx, id, "Which cache?", true))
		end(e, r)
		require.Equal(t, []any{bead.GateQuestion, 0}, []any{y.get(id).Gate, y.get(id).Attempts})
		must(y.Say(ctx, id, "The big one", false))
		y.is(bead.Ready, id)
	}
}

func TestThePartsOfASplitPassQABeforeTheyLand(t *testing.T) {
	y := newRig(t)
	id, e := y.add(bead.Spec{Workflow: bead.Simple, Plan: plan}), y.engine()
	r := e.start()
	part := must(y.During(r, r.ID).Create(ctx, naming, bead.Spec{Title: "Part", Parent: id}))[0].ID
	e.settle(r, Result{Status: bead.RunUnfinished})
	require.Equal(t, bead.Implement, y.get(part).Phase)
	require.Equal(t, bead.QA, e.pass("").Phase)
	e.pass(workflow.Approve)
	y.is(bead.Merging, part)

	y.set(part, bead.Blocked)
	require.Equal(t, bead.Implement, must(y.Retry(ctx, "rename it", part))[0].Phase)
}

func TestAnotherWorkflowRepeatsNoResearch(t *testing.T) {
	y := newRig(t)
	id, e := y.add(bead.Spec{Workflow: bead.Auto}), y.engine()
	must(y.PutDocument(ctx, id, workflow.ResearchDoc, "# Task Understanding\n# Key Findings\n# Relevant Code\n# Recommendations\n"))
	must(y.Update(ctx, naming, id, Edit{Phase: bead.Decide}))
	e.settle(e.start(), Result{Status: bead.RunUnfinished})
	require.Equal(t, bead.Plan, must(y.Update(ctx, naming, id, Edit{Workflow: new(bead.Simple)})).Phase)
	require.Equal(t, bead.Implement, must(y.Update(ctx, naming, id, Edit{Workflow: new(bead.Direct)})).Phase)
}

func TestAFollowUpReachesTheDeveloperWhoeverItMentions(t *testing.T) {
	y := newRig(t)
	id, e := y.task(), y.engine()
	e.deliverWork(e.start())
	_, err := y.Say(ctx, id, "@reviewer be strict", false)
	require.ErrorContains(t, err, "lacks the role")
	must(y.Continue(ctx, naming, id, "Do what @reviewer asked for"))
	require.True(t, must(y.Conversation(ctx, id))[0].Reaches(bead.Implement))
}
