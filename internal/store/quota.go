package store

import (
	"context"
	"slices"

	"railyard/internal/rules/claim"

	"gorm.io/gorm"
)

// Admission gives a bead one of the quota's places. It needs only one, however many phases and attempts it takes.
type Admission struct {
	Bead string `gorm:"primaryKey"`
}

// SetQuota limits how many beads the engines may take during this start. It reserves places for the beads in first,
// since engines on other tracks could otherwise take those places.
func (s *Store) SetQuota(ctx context.Context, quota int, first []*Bead) error {
	return s.do(ctx, func(t *tx) error {
		t.yard.Quota = quota
		t.log(YardChanged, "", "limited to %d beads", quota)
		places := make([]Admission, len(first))
		for i, b := range first {
			places[i].Bead = b.ID
		}
		if len(places) == 0 {
			return nil
		}
		return t.db.CreateInBatches(places, batchRows).Error
	})
}

func (t *tx) dropQuota() error {
	t.yard.Quota = 0
	return t.db.Exec("DELETE FROM admissions").Error
}

// Admitted counts the places that were given out under the last start's quota.
func (s *Store) Admitted(ctx context.Context) (int, error) {
	ids, err := read(ctx, s, readAdmissions)
	return len(ids), err
}

func readAdmissions(db *gorm.DB, ids *[]string) error {
	return db.Model(&Admission{}).Pluck("bead", ids).Error
}

func readQuota(db *gorm.DB, y Yard) (claim.Quota, error) {
	quota := claim.Quota{Places: y.Quota}
	if quota.Places == 0 {
		return quota, nil
	}
	err := readAdmissions(db, &quota.Admitted)
	return quota, err
}

func (t *tx) takePlace(quota claim.Quota, b *Bead) error {
	if quota.Places == 0 || slices.Contains(quota.Admitted, b.ID) {
		return nil
	}
	return t.db.Create(&Admission{b.ID}).Error
}
