package store

import (
	"cmp"
	"context"
	"fmt"

	"railyard/internal/bead"
	"railyard/internal/workflow"
)

// Work is a bead's work as one commit.
type Work struct {
	Commit string // empty if there is nothing to land
	Base   string // the newest commit of the base that it includes
}

// recordOn makes the work the bead's.
func (w Work) recordOn(b *Bead) { b.Commit, b.Flow.Base = w.Commit, cmp.Or(w.Base, b.Flow.Base) }

// Settlement is everything that an engine knows when a run is over.
type Settlement struct {
	Result
	Work     // as saved
	Files    []string
	Evidence string // for the next prompt, after a failure
	// Unfit says why completed work cannot be merged after all.
	Unfit string
	// Unsaved means that the workspace was never saved, so an empty Commit proves nothing.
	Unsaved bool
	// Unusable is the path of the bead's workspace, if that and nothing else kept the run from starting or being saved.
	Unusable string
	Policy   bead.Policy
}

// Settle ends a run, frees its engine and moves its bead on. A run that has
// lost its claim still has its cost recorded, and changes nothing else.
func (s *Store) Settle(ctx context.Context, r *Run, end Settlement) (*Bead, error) {
	return write(ctx, s, func(t *tx) (*Bead, error) {
		end := end
		b, err := t.bead(r.Bead)
		if err != nil {
			return nil, err
		}
		if holds(b, r) {
			if err := t.moveOn(b, r, &end); err != nil {
				return nil, err
			}
			if err := t.checkIterations(b, end.Policy); err != nil {
				return nil, err
			}
		}
		if err := t.db.Exec("UPDATE engines SET bead = '', run = '' WHERE id = ? AND run = ?", r.Engine, r.ID).Error; err != nil {
			return nil, err
		}
		return b, t.endRun(r.ID, end.Result)
	})
}

func (t *tx) moveOn(b *Bead, r *Run, end *Settlement) error {
	if end.Commit != "" {
		end.recordOn(b)
	}
	b.Session = ""
	if err := t.judgeRefusal(b, r, end); err != nil {
		return err
	}
	if end.Trouble != nil {
		hold, err := t.hold(*end.Trouble, r.ID)
		if err == nil {
			err = t.deferTroubled(b, hold)
		}
		if err != nil {
			return err
		}
	}
	switch {
	case end.Unusable != "":
		return t.unusable(b, r, end)
	case end.Unsaved && (b.Completed || end.Trouble != nil):
		// A bead that is completed stays so, and its next engine records the commit.
		return t.interrupted(b, r, end)
	case b.Completed && end.Unfit != "":
		end.Status, end.Cause = Failed, end.Unfit
		return t.charge(b, end.Policy, end.Unfit, end.Unfit)
	case b.Flow.Next == bead.AskUser:
		// What it completed may rest on the answer, so the phase runs again.
		b.Completed, b.Session = false, clip(end.SessionID, 255)
		_, err := t.followAction(b)
		return err
	case b.Completed && !b.Split && b.OpenChildren == 0:
		end.Status = Completed
		if workflow.Judges(b.Phase) {
			end.Verdict = b.Verdict
		}
		return t.advance(b, end)
	case b.Completed:
		return t.anotherCycle(b, r, end)
	case end.Status == Unfinished || end.Status == Completed:
		end.Status = Unfinished
		if followed, err := t.followAction(b); followed {
			return err
		}
		return t.anotherCycle(b, r, end)
	case end.Status == Interrupted:
		return t.interrupted(b, r, end)
	}
	return t.fail(b, r, end)
}

func (t *tx) anotherCycle(b *Bead, r *Run, end *Settlement) error {
	note := "The run ended without `ry complete`."
	if b.Completed {
		note = "Split into children: " + clip(b.Summary, 8<<10)
	}
	if end.Refused {
		note, b.Session = clip("The run ended, and "+end.Cause, 8<<10), clip(end.SessionID, 255)
	}
	if err := t.note(b, BeadProgress{Note: note, FilesChanged: end.Files, Commit: end.Commit}); err != nil {
		return err
	}
	if b.Completed = false; b.Flow.Stepped || b.Cycle(end.Policy) || b.Split && b.Cycles == end.Policy.Cycles {
		return t.move(b, bead.Open, "")
	}
	why := fmt.Sprintf("%d cycles ended without `ry complete` (limits.cycles)", b.Cycles)
	if end.Refused {
		why, b.Session = why+"; "+end.Cause, ""
	}
	end.Status, end.Cause = RunStalled, why
	return t.fail(b, r, end)
}

// fail charges a bead for its run, and makes it wait before the next.
func (t *tx) fail(b *Bead, r *Run, end *Settlement) error {
	why := fmt.Sprintf("%s: %s", end.Status, end.Cause)
	if end.Status == RunStalled {
		if _, err := t.send(Message{To: Yardmaster, Subject: "stall", Body: r.ID + " " + why, Bead: b.ID, Priority: 1}); err != nil {
			return err
		}
	}
	if err := t.note(b, BeadProgress{Note: clip("The run "+why, 8<<10), FilesChanged: end.Files, Commit: end.Commit}); err != nil {
		return err
	}
	if err := t.failDoing(b, end.Policy); err != nil {
		return err
	}
	t.backOff(b, b.Attempts+1)
	return t.charge(b, end.Policy, "the run "+why, "The run "+why+after("\n\n", end.Evidence))
}

// charge spends an attempt and reopens the bead with the evidence, or blocks it and tells someone.
func (t *tx) charge(b *Bead, p bead.Policy, why, evidence string) error {
	b.Evidence, b.Completed = clip(evidence, 64<<10), false
	if b.Charge(p) == bead.Open {
		return t.move(b, bead.Open, why)
	}
	b.NotBefore = nil
	if err := t.move(b, bead.Blocked, fmt.Sprintf("out of attempts (%d): %s", b.Attempts, why)); err != nil {
		return err
	}
	if b.Triage == bead.TriageDue {
		t.change.Yardmaster = true
		return nil
	}
	return t.escalate(b, b.Evidence)
}

func (t *tx) escalate(b *Bead, diagnosis string) error {
	body := fmt.Sprintf("%s (%s) is blocked: %s\n\n%s\n\n`ry bead retry %[1]s --note \"…\"` tries again.", b.ID, b.Title, b.Reason, diagnosis)
	_, err := t.send(Message{From: Yardmaster, To: Human, Subject: "blocked: " + b.ID, Body: body, Bead: b.ID, Priority: 1})
	return err
}
