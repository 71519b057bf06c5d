package store

import (
	"cmp"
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

// SharesSessions reports whether one run could resume a session of the other's.
func (r *Run) SharesSessions(other *Run) bool {
	return r.Runtime == other.Runtime && r.Account == other.Account
}

// dropForeignSession makes a run start afresh if the session that its bead would resume was made by another runtime or account.
func (t *tx) dropForeignSession(b *Bead, r *Run) error {
	if b.Session == "" {
		return nil
	}
	var makers []Run
	err := t.db.Select("runtime", "account").Where("bead IN (?, ?) AND session_id = ?", b.ID, cmp.Or(b.Flow.Follows, b.ID), b.Session).
		Order("seq").Limit(1).Find(&makers).Error
	if len(makers) > 0 && !r.SharesSessions(&makers[0]) {
		b.Session = ""
	}
	return err
}
