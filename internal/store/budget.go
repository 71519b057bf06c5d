package store

import (
	"context"
	"fmt"

	"gorm.io/gorm"
)

// Budget holds the yard's limits; 0 is no limit.
type Budget struct{ BeadUSD, DayUSD, DayMinutes float64 }

// Less than this is rounding.
const (
	crumbUSD     = 1e-6
	crumbMinutes = 0.001
)

// Tighter reports whether any dollar limit is lower than it was.
func (b Budget) Tighter(was Budget) bool {
	return orNoLimit(b.BeadUSD) < orNoLimit(was.BeadUSD) || orNoLimit(b.DayUSD) < orNoLimit(was.DayUSD)
}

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

// beadLeft is what a bead's budget leaves. Where that is nothing, it marks the
// bead, so that claims pass it over until the limit is raised.
func (t *tx) beadLeft(b *Bead, limit float64) (left float64, ok bool, err error) {
	if limit == 0 {
		return 0, true, t.forgetBudget(b)
	}
	spent, err := spentBy(t.db.Where("bead = ?", b.ID))
	if err != nil {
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

// spentBy sums some runs. Of one that is under way, it counts what is known to be used and not what is reserved:
// the supervisor's, as it ends after its retry, has reserved all that its bead had left.
func spentBy(runs *gorm.DB) (spent float64, err error) {
	err = runs.Model(&Run{}).Select("COALESCE(SUM(IF(ended_at IS NULL, cost_usd, charged_usd)), 0)").Scan(&spent).Error
	return spent, err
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
