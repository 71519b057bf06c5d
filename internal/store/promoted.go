package store

import (
	"context"
	"slices"

	"gorm.io/gorm/clause"
)

// Promotion is a bead's landing on a trial branch, copied to the real base.
type Promotion struct {
	Bead, Commit string
	From         []string // the commits that it is a copy of
}

// FollowPromotions makes each copy its bead's landing, so that a revert finds it on the real base.
func (s *Store) FollowPromotions(ctx context.Context, promotions []Promotion) error {
	if len(promotions) == 0 {
		return nil
	}
	ids := make([]string, len(promotions))
	for i, p := range promotions {
		ids[i] = p.Bead
	}
	return s.do(ctx, func(t *tx) error {
		if err := t.load(ids...); err != nil {
			return err
		}
		var jobs []ReindexJob
		for _, p := range promotions {
			b := t.Beads[p.Bead]
			if b == nil {
				continue
			}
			// The job also keeps a restore from taking the copy for a new landing of a bead that has been reverted.
			jobs = append(jobs, ReindexJob{b.ID, p.Commit, b.Track, Pending, t.now})
			if slices.Contains(p.From, b.MergeCommit) {
				b.MergeCommit = p.Commit
				t.log(BeadLanding, b.ID, "promoted as %.8s", p.Commit)
			}
		}
		return t.db.Clauses(clause.Insert{Modifier: "IGNORE"}).CreateInBatches(jobs, batchRows).Error
	})
}
