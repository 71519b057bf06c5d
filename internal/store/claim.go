package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"railyard/internal/bead"
	"railyard/internal/workflow"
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

// nothingToClaim spares most idle engines a transaction, for which they would queue with the writers.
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
func (s *Store) Claim(ctx context.Context, track string, terms Terms) (Offer, error) {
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
			return t.reclaim(e, terms.Budget)
		case e.Wanted != WantWork || e.Track != track:
			return Offer{}, nil
		case e.Managed && t.yard.DrainAt != nil && t.now.After(*t.yard.DrainAt): // even if no keeper is there to drain it
			return Offer{}, nil
		}
		full, err := reviewIsFull(t.db, terms.MaxReview)
		if err != nil {
			return Offer{}, err
		}
		places, err := t.placesFor(e)
		if err != nil {
			return Offer{}, err
		}
		for {
			// Dolt ignores the locking clause: write is what keeps two engines apart.
			next, err := t.find(affordable(begunIf(full, places.narrow(inClaimOrder(t.db, track))), terms.Budget.BeadUSD).
				Clauses(clause.Locking{Strength: "UPDATE", Options: "SKIP LOCKED"}).
				Where("not_before IS NULL OR not_before <= ?", t.now).
				Where("id NOT IN ?", append(slices.Collect(maps.Keys(t.Beads)), "")).Limit(1))
			if err != nil {
				return Offer{}, err
			}
			if len(next) == 0 {
				return t.nothingYet(track)
			}
			left, ok, err := t.beadLeft(next[0], terms.Budget.BeadUSD)
			if err != nil {
				return Offer{}, err
			}
			if ok {
				offer, err := t.claim(e, next[0], terms, left)
				return offer, cmp.Or(err, t.takePlace(places, offer))
			}
		}
	})
}

func (t *tx) claim(e *Engine, b *Bead, terms Terms, beadLeft float64) (Offer, error) {
	if b.Claims == 0 && b.Flow.Inherited && terms.Workflow != "" {
		b.Workflow = terms.Workflow
		b.Phase = workflow.First(b)
	}
	if cast, ok := terms.Casts[b.Phase]; ok {
		terms.Cast = cast
	}
	r := &Run{Bead: b.ID, Engine: e.ID, Track: b.Track, Phase: b.Phase, Iteration: b.Iterations + 1}
	closed, err := t.admit(r, terms, beadLeft)
	if err != nil {
		return Offer{}, err
	}
	if closed != nil {
		return Offer{Pending: true, RetryIn: closed.RetryAt}, nil
	}
	if err := annotate(t.db, []*Bead{b}); err != nil {
		return Offer{}, err
	}
	b.Claims++
	b.Completed = b.Completed && !b.Split
	b.Token, b.Assignee, b.NotBefore, b.Split = r.ID, e.ID, nil, false
	if err := t.move(b, bead.Claimed, ""); err != nil {
		return Offer{}, err
	}
	return Offer{Claim: &Claim{b, r}}, edit(t, e, func() { e.Bead, e.Run = b.ID, r.ID })
}

func reviewIsFull(db *gorm.DB, most int) (bool, error) {
	if most == 0 {
		return false, nil
	}
	var counts Counts
	err := readCounts(db, &counts)
	return counts.Total(bead.Review) >= most, err
}

// begunIf narrows a query to beads that have been worked on, if only those may go on.
func begunIf(only bool, query *gorm.DB) *gorm.DB {
	if only {
		return query.Where("claims > 0")
	}
	return query
}

// reclaim hands an engine the claim whose answer it never heard.
func (t *tx) reclaim(e *Engine, budget Budget) (Offer, error) {
	r, err := byID[Run](t.db, "run", e.Run)
	if err != nil {
		return Offer{}, err
	}
	r.Budget = budget
	if r.Probing, err = exists(t.db.Model(&Alert{}).Where("probe = ?", r.ID)); err != nil {
		return Offer{}, err
	}
	b, err := t.bead(e.Bead)
	if err != nil {
		return Offer{}, err
	}
	return Offer{Claim: &Claim{b, r}}, annotate(t.db, []*Bead{b})
}

func (t *tx) nothingYet(track string) (Offer, error) {
	var waiting []*Bead
	if err := t.db.Select("not_before").Where("ready = 1 AND track = ?", track).Find(&waiting).Error; err != nil {
		return Offer{}, err
	}
	offer := Offer{Pending: len(waiting) > 0}
	for _, b := range waiting {
		if b.NotBefore != nil && b.NotBefore.After(t.now) && (offer.RetryIn == 0 || b.NotBefore.Sub(t.now) < offer.RetryIn) {
			offer.RetryIn = b.NotBefore.Sub(t.now)
		}
	}
	return offer, nil
}

// held is the token check: it returns a run's bead only while the run holds it.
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
		if err := t.deliver(delivered); err != nil {
			return err
		}
		if r.Probing {
			if err := t.clearWhere(func(a Alert) bool { return a.Probe == r.ID && (a.Scope == TrackScope(r.Track) || a.Scope == RepoScope) }); err != nil {
				return err
			}
		}
		if err := t.db.Model(&Run{ID: r.ID}).Update("launched", true).Error; err != nil {
			return err
		}
		b.Completed, b.Iterations, b.Flow.Unusable = false, r.Iteration, 0
		if r.Phase == bead.Implement {
			b.Flow.Base = base
		}
		b.Flow.Stepped, b.Flow.Next, b.Flow.NextWhy = false, "", ""
		return t.move(b, bead.InProgress, "")
	})
}

// Complete accepts a run's `ry complete`, with a verdict if its phase takes one.
// The bead moves on when the run is settled.
func (s *Store) Complete(ctx context.Context, r *Run, summary string, verdict ...string) (*Bead, error) {
	return write(ctx, s, func(t *tx) (*Bead, error) {
		b, err := t.held(r)
		if err != nil {
			return nil, err
		}
		if err := bead.CheckText("summary", summary); err != nil {
			return nil, err
		}
		if err := t.conclude(b, summary, cmp.Or(verdict...)); err != nil {
			return nil, err
		}
		b.Completed = true
		t.log(BeadCompleted, b.ID, "%s", summary)
		return b, annotate(t.db, []*Bead{b})
	})
}
