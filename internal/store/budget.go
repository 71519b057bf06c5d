package store

import (
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"
)

// Budget holds the yard's limits; 0 is no limit.
type Budget struct{ BeadUSD, DayUSD, DayMinutes float64 }

// Runs reserve in portions, so that one cannot keep all others waiting.
const (
	leastUSD     = 1.0  // a smaller cap would end most runs after a request or two
	crumbUSD     = 1e-6 // less than this is rounding
	crumbMinutes = 0.001
	sliceMinutes = 1.0 // time is reserved a slice at a time, and extended
)

// Spend is what one day's runs have used, and what those under way have reserved.
type Spend struct {
	USD, Minutes                 float64
	ReservedUSD, ReservedMinutes float64
}

// Exhausted names the daily limit that is used up, if one is.
func (s Spend) Exhausted(b Budget) string {
	switch {
	case b.DayUSD > 0 && b.DayUSD-s.USD < crumbUSD:
		return fmt.Sprintf("today's budget of $%.2f is spent; raise budget.day_usd or wait for midnight", b.DayUSD)
	case b.DayMinutes > 0 && b.DayMinutes-s.Minutes < crumbMinutes:
		return fmt.Sprintf("today's budget of %g agent minutes is spent; raise budget.day_minutes or wait for midnight", b.DayMinutes)
	}
	return ""
}

// Spend sums one day's runs.
func (s *Store) Spend(ctx context.Context, day string) (Spend, error) {
	return read(ctx, s, func(db *gorm.DB, spend *Spend) error { return readSpend(db, day, spend) })
}

func readSpend(db *gorm.DB, day string, spend *Spend) error {
	return db.Raw(`SELECT
		COALESCE(SUM(IF(ended_at IS NULL, 0, charged_usd)), 0) AS usd,
		COALESCE(SUM(IF(ended_at IS NULL, 0, charged_minutes)), 0) AS minutes,
		COALESCE(SUM(IF(ended_at IS NULL, charged_usd, 0)), 0) AS reserved_usd,
		COALESCE(SUM(IF(ended_at IS NULL, charged_minutes, 0)), 0) AS reserved_minutes
		FROM runs WHERE day = ?`, day).Scan(spend).Error
}

func (t *tx) reserve(r *Run, terms Terms, beadLeft float64) (*Closed, error) {
	b := terms.Budget
	r.ChargedUSD = beadLeft
	var spend Spend
	var engines int64
	if b.DayUSD > 0 || b.DayMinutes > 0 {
		if err := readSpend(t.db, terms.Day, &spend); err != nil {
			return nil, err
		}
		if err := t.db.Model(&Engine{}).Where("live = 1").Count(&engines).Error; err != nil {
			return nil, err
		}
	}
	if why := spend.Exhausted(b); why != "" {
		return &Closed{Why: why}, t.raise(Alert{Scope: DayScope, Kind: OverBudget, Message: why})
	}
	reserved := &Closed{Why: "what is left of today's budget is reserved by runs under way", RetryAt: time.Second}
	if b.DayUSD > 0 {
		left := b.DayUSD - spend.USD
		share := min(max(left/float64(max(engines, 1)), leastUSD), left)
		if beadLeft > 0 {
			share = min(share, beadLeft)
		}
		// Each run may overshoot its cap by a request, so the last scraps go to one run alone.
		free := left - spend.ReservedUSD
		if free < max(min(share, leastUSD)-crumbUSD, crumbUSD) {
			return reserved, nil
		}
		r.ChargedUSD = min(share, free)
	}
	if b.DayMinutes > 0 {
		if r.ChargedMinutes = spend.nextSlice(b); r.ChargedMinutes == 0 {
			return reserved, nil
		}
	}
	return nil, t.clearWhere(func(a Alert) bool { return a.Scope == DayScope })
}

func (s Spend) nextSlice(b Budget) float64 {
	if free := b.DayMinutes - s.Minutes - s.ReservedMinutes; free >= crumbMinutes {
		return min(free, sliceMinutes)
	}
	return 0
}

// Extend reserves another slice of time for a run, and returns its length: 0 if none is left.
func (s *Store) Extend(ctx context.Context, runID string, b Budget) (time.Duration, error) {
	return write(ctx, s, func(t *tx) (time.Duration, error) {
		r, err := byID[Run](t.db, "run", runID)
		if err != nil || r.Status != Running {
			return 0, err
		}
		slice := sliceMinutes
		if b.DayMinutes > 0 {
			var spend Spend
			if err := readSpend(t.db, r.Day, &spend); err != nil {
				return 0, err
			}
			slice = spend.nextSlice(b)
		}
		t.log(RunExtended, "", "%s by %.2f minutes", r.ID, slice)
		return time.Duration(slice * float64(time.Minute)), edit(t, r, func() { r.ChargedMinutes += slice })
	})
}

// beadLeft is what a bead's budget leaves. Where that is nothing, it marks the
// bead, so that claims pass it over until the limit is raised.
func (t *tx) beadLeft(b *Bead, limit float64) (left float64, ok bool, err error) {
	if limit == 0 {
		return 0, true, t.forgetBudget(b)
	}
	var spent float64
	// A run that is still ending, such as the supervisor's after its retry, has
	// reserved all that was left. Only what it has used counts.
	if err := t.db.Raw("SELECT COALESCE(SUM(IF(ended_at IS NULL, cost_usd, charged_usd)), 0) FROM runs WHERE bead = ?", b.ID).Scan(&spent).Error; err != nil {
		return 0, false, err
	}
	if limit-spent >= crumbUSD {
		return limit - spent, true, t.forgetBudget(b)
	}
	b.SpentOut = limit
	t.log(BeadEdited, b.ID, "out of budget")
	why := fmt.Sprintf("%s has spent $%.2f of its $%.2f; raise budget.bead_usd or cancel it", b.ID, spent, limit)
	return 0, false, t.raise(Alert{Scope: BeadBudgetScope(b.ID), Kind: OverBudget, Message: why})
}

// affordable leaves out the beads that beadLeft has marked, unless the limit has risen since.
func affordable(beads *gorm.DB, limit float64) *gorm.DB {
	if limit == 0 {
		return beads
	}
	return beads.Where("spent_out < ?", limit)
}

func (t *tx) forgetBudget(b *Bead) error {
	if b.SpentOut == 0 {
		return nil
	}
	b.SpentOut = 0
	return t.clearWhere(func(a Alert) bool { return a.Scope == BeadBudgetScope(b.ID) })
}
