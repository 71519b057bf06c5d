package store

import (
	"context"

	"gorm.io/gorm"

	"railyard/internal/bead"
)

// Outlook is one consistent view of whether work can still move.
type Outlook struct {
	Yard       Yard
	Alerts     []Alert
	Unfinished bool     // a published bead, containers aside, is unfinished
	Busy       bool     // an engine, the queue or the supervisor is moving a bead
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
		beads, err := o.concerning(db, ids)
		tracks := map[string]bool{}
		for _, b := range beads {
			o.Busy = o.Busy || b.Token != "" || b.Status == bead.Merging && !b.Held || b.Status == bead.Blocked && b.Triage == bead.TriageDue
			if b.Ready && (b.SpentOut == 0 || beadUSD == 0 || b.SpentOut < beadUSD) && !tracks[b.Track] {
				tracks[b.Track], o.Claimable = true, append(o.Claimable, b.Track)
			}
		}
		return err
	})
}

// concerning sets Unfinished, and returns the beads whose moving would matter.
func (o *Outlook) concerning(db *gorm.DB, ids []string) (beads []*Bead, err error) {
	if ids == nil {
		err = db.Distinct("status", "ready", "track", "container", "token", "held", "triage", "spent_out").
			Where("status IN ?", bead.Unfinished).Find(&beads).Error
		for _, b := range beads {
			o.Unfinished = o.Unfinished || !b.Container && b.Status != bead.Draft
		}
		return beads, err
	}
	g := newGraph(db)
	named, err := g.all(ids)
	if err != nil {
		return nil, err
	}
	for _, b := range named {
		o.Unfinished = o.Unfinished || !b.Status.Finished() && (!b.Container || b.OpenChildren > 0)
	}
	return g.awaited(named)
}

// awaited lists the unfinished among these beads, and all that those wait for.
func (g *graph) awaited(level []*Bead) ([]*Bead, error) {
	var all []*Bead
	seen := map[*Bead]bool{}
	for len(level) > 0 {
		if err := g.surround(idsOf(level)); err != nil {
			return nil, err
		}
		var next, parents []*Bead
		for _, b := range level {
			if seen[b] || b.Status.Finished() {
				continue
			}
			seen[b], all = true, append(all, b)
			for _, w := range g.Waits(b) {
				if w.Kind == bead.ForBlocker {
					next = append(next, w.On)
				} else if w.Kind == bead.ForChildren {
					parents = append(parents, b)
				}
			}
		}
		below, err := g.descendants(parents...)
		if err != nil {
			return nil, err
		}
		level = append(next, below...)
	}
	return all, nil
}
