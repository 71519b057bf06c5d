package store

import (
	"context"
	"maps"
	"math"
	"slices"

	"gorm.io/gorm"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/claim"
	"railyard/internal/rules/lifecycle"
)

// Outlook is one consistent view of whether work can still move.
type Outlook struct {
	Yard       Yard
	Unfinished bool     // some published bead that is not a container is unfinished
	Busy       bool     // an engine, the merge queue or the supervisor is moving a bead, or a pull request may have moved one
	Claimable  []string // the tracks with a bead that can start, now or after a wait
}

// Outlook looks at all beads, or only at the given ones and what they wait for.
func (s *Store) Outlook(ctx context.Context, ids []string, requests Requests) (Outlook, error) {
	return snapshot(ctx, s, func(db *gorm.DB, o *Outlook) (err error) {
		o.Yard, err = readYard(db)
		if err != nil {
			return err
		}
		on, err := conditionsByTrack(db, o.Yard, requests)
		if err != nil {
			return err
		}
		var counts Counts
		if err := readCounts(db, &counts); err != nil {
			return err
		}
		if counts.Total(bead.Review)+counts.Total(bead.Blocked) > 0 {
			o.Busy, err = unseenPulls(db, o.Yard)
			if err != nil {
				return err
			}
		}
		if ids == nil {
			return o.ofYard(newGraph(db), counts, on)
		}
		return o.ofBeads(newGraph(db), ids, on)
	})
}

func (o *Outlook) ofBeads(g *graph, ids []string, on func(track string) claim.Conditions) error {
	named, err := g.all(ids)
	if err != nil {
		return err
	}
	o.Unfinished = slices.ContainsFunc(named, func(b *Bead) bool { return !b.Status.Finished() && (!b.Container || b.OpenChildren > 0) })
	beads, _, err := g.awaited(named, math.MaxInt)
	for _, b := range beads {
		// A queued bead with a blocker moves only if that does, and the blocker is among these beads too.
		o.Busy = o.Busy || lifecycle.Moving(b) && (b.Status != bead.Merging || b.Candidate != "" || len(g.Blocking(b)) == 0)
		if b.Ready && !slices.Contains(o.Claimable, b.Track) && claim.Eventually.Allows(on(b.Track).Against(b)) {
			o.Claimable = append(o.Claimable, b.Track)
		}
	}
	return err
}

// ofYard reads no more beads than it takes to answer, since there may be a hundred thousand.
func (o *Outlook) ofYard(g *graph, counts Counts, on func(track string) claim.Conditions) (err error) {
	published := slices.DeleteFunc(slices.Clone(bead.Unfinished), func(s bead.Status) bool { return s == bead.Draft })
	o.Unfinished, err = exists(g.db.Model(&Bead{}).Where("status IN ? AND container = 0", published))
	if err != nil {
		return err
	}
	for _, track := range slices.Sorted(maps.Keys(counts)) {
		if counts[track][bead.Ready] == 0 {
			continue
		}
		first, err := g.firstEligible(on(track), 1)
		if err != nil {
			return err
		}
		if len(first) > 0 {
			o.Claimable = append(o.Claimable, track)
		}
	}
	var kinds []*Bead
	err = g.db.Distinct("status", "token", "triage").Where("status IN ?", []bead.Status{bead.Claimed, bead.InProgress, bead.Blocked}).Find(&kinds).Error
	o.Busy = o.Busy || slices.ContainsFunc(kinds, lifecycle.Moving)
	if err != nil || o.Busy || counts.Total(bead.Merging) == 0 {
		return err
	}
	queue, err := g.landable()
	o.Busy = slices.ContainsFunc(queue, lifecycle.Moving)
	return err
}
