package store

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"gorm.io/gorm"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/claim"
)

// candidates narrows a query to the ready beads that may be eligible, in claim order.
func candidates(db *gorm.DB, c claim.Conditions, h claim.Horizon) (query *gorm.DB, anyAtAll bool) {
	set := c.Candidates(h)
	query = inClaimOrder(db, c.Track, c.Order)
	if len(set.Phases) < len(bead.Phases) {
		query = query.Where("phase IN ? OR claims = 0 AND workflow <> ?", set.Phases, set.Workflow)
	}
	if set.Begun {
		query = query.Where("claims > 0")
	}
	if set.Among != nil {
		query = query.Where("id IN ?", set.Among)
	}
	if set.SpentBelow > 0 {
		query = query.Where("spent_out < ?", set.SpentBelow)
	}
	if !set.DueBy.IsZero() {
		query = query.Where("not_before IS NULL OR not_before <= ?", set.DueBy)
	}
	return query.Session(&gorm.Session{}), len(set.Phases) > 0
}

// eligible yields a track's eligible beads in claim order. It reads one at first, since that is usually enough.
func (g *graph) eligible(c claim.Conditions, h claim.Horizon) iter.Seq2[*Bead, error] {
	return func(yield func(*Bead, error) bool) {
		query, more := candidates(g.db, c, h)
		for offset, size := 0, 1; more; offset, size = offset+size, size*16 {
			page, err := g.find(query.Offset(offset).Limit(size))
			if err != nil {
				yield(nil, err)
				return
			}
			for _, b := range page {
				if h.Allows(c.Against(b)) && !yield(b, nil) {
					return
				}
			}
			more = len(page) == size
		}
	}
}

// Requests returns the request for a claim on a track.
type Requests func(track string) claim.RunRequest

// conditionsByTrack reads the yard's state once, for any number of tracks.
func conditionsByTrack(db *gorm.DB, y Yard, requests Requests) (func(track string) claim.Conditions, error) {
	state, err := yardState(db, y, requests(""))
	return func(track string) claim.Conditions {
		c := state
		c.RunRequest, c.Track = requests(track), track
		return c
	}, err
}

// ReasonsAgainst says why a ready bead cannot be claimed now.
func (s *Store) ReasonsAgainst(ctx context.Context, b *Bead, requests Requests) ([]claim.Reason, error) {
	return snapshot(ctx, s, func(db *gorm.DB, reasons *[]claim.Reason) error {
		y, err := readYard(db)
		if err != nil {
			return err
		}
		on, err := conditionsByTrack(db, y, requests)
		*reasons = on(b.Track).Against(b)
		return err
	})
}

// Upcoming lists, in claim order, the beads that a new start of the yard would take. A limit of 0 is none.
func (s *Store) Upcoming(ctx context.Context, tracks []string, requests Requests, limit int) ([]*Bead, error) {
	return snapshot(ctx, s, func(db *gorm.DB, upcoming *[]*Bead) error {
		y, err := readYard(db)
		if err != nil {
			return err
		}
		y.Quota = 0 // a start drops the quota of the one before
		on, err := conditionsByTrack(db, y, requests)
		if err != nil {
			return err
		}
		for _, track := range tracks {
			first, err := newGraph(db).firstEligible(on(track), cmp.Or(limit, math.MaxInt))
			if err != nil {
				return err
			}
			*upcoming = append(*upcoming, first...)
		}
		slices.SortFunc(*upcoming, requests("").Order.Compare)
		*upcoming = (*upcoming)[:min(len(*upcoming), cmp.Or(limit, math.MaxInt))]
		return annotate(db, *upcoming)
	})
}

// firstEligible lists up to n of a track's beads that can start without a person's help.
func (g *graph) firstEligible(c claim.Conditions, n int) (first []*Bead, err error) {
	for b, err := range g.eligible(c, claim.Eventually) {
		if err != nil {
			return nil, err
		}
		first = append(first, b)
		if len(first) == n {
			break
		}
	}
	return first, nil
}
