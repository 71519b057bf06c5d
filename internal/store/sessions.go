package store

import (
	"context"

	"gorm.io/gorm"
)

// SessionTokens sums the tokens and the known costs of the runs that took place in one session of an agent.
func (s *Store) SessionTokens(ctx context.Context, session string) (Result, error) {
	return read(ctx, s, func(db *gorm.DB, sum *Result) error {
		var runs []Run
		err := db.Select("input_tokens", "output_tokens", "cached_tokens", "cost_usd").Where("session_id = ?", session).Find(&runs).Error
		*sum = Result{CostUSD: new(0.0)}
		for _, r := range runs {
			sum.InputTokens += r.InputTokens
			sum.OutputTokens += r.OutputTokens
			sum.CachedTokens += r.CachedTokens
			if r.CostUSD != nil {
				*sum.CostUSD += *r.CostUSD
			}
		}
		return err
	})
}
