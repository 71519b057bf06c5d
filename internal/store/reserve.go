package store

import (
	"context"
	"math"
	"time"

	"gorm.io/gorm"
)

// Runs reserve in portions, so that one cannot keep all others waiting.
const (
	leastUSD     = 1.0 // a smaller cap would end most runs after a request or two
	mostUSD      = 5.0 // a larger one would leave nothing for engines that come later
	sliceMinutes = 1.0
	// recentRuns is how many runs tell what the next may cost, if they are at most recentDays old.
	recentRuns = 20
	recentDays = 7
)

// purse is one day's budget as it stands.
type purse struct {
	Budget
	Spend
	engines float64 // that share it
}

func (t *tx) purse(b Budget, day string) (p purse, err error) {
	p = purse{Budget: b, engines: 1}
	if b.DayUSD == 0 && b.DayMinutes == 0 {
		return p, nil
	}
	var engines int64
	if err := t.db.Model(&Engine{}).Where("live = 1").Count(&engines).Error; err != nil {
		return p, err
	}
	p.engines = float64(max(engines, 1))
	return p, readSpend(t.db, day, &p.Spend)
}

func (p purse) leftUSD() float64 { return p.DayUSD - p.USD }
func (p purse) freeUSD() float64 { return p.leftUSD() - p.ReservedUSD }

// shareUSD is one engine's part of what is left, with one more part kept for the planner and the supervisor.
func (p purse) shareUSD(least float64) float64 {
	return min(max(min(p.leftUSD()/(p.engines+1), mostUSD), least), p.leftUSD())
}

// nextSlice is the time that a run may reserve now, and its engine's part of what then stays free.
func (p purse) nextSlice() (slice, spare float64) {
	free := p.DayMinutes - p.Minutes - p.ReservedMinutes
	if free < crumbMinutes {
		return 0, 0
	}
	slice = min(free, sliceMinutes)
	return slice, (free - slice) / p.engines
}

func (t *tx) reserve(r *Run, terms Terms, beadLeft float64) (*Closed, error) {
	p, err := t.purse(terms.Budget, terms.Day)
	if err != nil {
		return nil, err
	}
	if why := p.Exhausted(p.Budget); why != "" {
		return &Closed{Why: why}, t.raise(Alert{Scope: DayScope, Kind: OverBudget, Message: why})
	}
	reserved := &Closed{Why: "what is left of today's budget is reserved by runs under way", RetryAt: time.Second}
	if r.ChargedUSD = beadLeft; p.DayUSD > 0 {
		least, scouting, err := leastFor(t.db, terms)
		if scouting || err != nil {
			return &Closed{Why: "one run goes first, to learn what a run costs", RetryAt: time.Second}, err
		}
		share := min(p.shareUSD(least), orNoLimit(beadLeft))
		// Each run may overshoot its cap, so the last scraps go to one run alone.
		if p.freeUSD() < max(min(share, least)-crumbUSD, crumbUSD) {
			return reserved, nil
		}
		r.ChargedUSD = min(share, p.freeUSD())
	}
	if p.DayMinutes > 0 {
		if r.ChargedMinutes, r.SpareMinutes = p.nextSlice(); r.ChargedMinutes == 0 {
			return reserved, nil
		}
	}
	return nil, t.clearWhere(func(a Alert) bool { return a.Scope == DayScope })
}

func orNoLimit(limit float64) float64 {
	if limit == 0 {
		return math.Inf(1)
	}
	return limit
}

// leastFor is the least that a run must reserve. One that cannot be capped takes as much as the
// dearest of its kind has lately cost. scouting means that the first of its kind has yet to tell.
func leastFor(db *gorm.DB, terms Terms) (least float64, scouting bool, err error) {
	if !terms.Uncapped {
		return leastUSD, false, nil
	}
	today, err := time.Parse(time.DateOnly, terms.Day)
	if err != nil {
		return 0, false, err
	}
	var recent []Run
	err = db.Select("status", "cost_usd").Where("day >= ? AND runtime = ?", today.AddDate(0, 0, -recentDays).Format(time.DateOnly), terms.Runtime).
		Where("cost_usd IS NOT NULL OR status NOT IN ?", []RunStatus{Interrupted, Lost}).
		Order("cost_usd IS NULL, ended_at IS NULL, seq DESC").Limit(recentRuns).Find(&recent).Error
	least, scouting = leastUSD, len(recent) > 0
	for _, r := range recent {
		if r.CostUSD != nil {
			least = max(least, *r.CostUSD)
		}
		scouting = scouting && r.Status == Running && r.CostUSD == nil
	}
	return least, scouting, err
}

// Cap is how much a run may have used before it asks again: +Inf without a limit, and what it has used if there is no more.
type Cap struct {
	USD float64
	// Wait means that there is no more only because others have reserved it, and they may not use it all.
	Wait bool
}

// TopUp sets the reservation of a run that has used so much to that and another share, as far as the budget allows.
func (s *Store) TopUp(ctx context.Context, runID string, used float64, b Budget) (Cap, error) {
	return write(ctx, s, func(t *tx) (Cap, error) {
		r, err := byID[Run](t.db, "run", runID)
		if err != nil || r.Status != Running {
			return Cap{}, err
		}
		c, err := t.nextCap(r, used, b)
		if err != nil || math.IsInf(c.USD, 1) || c.USD == r.ChargedUSD {
			return c, err
		}
		t.log(RunExtended, "", "%s to $%.2f", r.ID, c.USD)
		return c, edit(t, r, func() { r.ChargedUSD = c.USD })
	})
}

func (t *tx) nextCap(r *Run, used float64, b Budget) (c Cap, err error) {
	c.USD = math.Inf(1)
	if b.BeadUSD > 0 && r.Bead != "" {
		spent, err := spentBy(t.db.Where("bead = ? AND id <> ?", r.Bead, r.ID))
		if c.USD = b.BeadUSD - spent; err != nil || c.USD < used+crumbUSD {
			return Cap{USD: used}, err
		}
	}
	if b.DayUSD == 0 {
		return c, nil
	}
	p, err := t.purse(b, r.Day)
	if c.USD = min(c.USD, used+p.shareUSD(leastUSD), r.ChargedUSD+p.freeUSD()); err != nil || c.USD >= used+crumbUSD {
		return c, err
	}
	others, err := spentBy(t.db.Where("day = ? AND id <> ?", r.Day, r.ID))
	return Cap{USD: used, Wait: b.DayUSD-others-used >= crumbUSD}, err
}

// Grant is time for a run. Spare is how much longer it may go on if the database is away when it asks again.
type Grant struct{ Minutes, Spare float64 }

// Extend reserves a slice of time, which is 0 if none is left, beyond the minutes that a run has used.
func (s *Store) Extend(ctx context.Context, runID string, used float64, b Budget) (Grant, error) {
	return write(ctx, s, func(t *tx) (g Grant, err error) {
		r, err := byID[Run](t.db, "run", runID)
		if err != nil || r.Status != Running {
			return g, err
		}
		p, err := t.purse(b, r.Day)
		if err != nil {
			return g, err
		}
		p.ReservedMinutes += used - r.ChargedMinutes
		g.Minutes, g.Spare = p.nextSlice()
		t.log(RunExtended, "", "%s by %.2f minutes", r.ID, g.Minutes)
		return g, edit(t, r, func() { r.ChargedMinutes = used + g.Minutes })
	})
}
