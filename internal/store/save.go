package store

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"railyard/internal/bead"
)

// Tally is the number of beads of one status on one track. Counting rows would
// make `ry status` slower with every bead ever finished. A counter is safe here
// only because saveBeads is its one writer and transactions are serial.
type Tally struct {
	Track  string      `gorm:"primaryKey"`
	Status bead.Status `gorm:"primaryKey"`
	N      int
}

// saveBeads is the only writer of the beads table.
func (t *tx) saveBeads() error {
	var fresh []*Bead
	deltas := map[Tally]int{}
	for _, id := range slices.Sorted(maps.Keys(t.Beads)) {
		b := t.Beads[id]
		before, stored := t.stored[id]
		if stored && reflect.DeepEqual(&before, b) {
			continue
		}
		b.Rev, b.UpdatedAt = t.rev, t.now
		deltas[Tally{Track: b.Track, Status: b.Counted()}]++
		if b.Ready && (!before.Ready || before.Track != b.Track) {
			t.change.becameReady(b.Track)
		}
		if !stored {
			fresh = append(fresh, b)
			continue
		}
		deltas[Tally{Track: before.Track, Status: before.Counted()}]--
		if err := t.update(&before, b); err != nil {
			return err
		}
	}
	size := func(b *Bead) int { return len(b.Description) + len(b.Acceptance) + len(b.DesignNotes) + len(b.Reason) }
	if err := insertSized(t.db, fresh, size); err != nil {
		return err
	}
	return t.tally(deltas)
}

func (c *Change) becameReady(track string) {
	if c.Ready == nil {
		c.Ready = map[string]int{}
	}
	c.Ready[track]++
}

func (t *tx) tally(deltas map[Tally]int) error {
	var rows []Tally
	for row, n := range deltas {
		if row.N = n; n != 0 {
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
