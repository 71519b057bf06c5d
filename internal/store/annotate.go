package store

import (
	"context"

	"gorm.io/gorm"

	"railyard/internal/rules/bead"
)

// Annotate fills in the links and costs of beads from Queue, Settle or NextTriage, which leave them out.
func (s *Store) Annotate(ctx context.Context, beads []*Bead) error {
	return explain(annotate(s.db.WithContext(ctx), beads))
}

// annotate fills in what a bead shows of other tables: its links and its cost.
func annotate(db *gorm.DB, beads []*Bead) error {
	index := map[string]*Bead{}
	var tried []string
	for _, b := range beads {
		index[b.ID], b.BlockedBy, b.RelatesTo = b, []string{}, []string{}
		b.Subject, b.Findings, b.Explanation = b.Flow.Subject, orEmpty(b.Flow.Findings), b.Flow.Explanation
		b.StackedOn, b.Conflicts, b.FailedTests = b.Flow.Stack.IDs(), b.Flow.Conflicts, orEmpty(b.Flow.FailedTests)
		if b.Claims > 0 {
			tried = append(tried, b.ID)
		}
	}
	deps, err := depsOf(db, idsOf(beads))
	if err != nil {
		return err
	}
	for _, d := range deps {
		if b := index[d.Bead]; d.Type == bead.Blocks {
			b.BlockedBy = append(b.BlockedBy, d.BlockedBy)
		} else {
			b.RelatesTo = append(b.RelatesTo, d.BlockedBy)
		}
	}
	type cost struct {
		Bead          string
		CostUSD       *float64
		APIEquivalent bool
		UnknownRuns   int
	}
	sums := db.Model(&Run{}).Select("bead, SUM(cost_usd) AS cost_usd, MAX(api_equivalent) AS api_equivalent, " + unknownCosts + " AS unknown_runs")
	costs, err := findIn[cost](sums.Group("bead"), "bead", tried)
	for _, sum := range costs {
		b := index[sum.Bead]
		b.CostUSD, b.APIEquivalent, b.UnknownRuns = sum.CostUSD, sum.APIEquivalent, sum.UnknownRuns
	}
	return err
}
