package store

import (
	"context"

	"gorm.io/gorm"
)

// Fleet is one consistent view of the engines that are wanted and those that live.
type Fleet struct {
	Yard    Yard
	Wanted  map[string]int
	Engines []*Engine // oldest first, without Status and LastActivity
	Counts  Counts
}

// Fleet reads what a keeper needs.
func (s *Store) Fleet(ctx context.Context) (Fleet, error) {
	return snapshot(ctx, s, func(db *gorm.DB, f *Fleet) (err error) {
		if f.Yard, err = readYard(db); err != nil {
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
