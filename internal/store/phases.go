package store

import (
	"cmp"
	"fmt"
	"slices"

	"railyard/internal/bead"
	"railyard/internal/workflow"
)

// enter is the only writer of the phase of a bead that has started.
func (t *tx) enter(b *Bead, phase bead.Phase) {
	if phase != b.Phase {
		t.log(PhaseChanged, b.ID, "%s → %s", b.Phase, phase)
		b.Session = ""
	}
	b.Phase, b.Cycles, b.Completed, b.Flow.Documented = phase, 0, false, false
}

// advance takes a bead past the phase that its run has completed.
func (t *tx) advance(b *Bead, end *Settlement) error {
	if b.Phase == bead.Implement {
		end.recordOn(b)
	}
	b.Evidence, b.Completed, b.Flow.Cutoffs = "", false, 0
	return t.follow(b, workflow.Advance(b, end.Policy.Gates))
}

// follow makes a move of the state machine.
func (t *tx) follow(b *Bead, m workflow.Move) error {
	switch {
	case m.Merge:
		return t.handIn(b, b.Commit)
	case m.Gate != "":
		return t.awaitApproval(b, m.Gate, fmt.Sprintf("its %s needs approval; `ry doc show %s %[1]s` shows it", m.Gate, b.ID))
	}
	t.enter(b, m.Phase)
	if m.Escalate == "" {
		return t.move(b, bead.Open, "")
	}
	if err := t.move(b, bead.Blocked, m.Escalate); err != nil {
		return err
	}
	return t.escalate(b, cmp.Or(b.Flow.NextWhy, "`ry doc show "+b.ID+" qa` shows the report."))
}

// followAction does what a run that ended without completing has asked for, and reports whether there was anything.
func (t *tx) followAction(b *Bead) (followed bool, err error) {
	why := b.Flow.NextWhy
	switch b.Flow.Next {
	case bead.Replan:
		b.Evidence = "The developer asked for a new plan: " + why
		return true, t.follow(b, workflow.Return(b, bead.Plan))
	case bead.AskUser:
		err = t.move(b, bead.Blocked, "it waits for an answer: "+why)
		b.Gate = bead.GateQuestion
		return true, err
	case bead.Stop:
		if err := t.move(b, bead.Blocked, "its agent stopped: "+why); err != nil {
			return true, err
		}
		return true, t.escalate(b, "")
	}
	return false, nil
}

// checkIterations blocks a bead that has had all the runs that one may.
func (t *tx) checkIterations(b *Bead, p bead.Policy) error {
	if p.Iterations == 0 || b.Iterations-b.Flow.Forgiven < p.Iterations || !b.Status.Waiting() {
		return nil
	}
	if err := t.move(b, bead.Blocked, fmt.Sprintf("it has had %d runs (limits.iterations)", p.Iterations)); err != nil {
		return err
	}
	return t.escalate(b, b.Evidence)
}

// restart has a bead start again from a phase. Its documents, steps and work stay.
// work is the commit for qa to judge, if that was looked for.
func (t *tx) restart(b *Bead, phase bead.Phase, work *Work) error {
	switch {
	case !slices.Contains(workflow.Phases(b), phase):
		return bead.Invalidf("the %s workflow of %s has no %s phase, only %v; --workflow changes it", b.Workflow, b.ID, phase, workflow.Phases(b))
	case b.Status.Finished() || b.Container:
		return fmt.Errorf("%s is finished or only holds other beads, so it has no phase to restart; `ry continue` follows up a done bead", b.ID)
	case phase == bead.QA && b.Phase != bead.QA && b.Token != "":
		return fmt.Errorf("%s is running, so its work is not ready for qa; `ry bead update %[1]s --status blocked` stops it first", b.ID)
	}
	if err := checkNotLanding(b); err != nil {
		return err
	}
	if work != nil {
		work.recordOn(b)
	}
	t.enter(b, phase)
	b.Flow.Inherited, b.Session = false, ""
	b.Flow.Reviewed = b.Flow.Reviewed && phase != bead.PlanReview
	if b.Status == bead.Draft || b.Status.Waiting() {
		return nil
	}
	return t.retry(b, "")
}

// setWorkflow changes a bead's workflow. One that has started goes on from its phase, if the new workflow has it.
func (t *tx) setWorkflow(b *Bead, w bead.Workflow) error {
	if b.Token != "" {
		return heldError(b)
	}
	b.Workflow, b.Flow.Inherited, b.Flow.Route = w, false, ""
	if b.Iterations == 0 {
		t.enter(b, workflow.First(b))
	} else if phase := workflow.Nearest(b); b.Gate == "" && phase != b.Phase {
		t.enter(b, phase)
	}
	return nil
}

// conclude checks that a phase has handed in all that it owes, and keeps its summary and verdict.
func (t *tx) conclude(b *Bead, summary, typedVerdict string) error {
	verdict, err := workflow.ParseVerdict(b.Phase, typedVerdict)
	if err != nil {
		return err
	}
	if verdict != "" {
		b.Verdict = verdict
		t.log(VerdictGiven, b.ID, "%s: %s", b.Phase, verdict)
	}
	switch kind := workflow.DocumentOf(b.Phase); {
	case b.Phase == bead.Implement:
		b.Summary = summary
	case kind == "":
		err = t.note(b, BeadProgress{Note: summary})
	case b.Flow.Documented:
	case kind.Required():
		err = fmt.Errorf("the %s phase needs its document first: `ry doc put %s %s FILE`", b.Phase, b.ID, kind)
	default:
		_, err = t.putDocument(b, kind, summary)
		b.Flow.Documented = false // a later verdict brings its own reasons
	}
	return err
}
