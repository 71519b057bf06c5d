package store

import (
	"context"
	"math"
	"time"

	"gorm.io/gorm"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/budget"
	"railyard/internal/rules/claim"
)

// The next run's cost is estimated from the last recentRuns runs that are at most recentDays old.
const (
	recentRuns = 20
	recentDays = 7
)

// reserve gives a run its first portion of the budgets, or says why it must wait for one.
func (t *tx) reserve(r *Run, agent claim.AgentSpec, c claim.Conditions, beadLeft float64) (*NotAdmitted, error) {
	least := budget.LeastUSD
	if agent.Uncapped && c.Budget.DayUSD > 0 {
		dearest, known, err := dearestRecentRun(t.db, agent.Runtime, c.Day)
		if err != nil || !known {
			return &NotAdmitted{Why: "one run goes first, to learn what a run costs", RetryIn: time.Second}, err
		}
		least = max(least, dearest)
	}
	reserved, ok := c.Today.Reserve(least, beadLeft)
	if !ok {
		return &NotAdmitted{Why: "what is left of today's budget is reserved by runs under way", RetryIn: time.Second}, nil
	}
	r.ChargedUSD, r.ChargedMinutes, r.SpareMinutes = reserved.USD, reserved.Minutes, reserved.Spare
	return nil, t.clearWhere(func(a alert.Alert) bool { return a.Scope == alert.DayScope })
}

// dearestRecentRun returns the highest cost among recent runs, which a run that cannot be capped must reserve. That cost
// is unknown while the runtime's first runs are under way and have not reported a cost.
func dearestRecentRun(db *gorm.DB, runtime, day string) (usd float64, known bool, err error) {
	today, err := time.Parse(time.DateOnly, day)
	if err != nil {
		return 0, false, err
	}
	var recent []Run
	err = db.Select("status", "cost_usd").Where("day >= ? AND runtime = ?", today.AddDate(0, 0, -recentDays).Format(time.DateOnly), runtime).
		Where("cost_usd IS NOT NULL OR status NOT IN ?", []bead.RunStatus{bead.RunInterrupted, bead.RunLost}).
		Order("cost_usd IS NULL, ended_at IS NULL, seq DESC").Limit(recentRuns).Find(&recent).Error
	known = len(recent) == 0
	for _, r := range recent {
		if r.CostUSD != nil {
			usd = max(usd, *r.CostUSD)
		}
		known = known || r.Status != bead.RunRunning || r.CostUSD != nil
	}
	return usd, known, err
}

// TopUp raises the reservation of a run that has used so much, as far as the budgets allow.
func (s *Store) TopUp(ctx context.Context, runID string, used float64, limits budget.Limits) (budget.Cap, error) {
	return write(ctx, s, func(t *tx) (budget.Cap, error) {
		r, err := byID[Run](t.db, "run", runID)
		if err != nil || r.Status != bead.RunRunning {
			return budget.Cap{}, err
		}
		c, err := t.nextCap(r, used, limits)
		if err != nil || math.IsInf(c.USD, 1) || c.USD == r.ChargedUSD {
			return c, err
		}
		t.log(RunExtended, "", "%s to $%.2f", r.ID, c.USD)
		return c, edit(t, r, func() { r.ChargedUSD = c.USD })
	})
}

func (t *tx) nextCap(r *Run, used float64, limits budget.Limits) (budget.Cap, error) {
	run := budget.TopUp{Used: used, Reserved: r.ChargedUSD, BeadLeft: math.Inf(1)}
	if limits.BeadUSD > 0 && r.Bead != "" {
		spent, err := spentBy(t.db.Where("bead = ? AND id <> ?", r.Bead, r.ID))
		if err != nil {
			return budget.Cap{}, err
		}
		run.BeadLeft = limits.BeadLeft(spent)
	}
	day, err := readDay(t.db, limits, r.Day)
	if err == nil && limits.DayUSD > 0 {
		run.OthersUsed, err = spentBy(t.db.Where("day = ? AND id <> ?", r.Day, r.ID))
	}
	return day.NextCap(run), err
}

// Extend reserves another slice of time for a run that has used so many minutes. The slice is 0 if none is left.
func (s *Store) Extend(ctx context.Context, runID string, used float64, limits budget.Limits) (budget.Grant, error) {
	return write(ctx, s, func(t *tx) (budget.Grant, error) {
		r, err := byID[Run](t.db, "run", runID)
		if err != nil || r.Status != bead.RunRunning {
			return budget.Grant{}, err
		}
		day, err := readDay(t.db, limits, r.Day)
		if err != nil {
			return budget.Grant{}, err
		}
		day.ReservedMinutes += used - r.ChargedMinutes
		grant := day.NextSlice()
		t.log(RunExtended, "", "%s by %.2f minutes", r.ID, grant.Minutes)
		return grant, edit(t, r, func() { r.ChargedMinutes = used + grant.Minutes })
	})
}
