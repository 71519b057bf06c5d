package store

import (
	"context"
	"slices"

	"gorm.io/gorm"
)

// Admission gives a bead one of the quota's places. It needs only one, however many phases and attempts it takes.
type Admission struct {
	Bead string `gorm:"primaryKey"`
}

// SetQuota bounds the beads that the engines of this start may take. It keeps
// places for the first ones, which engines on other tracks would otherwise race them for.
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

// places is a quota as it stands.
type places struct {
	quota    int
	admitted []string
}

func readPlaces(db *gorm.DB, y Yard) (places, error) {
	p := places{quota: y.Quota}
	if p.quota == 0 {
		return p, nil
	}
	err := readAdmissions(db, &p.admitted)
	return p, err
}

// placesFor spares an engine that was started by hand, which a killed `ry work` would otherwise leave bound.
func (t *tx) placesFor(e *Engine) (places, error) {
	if !e.Managed {
		return places{}, nil
	}
	return readPlaces(t.db, t.yard)
}

func (p places) full() bool { return p.quota > 0 && len(p.admitted) >= p.quota }

// narrow keeps a query to the beads that have a place or can get one.
func (p places) narrow(beads *gorm.DB) *gorm.DB {
	if p.full() {
		return beads.Where("id IN ?", p.admitted)
	}
	return beads
}

func (t *tx) takePlace(p places, o Offer) error {
	if p.quota == 0 || o.Claim == nil || slices.Contains(p.admitted, o.Claim.Bead.ID) {
		return nil
	}
	return t.db.Create(&Admission{o.Claim.Bead.ID}).Error
}

// keepToQuota drops the tracks whose ready beads have no place.
func (o *Outlook) keepToQuota(db *gorm.DB, beadUSD float64) error {
	p, err := readPlaces(db, o.Yard)
	if err != nil || !p.full() {
		return err
	}
	var tracks []string
	err = affordable(p.narrow(db.Model(&Bead{}).Where("ready = 1")), beadUSD).Distinct().Pluck("track", &tracks).Error
	o.Claimable = slices.DeleteFunc(o.Claimable, func(track string) bool { return !slices.Contains(tracks, track) })
	return err
}
