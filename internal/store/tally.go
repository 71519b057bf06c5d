package store

import (
	"context"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"railyard/internal/rules/bead"
)

// Tally is the number of beads of one status on one track. Counting rows would
// make `ry status` slower with every bead ever finished. A counter is safe here
// only because saveBeads is its one writer and transactions are serial.
type Tally struct {
	Track  string      `gorm:"primaryKey"`
	Status bead.Status `gorm:"primaryKey"`
	N      int
}

func (t *tx) tally(deltas map[Tally]int) error {
	var rows []Tally
	for row, n := range deltas {
		row.N = n
		if n != 0 {
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 {
		return nil
	}
	add := clause.Set{{Column: clause.Column{Name: "n"}, Value: gorm.Expr("n + VALUES(n)")}}
	return t.db.Clauses(clause.OnConflict{DoUpdates: add}).Create(&rows).Error
}

// Counts holds the number of beads by track and status. Claimable ones count as ready.
type Counts map[string]map[bead.Status]int

// Total sums one status over all tracks.
func (c Counts) Total(status bead.Status) (n int) {
	for _, track := range c {
		n += track[status]
	}
	return n
}

// Counts reads the number of beads by track and status.
func (s *Store) Counts(ctx context.Context) (Counts, error) {
	return read(ctx, s, readCounts)
}

func readCounts(db *gorm.DB, counts *Counts) error {
	var rows []Tally
	err := db.Where("n > 0").Find(&rows).Error
	*counts = Counts{}
	for _, row := range rows {
		if (*counts)[row.Track] == nil {
			(*counts)[row.Track] = map[bead.Status]int{}
		}
		(*counts)[row.Track][row.Status] = row.N
	}
	return err
}
