package store

import (
	"context"
	"maps"
	"math"
	"slices"

	"gorm.io/gorm"

	"railyard/internal/bead"
)

// Outlook is one consistent view of whether work can still move.
type Outlook struct {
	Yard       Yard
	Alerts     []Alert
	Unfinished bool     // a published bead, containers aside, is unfinished
	Busy       bool     // an engine, the queue or the supervisor is moving a bead, or GitHub may have
	Review     int      // beads in review
	Begun      []string // those of Claimable where such a bead has been worked on
	Claimable  []string // the tracks with a ready bead that its own budget lets run
}

// Outlook looks at all beads, or only at the given ones and what they wait for.
func (s *Store) Outlook(ctx context.Context, ids []string, beadUSD float64) (Outlook, error) {
	return snapshot(ctx, s, func(db *gorm.DB, o *Outlook) (err error) {
		if o.Yard, err = readYard(db); err != nil {
			return err
		}
		if err := db.Find(&o.Alerts).Error; err != nil {
			return err
		}
		var counts Counts
		if err := readCounts(db, &counts); err != nil {
			return err
		}
		if o.Review = counts.Total(bead.Review); o.Review > 0 {
			if err := affordable(begunIf(true, db.Model(&Bead{}).Where("ready = 1")), beadUSD).Distinct().Pluck("track", &o.Begun).Error; err != nil {
				return err
			}
		}
		if o.Review+counts.Total(bead.Blocked) > 0 {
			if o.Busy, err = unseenPulls(db, o.Yard); err != nil {
				return err
			}
		}
		beads, err := o.concerning(db, ids, beadUSD, counts)
		tracks := map[string]bool{}
		for _, b := range beads {
			o.Busy = o.Busy || b.Token != "" || b.Status == bead.Merging && !b.Held || b.Status == bead.Blocked && b.Triage == bead.TriageDue
			if b.Ready && (b.SpentOut == 0 || beadUSD == 0 || b.SpentOut < beadUSD) && !tracks[b.Track] {
				tracks[b.Track], o.Claimable = true, append(o.Claimable, b.Track)
			}
		}
		if err != nil {
			return err
		}
		return o.keepToQuota(db, beadUSD)
	})
}

// concerning sets Unfinished, and returns the beads whose moving would matter.
func (o *Outlook) concerning(db *gorm.DB, ids []string, beadUSD float64, counts Counts) (beads []*Bead, err error) {
	if ids == nil {
		return o.wholeYard(db, beadUSD, counts)
	}
	g := newGraph(db)
	named, err := g.all(ids)
	if err != nil {
		return nil, err
	}
	for _, b := range named {
		o.Unfinished = o.Unfinished || !b.Status.Finished() && (!b.Container || b.OpenChildren > 0)
	}
	beads, _, err = g.awaited(named, math.MaxInt)
	return beads, err
}

// wholeYard is concerning for all beads. Of the ready ones, which may be thousands, it reads one a track.
func (o *Outlook) wholeYard(db *gorm.DB, beadUSD float64, counts Counts) (beads []*Bead, err error) {
	published := slices.DeleteFunc(slices.Clone(bead.Unfinished), func(s bead.Status) bool { return s == bead.Draft })
	if o.Unfinished, err = exists(db.Model(&Bead{}).Where("status IN ? AND container = 0", published)); err != nil {
		return nil, err
	}
	for _, track := range slices.Sorted(maps.Keys(counts)) {
		var first []*Bead
		if err := affordable(inClaimOrder(db, track), beadUSD).Select("ready", "track").Limit(1).Find(&first).Error; err != nil {
			return nil, err
		}
		beads = append(beads, first...)
	}
	var moving []*Bead
	err = db.Distinct("status", "token", "held", "triage").
		Where("status IN ?", []bead.Status{bead.Claimed, bead.InProgress, bead.Merging, bead.Blocked}).Find(&moving).Error
	return append(beads, moving...), err
}
