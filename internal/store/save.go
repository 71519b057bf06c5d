package store

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"gorm.io/gorm"
)

// saveBeads is the only writer of the beads table.
func (t *tx) saveBeads() error {
	var fresh []*Bead
	changed := map[string][]*Bead{} // by the columns that changed
	deltas := map[Tally]int{}
	for _, id := range slices.Sorted(maps.Keys(t.Beads)) {
		b := t.Beads[id]
		before, stored := t.stored[id]
		var columns []string
		if stored {
			columns = t.differences(&before, b)
			if columns == nil {
				continue
			}
			if err := t.checkState(&before, b); err != nil {
				return err
			}
		}
		b.Rev = t.rev
		if !slices.Equal(columns, []string{"chain_rank"}) { // a change of rank is none that a user would call an update
			b.UpdatedAt = t.now
		}
		deltas[Tally{Track: b.Track, Status: b.Counted()}]++
		if b.Ready && (!before.Ready || before.Track != b.Track) {
			t.change.becameReady(b.Track)
		}
		if !stored {
			fresh = append(fresh, b)
			continue
		}
		deltas[Tally{Track: before.Track, Status: before.Counted()}]--
		if !b.UpdatedAt.Equal(before.UpdatedAt) {
			columns = append(columns, "updated_at")
		}
		key := strings.Join(append(columns, "rev"), ",")
		changed[key] = append(changed[key], b)
	}
	for columns, beads := range changed {
		for batch := range slices.Chunk(beads, batchIDs) {
			if err := t.updateBeads(batch, strings.Split(columns, ",")); err != nil {
				return err
			}
		}
	}
	size := func(b *Bead) int { return len(b.Description) + len(b.Acceptance) + len(b.DesignNotes) + len(b.Reason) }
	if err := insertSized(t.db, fresh, size); err != nil {
		return err
	}
	return t.tally(deltas)
}

// updateBeads writes the same columns of several beads in one statement.
func (t *tx) updateBeads(beads []*Bead, columns []string) error {
	model := t.model(beads[0])
	set := map[string]any{}
	for _, column := range columns {
		var cases []any
		uniform := true
		for _, b := range beads {
			cases = append(cases, b.ID, t.cell(model.FieldsByDBName[column], b))
			uniform = uniform && reflect.DeepEqual(cases[1], cases[len(cases)-1])
		}
		set[column] = cases[1]
		if !uniform {
			set[column] = gorm.Expr("CASE id"+strings.Repeat(" WHEN ? THEN ?", len(beads))+" END", cases...)
		}
	}
	return oneOf(t.db.Table("beads"), "id", idsOf(beads)).Updates(set).Error
}

func (c *Change) becameReady(track string) {
	if c.Ready == nil {
		c.Ready = map[string]int{}
	}
	c.Ready[track]++
}
