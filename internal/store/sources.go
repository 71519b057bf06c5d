package store

import (
	"context"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/source"
)

// Sourced is the kind of event that records an import, or the closing of an issue.
const Sourced EventKind = "source"

// BeadSource is what the yard remembers of the item that a bead was imported from.
type BeadSource struct {
	Bead    string `gorm:"primaryKey"`
	Origin  source.Origin
	Seen    source.Sighting `gorm:"serializer:json"`
	Applied source.Version  `gorm:"serializer:json"`
	Owed    IssueAction
}

// IssueAction is an action that is still owed to a bead's issue: closing or reopening it.
type IssueAction string

// The debts. The zero value is none.
const (
	CloseIssue  IssueAction = "close"  // once the bead has landed
	ReopenIssue IssueAction = "reopen" // since its landing was reverted
)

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

// OwedIssue is an issue whose debt is due.
type OwedIssue struct {
	Bead   string
	Source string          // the issue's address
	Seen   source.Sighting `gorm:"serializer:json"`
	Owed   IssueAction
}

// OwedIssues lists the issues that wait to be closed or reopened.
func (s *Store) OwedIssues(ctx context.Context) ([]OwedIssue, error) {
	return read(ctx, s, func(db *gorm.DB, owed *[]OwedIssue) error {
		return db.Raw("SELECT /*+ LOOKUP_JOIN(s,b) JOIN_ORDER(s,b) */ s.bead, s.seen, s.owed, b.source FROM bead_sources s JOIN beads b ON b.id = s.bead "+
			"WHERE s.owed IN ? AND (s.owed = ? OR b.status = ?) ORDER BY b.finished_at", []IssueAction{CloseIssue, ReopenIssue}, ReopenIssue, bead.Done).Scan(owed).Error
	})
}

// SettleIssue records how a debt was settled. An issue that was reopened is to be closed again.
func (s *Store) SettleIssue(ctx context.Context, issue OwedIssue, how string) error {
	return s.do(ctx, func(t *tx) error {
		b, err := t.bead(issue.Bead)
		if err != nil {
			return err
		}
		var next IssueAction
		switch {
		case issue.Owed == ReopenIssue:
			next = CloseIssue
		case !b.Status.Finished(): // it was reverted meanwhile
			next = ReopenIssue
		}
		t.log(Sourced, issue.Bead, "%s: %s", issue.Source, how)
		return t.db.Model(&BeadSource{Bead: issue.Bead}).Update("owed", next).Error
	})
}

// oweReopening marks the issues of reverted beads for reopening, since the landing may have closed them.
func (t *tx) oweReopening(reverted []*Bead) error {
	return t.db.Model(&BeadSource{}).Where("bead IN ? AND origin = ? AND owed = ''", idsOf(reverted), source.GitHub).Update("owed", ReopenIssue).Error
}
