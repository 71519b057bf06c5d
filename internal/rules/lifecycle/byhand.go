package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
)

// ByHand is `ry bead update --status`.
type ByHand struct {
	To     bead.Status
	Reason string
	// HasBlockers and Claimable come from the graph of beads.
	HasBlockers, Claimable bool
}

// manual lists the cause behind each status that a person can set.
var manual = map[bead.Status]Cause{
	bead.Open: Retried, bead.Ready: MarkedReady, bead.Claimed: TakenByHand, bead.InProgress: BegunByHand,
	bead.Blocked: BlockedByHand, bead.Cancelled: CancelledByHand,
}

// otherWay names the command that does what a refused move usually means.
var otherWay = map[bead.Status]string{
	bead.Draft:      "`ry bead publish` opens a draft",
	bead.Claimed:    "`ry bead reassign` gives it back",
	bead.InProgress: "`ry bead reassign` gives it back",
	bead.Review:     "`ry approve` and `ry reject` end a review",
}

// CheckByHand refuses a status that a person may not set on a bead. Setting done stands for `ry complete`.
func CheckByHand(b *bead.Bead, to bead.Status) error {
	if err := CheckNotPushing(b); err != nil {
		return err
	}
	allowed := slices.DeleteFunc(slices.Clone(bead.Statuses), func(s bead.Status) bool {
		return !Allows(b, manual[s]) && (s != bead.Done || b.Status != bead.InProgress)
	})
	switch {
	case slices.Contains(allowed, to):
		return nil
	case len(allowed) == 0:
		return fmt.Errorf("%s is %s, and no move is allowed from there; create a new bead for further work", b.ID, b.Status)
	}
	err := fmt.Errorf("%s cannot go from %s to %s; allowed: %s", b.ID, b.Status, to, strings.Join(bead.Words(allowed), ", "))
	if hint, ok := otherWay[b.Status]; ok {
		return fmt.Errorf("%w (%s)", err, hint)
	}
	return err
}

func (e ByHand) happen(c *change) error {
	b, m := c.b, Move{On: manual[e.To], Reason: e.Reason}
	if err := CheckByHand(b, e.To); err != nil {
		return err
	}
	switch e.To {
	case bead.Done:
		return fmt.Errorf("%s is finished with `ry complete`", b.ID)
	case bead.Open:
		m.Reason = ""
	case bead.Blocked:
		m.Reason, m.Detail = cmp.Or(e.Reason, "blocked by "+c.Actor), e.Reason
		switch snooze, ownRun := e.HasBlockers && c.state != Draft, b.Token == c.Actor; {
		case snooze && ownRun:
			m.On = HelpWantedLater
		case snooze:
			m.On = SnoozedByHand
		case ownRun:
			m.On = HelpWanted
		}
	case bead.Ready, bead.Claimed:
		if !e.Claimable {
			return fmt.Errorf("%s cannot be %s while it waits for a blocker or has children; `ry why %[1]s` explains", b.ID, e.To)
		}
		if e.To == bead.Claimed {
			b.Claims, b.Assignee = b.Claims+1, cmp.Or(b.Assignee, c.Actor)
		}
	}
	return c.move(m)
}

// Retry reopens a blocked bead with fresh attempts, and a note for its next run.
type Retry struct{ Note string }

func (e Retry) happen(c *change) error {
	if c.b.Status != bead.Blocked {
		return fmt.Errorf("%s is %s; only a blocked bead can be retried", c.b.ID, c.b.Status)
	}
	err := c.move(Move{On: Retried})
	if e.Note != "" {
		c.note(Note{Text: e.Note})
	}
	return err
}

// Reassign takes a bead from whoever holds it, and reopens it at no charge.
type Reassign struct{ Reason string }

func (e Reassign) happen(c *change) error {
	b := c.b
	if !b.Status.Taken() {
		return cmp.Or(CheckNotPushing(b), fmt.Errorf("%s is %s, so nobody holds it; only a claimed or in_progress bead can be reassigned", b.ID, b.Status))
	}
	b.Completed = false
	return c.move(Move{On: Reassigned, Detail: fmt.Sprintf("%s took it from %s%s", c.Actor, b.Assignee, after(": ", e.Reason))})
}

// Continue reopens a bead in the phase that takes a person's follow-up.
type Continue struct{ Phase bead.Phase }

func (e Continue) happen(c *change) error {
	c.enter(e.Phase)
	return c.move(Move{On: Restarted})
}

// Restart has a bead start again from a phase. Its documents, steps and work stay.
type Restart struct {
	Phase bead.Phase
	Work  *bead.Work // for qa to judge, if that was looked for
}

func (e Restart) happen(c *change) error {
	b := c.b
	switch {
	case !slices.Contains(workflow.Phases(b), e.Phase):
		return bead.Invalidf("the %s workflow of %s has no %s phase, only %v; --workflow changes it", b.Workflow, b.ID, e.Phase, workflow.Phases(b))
	case b.Status.Finished() || b.Container:
		return fmt.Errorf("%s is finished or only holds other beads, so it has no phase to restart; `ry continue` follows up a done bead", b.ID)
	case e.Phase == bead.QA && b.Phase != bead.QA && b.Token != "":
		return fmt.Errorf("%s is running, so its work is not ready for qa; `ry bead update %[1]s --status blocked` stops it first", b.ID)
	}
	if e.Work != nil {
		b.Record(*e.Work)
	}
	c.enter(e.Phase)
	b.Flow.Inherited, b.Session = false, ""
	b.Flow.Reviewed = b.Flow.Reviewed && e.Phase != bead.PlanReview
	if b.Status == bead.Draft || b.Status.Waiting() {
		return nil
	}
	return c.move(Move{On: Restarted})
}

// SetWorkflow changes the workflow of a bead that no engine holds. A bead that has started stays in its phase, if the new workflow has it.
type SetWorkflow struct{ To bead.Workflow }

func (e SetWorkflow) happen(c *change) error { //nolint:unparam // Event asks for the error
	b := c.b
	b.Workflow, b.Flow.Inherited, b.Flow.Route = e.To, false, ""
	if b.Iterations == 0 {
		c.enter(workflow.First(b))
	} else if phase := workflow.Nearest(b); b.Gate == "" && phase != b.Phase {
		c.enter(phase)
	}
	return nil
}

// Answer is a person's answer to the question of a bead's agent. The agent may still be running.
type Answer struct{}

func (Answer) happen(c *change) error {
	c.b.Flow.Next, c.b.Flow.NextWhy = "", ""
	if c.state != Asking {
		c.do(Resolved{QuestionOnly: true})
		return nil
	}
	return c.move(Move{On: Answered})
}

// Approve lets a bead at a gate go on.
type Approve struct{}

func (Approve) happen(c *change) error {
	if c.state != AtGate {
		return c.refusal("approved")
	}
	if c.b.Gate == bead.GateMerge {
		c.b.Approved = c.b.Commit
	}
	return c.advance(workflow.Approved(c.b))
}

// Reject has a bead in review repeat its phase, with the reason in its prompt.
type Reject struct{ Reason string }

func (e Reject) happen(c *change) error {
	phase, what := workflow.Rejected(c.b), "change"
	if phase != bead.Implement {
		what = string(phase)
	}
	c.b.Evidence = "A person reviewed the " + what + " and rejected it: " + e.Reason
	// The reason is a note too, because a failed run replaces the evidence and later phases never see it.
	c.note(Note{Text: clip(c.b.Evidence, bead.MaxText)})
	c.enter(phase)
	return c.move(Move{On: Rejected, Reason: "rejected: " + e.Reason})
}

// Imported is the move to a status that a bead's item has in its file or tracker.
func Imported(to bead.Status, reason string) Move {
	causes := map[bead.Status]Cause{bead.Draft: ImportedDraft, bead.Blocked: ImportedBlocked, bead.Done: ImportedDone, bead.Cancelled: ImportedCancelled}
	return Move{On: cmp.Or(causes[to], ImportedOpen), Reason: reason}
}

func after(separator, text string) string {
	if text == "" {
		return ""
	}
	return separator + text
}
