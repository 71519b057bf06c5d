package store

import (
	"cmp"
	"context"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
)

// Settlement is everything that an engine knows when a run is over.
type Settlement struct {
	Result
	bead.Work // as saved
	Files     []string
	Evidence  string // for the next prompt, after a failure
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
		}
		if err := t.db.Exec("UPDATE engines SET bead = '', run = '' WHERE id = ? AND run = ?", r.Engine, r.ID).Error; err != nil {
			return nil, err
		}
		return b, t.endRun(r.ID, end.Result)
	})
}

func (t *tx) moveOn(b *Bead, r *Run, end *Settlement) error {
	if err := t.judgeRefusal(b, r, end); err != nil {
		return err
	}
	if end.Trouble != nil {
		hold, err := t.hold(*end.Trouble, r.ID)
		if err != nil {
			return err
		}
		if end.defers() {
			if err := t.deferTroubled(b, hold); err != nil {
				return err
			}
		}
	}
	unread, err := t.unreadAfter(b, r)
	if err != nil {
		return err
	}
	return t.applyToRun(b, lifecycle.RunEnded{
		Run: r.ID, Iteration: r.Iteration, Status: end.Status, Cause: end.Cause, Evidence: end.Evidence, Session: clip(end.SessionID, 255),
		Work: end.Work, Files: end.Files, Policy: end.Policy, Agent: r.Runtime + after(" ", cmp.Or(end.Model, r.Model)), Worked: end.Worked, Stopped: end.Stopped, Refused: end.Refused,
		Trouble: end.Trouble != nil, Unsaved: end.Unsaved, Unfit: end.Unfit, Unusable: end.Unusable, Unread: unread,
	}, &end.Result)
}

// defers reports whether the bead should wait out the hold that its run has met. A rate limit is never one bead's fault,
// and may last for days. A bead whose agent was held need not wait if another can take it.
func (end *Settlement) defers() bool {
	return end.Trouble.Kind != alert.RateLimit && (end.Unsaved || !end.HasFallback)
}

// orphan reopens a bead whose engine is gone.
func (t *tx) orphan(b *Bead, why string) error {
	var losses int64
	if err := t.db.Model(&Run{}).Where("bead = ? AND status = ?", b.ID, bead.RunLost).Count(&losses).Error; err != nil {
		return err
	}
	return t.apply(b, lifecycle.EngineLost{Why: why, Losses: int(losses)})
}

// NextTriage reads the oldest bead that waits for the supervisor, if any.
func (s *Store) NextTriage(ctx context.Context) (*Bead, error) {
	due, err := newGraph(nil).find(s.db.WithContext(ctx).Where("status = ? AND triage = ?", bead.Blocked, bead.TriageDue).Order("seq").Limit(1))
	if len(due) == 0 {
		return nil, explain(err)
	}
	return due[0], nil
}

// EndTriage closes the supervisor's one look at a bead. told says whether the supervisor has written to a person.
func (s *Store) EndTriage(ctx context.Context, id, diagnosis string, told bool) error {
	_, err := s.each(ctx, []string{id}, func(t *tx, b *Bead) error {
		if b.Triage != bead.TriageDue {
			return nil
		}
		t.log(BeadEdited, b.ID, "triaged")
		return t.apply(b, lifecycle.TriageEnded{Diagnosis: diagnosis, Told: told})
	})
	return err
}
