package store

import (
	"context"
	"slices"

	"gorm.io/gorm"
)

// Fleet is one consistent view of the engines that are wanted and those that live.
type Fleet struct {
	Yard    Yard
	Wanted  map[string]int
	Engines []*Engine // oldest first, without Status and LastActivity
	Counts  Counts
}

// Serves reports whether a track can expect an engine without a person's help. In a yard that is not started, that is
// still to be decided.
func (f Fleet) Serves(track string) bool {
	for other, wanted := range f.Wanted {
		if wanted > 0 && (other == track || f.Yard.Roaming) {
			return true
		}
	}
	return !f.Yard.Started || slices.ContainsFunc(f.Engines, func(e *Engine) bool { return e.Track == track && !e.Wanted.Leaving() })
}

// Fleet reads what a keeper needs.
func (s *Store) Fleet(ctx context.Context) (Fleet, error) {
	return snapshot(ctx, s, func(db *gorm.DB, f *Fleet) (err error) {
		f.Yard, err = readYard(db)
		if err != nil {
			return err
		}
		if err := readWanted(db, &f.Wanted); err != nil {
			return err
		}
		if err := db.Where("live = 1").Order("seq").Find(&f.Engines).Error; err != nil {
			return err
		}
		return readCounts(db, &f.Counts)
	})
}
