package store

import (
	"context"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"railyard/internal/bead"
	"railyard/internal/source"
)

// Sourced is the kind of event that records an import, or the closing of an issue.
const Sourced EventKind = "source"

// BeadSource is what the yard remembers of the item that a bead was imported from.
type BeadSource struct {
	Bead    string `gorm:"primaryKey"`
	Origin  source.Origin
	Seen    source.Sighting `gorm:"serializer:json"`
	Applied source.Version  `gorm:"serializer:json"`
	Owed    bool            // its issue is to be closed when the bead lands
}

// Origins lists where beads have been imported from.
func (s *Store) Origins(ctx context.Context) ([]source.Origin, error) {
	return read(ctx, s, func(db *gorm.DB, origins *[]source.Origin) error {
		return db.Model(&BeadSource{}).Distinct().Order("origin").Pluck("origin", origins).Error
	})
}

// sourcesOf reads the listing's origin, or else the first of the lost ones that it continues.
func (t *tx) sourcesOf(l source.Listing, lost []source.Origin) ([]*BeadSource, error) {
	for _, origin := range slices.Concat([]source.Origin{l.Origin}, lost) {
		var rows []*BeadSource
		if err := t.db.Where("origin = ?", origin).Find(&rows).Error; err != nil {
			return nil, err
		}
		seen := make([]source.Sighting, len(rows))
		for i, row := range rows {
			seen[i] = row.Seen
		}
		if len(rows) > 0 && (origin == l.Origin || l.Continues(seen)) {
			return rows, nil
		}
	}
	return nil, nil
}

func (t *tx) saveSources(fresh, changed []*BeadSource) error {
	if err := t.db.CreateInBatches(fresh, batchRows).Error; err != nil {
		return err
	}
	return t.db.Clauses(clause.OnConflict{UpdateAll: true}).CreateInBatches(changed, batchRows).Error
}

// OwedIssue is the issue of a bead that is done.
type OwedIssue struct {
	Bead   string
	Source string          // the issue's address
	Seen   source.Sighting `gorm:"serializer:json"`
}

// OwedIssues lists the issues that wait to be closed.
func (s *Store) OwedIssues(ctx context.Context) ([]OwedIssue, error) {
	return read(ctx, s, func(db *gorm.DB, owed *[]OwedIssue) error {
		return db.Raw("SELECT /*+ LOOKUP_JOIN(s,b) JOIN_ORDER(s,b) */ s.bead, s.seen, b.source FROM bead_sources s JOIN beads b ON b.id = s.bead "+
			"WHERE s.owed = 1 AND b.status = ? ORDER BY b.finished_at", bead.Done).Scan(owed).Error
	})
}

// SettleIssue records that nothing more is owed to a bead's issue, and how that came about.
func (s *Store) SettleIssue(ctx context.Context, issue OwedIssue, how string) error {
	return s.do(ctx, func(t *tx) error {
		t.log(Sourced, issue.Bead, "%s: %s", issue.Source, how)
		return t.db.Model(&BeadSource{Bead: issue.Bead}).Update("owed", false).Error
	})
}
