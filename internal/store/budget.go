package store

import (
	"context"
	"fmt"

	"gorm.io/gorm"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/budget"
)

// Spend sums one day's runs.
func (s *Store) Spend(ctx context.Context, day string) (budget.Spend, error) {
	return read(ctx, s, func(db *gorm.DB, spend *budget.Spend) error { return readSpend(db, day, spend) })
}

func readSpend(db *gorm.DB, day string, spend *budget.Spend) error {
	return db.Raw(`SELECT
		COALESCE(SUM(IF(ended_at IS NULL, 0, charged_usd)), 0) AS usd,
		COALESCE(SUM(IF(ended_at IS NULL, 0, charged_minutes)), 0) AS minutes,
		COALESCE(SUM(IF(ended_at IS NULL, charged_usd, 0)), 0) AS reserved_usd,
		COALESCE(SUM(IF(ended_at IS NULL, charged_minutes, 0)), 0) AS reserved_minutes
		FROM runs WHERE day = ?`, day).Scan(spend).Error
}

// readDay reads nothing if the day has no limit.
func readDay(db *gorm.DB, limits budget.Limits, date string) (budget.Day, error) {
	day := budget.Day{Limits: limits}
	if !limits.Daily() {
		return day, nil
	}
	var engines int64
	if err := db.Model(&Engine{}).Where("live = 1").Count(&engines).Error; err != nil {
		return day, err
	}
	day.Engines = int(engines)
	err := readSpend(db, date, &day.Spend)
	return day, err
}

// beadLeft returns what is left of a bead's budget. If nothing is left, it marks the bead, so that claims skip it until
// the limit is raised.
func (t *tx) beadLeft(b *Bead, limits budget.Limits) (left float64, err error) {
	var spent float64
	if limits.BeadUSD > 0 {
		spent, err = spentBy(t.db.Where("bead = ?", b.ID))
		if err != nil {
			return 0, err
		}
	}
	if left := limits.BeadLeft(spent); left > 0 {
		return left, t.forgetBudget(b)
	}
	b.SpentOut = limits.BeadUSD
	t.log(BeadEdited, b.ID, "out of budget")
	why := fmt.Sprintf("%s has spent $%.2f of its $%.2f; raise budget.bead_usd or cancel it", b.ID, spent, limits.BeadUSD)
	return 0, t.raise(alert.Alert{Scope: alert.BeadBudgetScope(b.ID), Kind: alert.OverBudget, Message: why})
}

// spentBy sums the cost of some runs. A run that is under way counts for what it has used, not for what it has reserved.
// Otherwise a supervisor, which reserves all of its bead's remaining budget, would keep that bead from starting after a
// retry.
func spentBy(runs *gorm.DB) (spent float64, err error) {
	err = runs.Model(&Run{}).Select("COALESCE(SUM(IF(ended_at IS NULL, cost_usd, charged_usd)), 0)").Scan(&spent).Error
	return spent, err
}

func (t *tx) forgetBudget(b *Bead) error {
	if b.SpentOut == 0 {
		return nil
	}
	b.SpentOut = 0
	return t.clearWhere(func(a alert.Alert) bool { return a.Scope == alert.BeadBudgetScope(b.ID) })
}
