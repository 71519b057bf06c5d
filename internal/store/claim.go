package store

import (
	"cmp"
	"context"
	"errors"
	"time"

	"gorm.io/gorm"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/budget"
	"railyard/internal/rules/claim"
	"railyard/internal/rules/lifecycle"
)

// Claim is an engine's hold on a bead for one run.
type Claim struct {
	Bead *Bead
	Run  *Run
}

// Offer is the answer to an engine that asks for work.
type Offer struct {
	Claim *Claim
	// Pending is set where there is ready work that cannot start yet, so that
	// time alone may change the answer. RetryIn says when, if that is known.
	Pending bool
	RetryIn time.Duration
}

// nothingToClaim checks for work without a transaction, so that most idle engines need not queue with the writers.
func (s *Store) nothingToClaim(ctx context.Context, track string) (bool, error) {
	return read(ctx, s, func(db *gorm.DB, nothing *bool) error {
		var ready Tally
		if err := db.Where("track = ? AND status = ?", track, bead.Ready).Find(&ready).Error; err != nil || ready.N > 0 {
			return err
		}
		e, err := byID[Engine](db, "engine", s.actor)
		*nothing = err == nil && e.Live && e.Run == ""
		return err
	})
}

// Claim gives this store's engine the first claimable bead of its track.
func (s *Store) Claim(ctx context.Context, track string, request claim.RunRequest) (Offer, error) {
	if nothing, err := s.nothingToClaim(ctx, track); nothing || err != nil {
		return Offer{}, err
	}
	return write(ctx, s, func(t *tx) (Offer, error) {
		e, err := byID[Engine](t.db, "engine", t.actor)
		switch {
		case err != nil:
			return Offer{}, err
		case !e.Live:
			return Offer{}, ErrDead
		case e.Run != "":
			return t.reclaim(e, request.Budget)
		case e.Wanted != WantWork || e.Track != track:
			return Offer{}, nil
		case e.Managed && t.yard.DrainAt != nil && t.now.After(*t.yard.DrainAt): // even if no keeper is there to drain it
			return Offer{}, nil
		}
		return t.claimNext(e, request)
	})
}

func (t *tx) claimNext(e *Engine, request claim.RunRequest) (Offer, error) {
	c, err := t.conditions(e.Track, request)
	if err != nil {
		return Offer{}, err
	}
	if !e.Managed {
		c.Quota = claim.Quota{} // otherwise the quota of a killed `ry work` would bind an engine that was started by hand
	}
	for b, err := range t.eligible(c, claim.Now) {
		if err != nil {
			return Offer{}, err
		}
		left, err := t.beadLeft(b, c.Budget)
		if err != nil {
			return Offer{}, err
		}
		if left > 0 {
			return t.claim(e, b, c, left)
		}
	}
	return t.nothingYet(c)
}

func (t *tx) claim(e *Engine, b *Bead, c claim.Conditions, beadLeft float64) (Offer, error) {
	flow, phase := c.Start(*b)
	r := &Run{Bead: b.ID, Engine: e.ID, Track: b.Track, Phase: phase, Iteration: b.Iterations + 1}
	refusal, err := t.admit(r, c, beadLeft)
	if err != nil {
		return Offer{}, err
	}
	if refusal != nil {
		return Offer{Pending: true, RetryIn: refusal.RetryIn}, nil
	}
	if err := annotate(t.db, []*Bead{b}); err != nil {
		return Offer{}, err
	}
	stack, err := t.stackUnder(b)
	if err != nil {
		return Offer{}, err
	}
	if err := t.apply(b, lifecycle.Claim{Run: r.ID, Engine: e.ID, Workflow: flow, Phase: phase, Stack: stack}); err != nil {
		return Offer{}, err
	}
	if err := t.dropForeignSession(b, r); err != nil {
		return Offer{}, err
	}
	if err := t.takePlace(c.Quota, b); err != nil {
		return Offer{}, err
	}
	return Offer{Claim: &Claim{b, r}}, edit(t, e, func() { e.Bead, e.Run = b.ID, r.ID })
}

// reclaim gives an engine its claim again if the first reply never reached it. If the bead has been taken away
// meanwhile, reclaim ends that run.
func (t *tx) reclaim(e *Engine, limits budget.Limits) (Offer, error) {
	r, err := byID[Run](t.db, "run", e.Run)
	if err != nil {
		return Offer{}, err
	}
	b, err := t.held(r)
	if errors.Is(err, ErrClaimLost) {
		if err := t.endRun(r.ID, Result{Status: bead.RunInterrupted, Cause: ErrClaimLost.Error()}); err != nil {
			return Offer{}, err
		}
		return Offer{Pending: true, RetryIn: time.Millisecond}, edit(t, e, func() { e.Bead, e.Run = "", "" })
	}
	if err != nil {
		return Offer{}, err
	}
	r.Budget = limits
	r.Probing, err = exists(t.db.Model(&alert.Alert{}).Where("probe = ?", r.ID))
	if err != nil {
		return Offer{}, err
	}
	return Offer{Claim: &Claim{b, r}}, annotate(t.db, []*Bead{b})
}

// nothingYet tells an engine whether there is ready work, and when the first back-off or hold ends.
func (t *tx) nothingYet(c claim.Conditions) (Offer, error) {
	var waiting []*Bead
	if err := t.db.Distinct("not_before").Where("ready = 1 AND track = ?", c.Track).Find(&waiting).Error; err != nil {
		return Offer{}, err
	}
	offer := Offer{Pending: len(waiting) > 0}
	wakeAt := func(end *time.Time) {
		if end != nil && end.After(t.now) && offer.Pending {
			offer.RetryIn = min(cmp.Or(offer.RetryIn, end.Sub(t.now)), end.Sub(t.now))
		}
	}
	for _, b := range waiting {
		wakeAt(b.NotBefore)
	}
	for _, a := range c.Alerts {
		wakeAt(a.RetryAt)
	}
	return offer, nil
}

// holds is the token check.
func holds(b *Bead, r *Run) bool { return b.Token == r.ID }

// held returns a run's bead only while the run holds it.
func (t *tx) held(r *Run) (*Bead, error) {
	b, err := t.bead(r.Bead)
	if err == nil && !holds(b, r) {
		return nil, ErrClaimLost
	}
	return b, err
}

// Launch says that a run's agent is about to start, with these messages in its prompt, on work that includes the commit base.
func (s *Store) Launch(ctx context.Context, r *Run, delivered []Message, base string) error {
	return s.do(ctx, func(t *tx) error {
		b, err := t.held(r)
		if err != nil {
			return err
		}
		if err := t.handOver(b, delivered); err != nil {
			return err
		}
		if r.Probing {
			if err := t.clearWhere(func(a alert.Alert) bool {
				return a.Probe == r.ID && (a.Scope == alert.TrackScope(r.Track) || a.Scope == alert.RepoScope)
			}); err != nil {
				return err
			}
		}
		if err := t.db.Model(&Run{ID: r.ID}).Update("launched", true).Error; err != nil {
			return err
		}
		return t.apply(b, lifecycle.Launch{Iteration: r.Iteration, Base: base})
	})
}

// Complete accepts a run's `ry complete`. The bead moves on when the run is settled.
func (s *Store) Complete(ctx context.Context, r *Run, summary string, details ...Details) (*Bead, error) {
	return write(ctx, s, func(t *tx) (*Bead, error) {
		b, err := t.held(r)
		if err != nil {
			return nil, err
		}
		if err := bead.CheckText("summary", summary); err != nil {
			return nil, err
		}
		if err := t.conclude(b, summary, firstOf(details)); err != nil {
			return nil, err
		}
		b.Completed = true
		t.log(BeadCompleted, b.ID, "%s", summary)
		return b, annotate(t.db, []*Bead{b})
	})
}
