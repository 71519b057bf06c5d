// Package workflow is the state machine that takes a bead through its phases,
// and the rules about the documents and steps on the way. It does no I/O.
package workflow

import (
	"cmp"
	"fmt"
	"slices"

	"railyard/internal/rules/bead"
)

// The verdicts.
const (
	Simple      bead.Verdict = "simple"
	Complex     bead.Verdict = "complex"
	Approve     bead.Verdict = "approve"
	Revise      bead.Verdict = "revise"
	ToImplement bead.Verdict = "implement"
	ToPlan      bead.Verdict = "plan"
	ToResearch  bead.Verdict = "research"
	Escalate    bead.Verdict = "escalate"
)

var verdicts = map[bead.Phase][]bead.Verdict{
	bead.Decide:     {Simple, Complex},
	bead.PlanReview: {Approve, Revise},
	bead.QA:         {Approve, ToImplement, ToPlan, ToResearch, Escalate},
}

var phases = map[bead.Workflow][]bead.Phase{
	bead.Direct:  {bead.Implement},
	bead.Simple:  {bead.Research, bead.Plan, bead.Implement, bead.QA},
	bead.Complex: {bead.Research, bead.Plan, bead.PlanReview, bead.Implement, bead.QA},
	bead.Auto:    bead.Phases,
}

// maxReturns is how often a bead goes back to one phase before a person is asked.
const maxReturns = 2

// ParseVerdict reads the verdict that a phase was completed with: one of its own, or none if it takes none.
func ParseVerdict(phase bead.Phase, typed string) (bead.Verdict, error) {
	known := verdicts[phase]
	switch {
	case known == nil && typed == "":
		return "", nil
	case known == nil:
		return "", bead.Invalidf("the %s phase takes no verdict; leave out --verdict", phase)
	case typed == "":
		return "", bead.Invalidf("the %s phase needs --verdict, one of %v", phase, known)
	}
	return bead.Parse("verdict", typed, known)
}

// Judges reports whether a phase ends with a verdict.
func Judges(phase bead.Phase) bool { return verdicts[phase] != nil }

// Phases lists the phases of a bead's workflow, as far as they are known.
func Phases(b *bead.Bead) []bead.Phase {
	list := slices.Clone(phases[b.Workflow])
	return slices.DeleteFunc(list, func(p bead.Phase) bool { return p == bead.PlanReview && b.Flow.Route == bead.Simple })
}

// Inherit gives a child the workflow that its container names. The parts of a
// split land before the whole, so each needs the qa that the whole would have had.
func Inherit(child, parent *bead.Bead) {
	switch {
	case parent.Container && !parent.Flow.Inherited:
		child.Workflow = parent.Workflow
	case parent.Split && parent.Workflow != bead.Direct:
		child.Workflow = parent.Workflow
		child.Flow.Planned = parent.Phase == bead.Implement || parent.Phase == bead.QA
	}
}

// First is the phase in which a bead starts. A user's own plan replaces the research for it too.
func First(b *bead.Bead) bead.Phase {
	switch {
	case b.Workflow == bead.Direct || b.Flow.Planned:
		return bead.Implement
	case b.Flow.OwnPlan:
		return afterPlan(b)
	case b.Flow.OwnResearch:
		return afterResearch(b)
	}
	return bead.Research
}

// Nearest is where a started bead goes on after its workflow has changed. It passes no gate and repeats no research.
func Nearest(b *bead.Bead) bead.Phase {
	switch {
	case slices.Contains(Phases(b), b.Phase):
		return b.Phase
	case b.Workflow == bead.Direct:
		return bead.Implement
	}
	return bead.Plan
}

// Move is where a bead goes when a phase is over. Exactly one field is set,
// but for Escalate, whose Phase is the one that a retry starts in.
type Move struct {
	Phase    bead.Phase
	Gate     bead.Gate // wait for approval, and then ask Approved
	Merge    bool
	Escalate string // why a person must look
}

// Advance moves a bead past the phase that it has completed with b.Verdict, and notes that in b.Flow.
func Advance(b *bead.Bead, gates []bead.Gate) Move {
	gated := func(gate bead.Gate, next bead.Phase) Move {
		if slices.Contains(gates, gate) {
			return Move{Gate: gate}
		}
		return Move{Phase: next}
	}
	switch b.Phase {
	case bead.Research:
		return gated(bead.GateResearch, afterResearch(b))
	case bead.Decide:
		b.Flow.Route = bead.Workflow(b.Verdict)
		return Move{Phase: bead.Plan}
	case bead.Plan:
		if next := afterPlan(b); next != bead.Implement {
			return Move{Phase: next}
		}
		return gated(bead.GatePlan, bead.Implement)
	case bead.PlanReview:
		b.Flow.Reviewed = true
		if b.Verdict == Revise {
			return Move{Phase: bead.Plan}
		}
		return gated(bead.GatePlan, bead.Implement)
	case bead.Implement:
		if b.Workflow != bead.Direct {
			return Move{Phase: bead.QA}
		}
	case bead.QA:
		if b.Verdict == Escalate {
			return Move{Phase: bead.Implement, Escalate: "qa escalated it"}
		}
		if b.Verdict != Approve {
			return Return(b, bead.Phase(b.Verdict))
		}
	}
	return Move{Merge: true}
}

// Return sends a bead back to an earlier phase, unless it has gone there too often.
func Return(b *bead.Bead, to bead.Phase) Move {
	r := &b.Flow.Returns
	count := map[bead.Phase]*int{bead.Research: &r.Research, bead.Plan: &r.Plan, bead.Implement: &r.Implement}[to]
	if *count >= maxReturns {
		return Move{Phase: to, Escalate: fmt.Sprintf("it has gone back to %s %d times, and would have to again", to, *count)}
	}
	*count++
	return Move{Phase: to}
}

// Approved is where a bead goes when a person approves it at its gate.
func Approved(b *bead.Bead) Move {
	switch b.Gate {
	case bead.GateResearch:
		return Move{Phase: afterResearch(b)}
	case bead.GatePlan:
		return Move{Phase: bead.Implement}
	}
	return Move{Merge: true}
}

// Rejected is the phase that a bead repeats when a person rejects it at its gate.
func Rejected(b *bead.Bead) bead.Phase {
	return cmp.Or(map[bead.Gate]bead.Phase{bead.GateResearch: bead.Research, bead.GatePlan: bead.Plan}[b.Gate], bead.Implement)
}

// Continued is the phase that takes a person's follow-up. It is never one
// beyond the bead's own, which would pass a gate.
func Continued(b *bead.Bead) bead.Phase {
	switch {
	case b.Phase == bead.QA || HandedIn(b):
		return bead.Implement
	case b.Phase == bead.PlanReview:
		return bead.Plan
	}
	return b.Phase
}

// HandedIn reports whether a bead has left its phases behind.
func HandedIn(b *bead.Bead) bool {
	return b.Status == bead.Done || b.Status == bead.Merging || b.Gate == bead.GateMerge || b.AwaitsPull()
}

func afterResearch(b *bead.Bead) bead.Phase {
	if b.Workflow == bead.Auto && b.Flow.Route == "" {
		return bead.Decide
	}
	return bead.Plan
}

func afterPlan(b *bead.Bead) bead.Phase {
	if cmp.Or(b.Flow.Route, b.Workflow) == bead.Complex && !b.Flow.Reviewed {
		return bead.PlanReview
	}
	return bead.Implement
}
