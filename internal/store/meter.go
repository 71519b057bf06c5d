package store

import (
	"context"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/budget"
)

// Meter stores what a run has used so far, so that the usage counts even if the run's owner dies. It bypasses write, as
// logs do: only the owner meters a run, and it stops metering before it ends the run.
func (s *Store) Meter(ctx context.Context, runID string, used Result) error {
	used.SessionID, used.Model = clip(used.SessionID, 255), clip(used.Model, 255)
	// The columns are named, so that a cost which has become unknown is stored too.
	columns := []string{"session_id", "input_tokens", "output_tokens", "cached_tokens", "cost_usd", "api_equivalent", "minutes"}
	if used.Model != "" {
		columns = append(columns, "model")
	}
	return explain(s.db.WithContext(ctx).Model(&Run{}).Where("id = ? AND status = ?", runID, bead.RunRunning).Select(columns).Updates(Run{Result: used}).Error)
}

// charge is what an ended run counts for against budgets.
func (r Result) charge(reserved float64) float64 {
	switch {
	case r.CostUSD != nil:
		return *r.CostUSD
	case r.Unbilled:
		return min(reserved, budget.Dearest.Of(r.InputTokens, r.OutputTokens, r.CachedTokens))
	}
	return 0
}
