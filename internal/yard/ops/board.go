package ops

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
)

// Column is the first few beads of some statuses.
type Column struct {
	Name     string        `json:"name"`
	Statuses []bead.Status `json:"statuses"`
	Total    int           `json:"total"`
	Beads    []*bead.Bead  `json:"beads"`
}

var columns = []Column{
	{Name: "Waiting", Statuses: []bead.Status{bead.Draft, bead.Open}},
	{Name: "Ready", Statuses: []bead.Status{bead.Ready}},
	{Name: "Working", Statuses: []bead.Status{bead.Claimed, bead.InProgress, bead.Merging}},
	{Name: "Needs you", Statuses: []bead.Status{bead.Review, bead.Blocked}},
	{Name: "Done", Statuses: []bead.Status{bead.Done}},
}

// Board sorts the beads of a track, or of all, into columns, with up to limit of each status.
func (d *Service) Board(ctx context.Context, track string, limit int) ([]Column, error) {
	track, err := d.trackName(ctx, track)
	if err != nil {
		return nil, err
	}
	counts, err := d.store.Counts(ctx)
	if err != nil {
		return nil, err
	}
	if track != "" {
		counts = store.Counts{track: counts[track]}
	}
	board := slices.Clone(columns)
	var reads errgroup.Group
	for i := range board {
		reads.Go(func() error { return d.fill(ctx, &board[i], track, counts, limit) })
	}
	return board, reads.Wait()
}

// fill asks only for what the counts say is there, so that no query looks through all beads in vain.
func (d *Service) fill(ctx context.Context, c *Column, track string, counts store.Counts, limit int) (err error) {
	c.Beads = []*bead.Bead{}
	for _, status := range c.Statuses {
		var beads []*bead.Bead
		switch n := counts.Total(status); {
		case n == 0:
		case status == bead.Ready:
			beads, err = d.ready(ctx, ReadyArgs{track, limit})
		default:
			beads, err = d.store.Search(ctx, store.Search{Track: track, Status: status, Unready: true, ByFinish: status.Finished(), Limit: min(n, limit)})
		}
		if err != nil {
			return err
		}
		c.Total, c.Beads = c.Total+counts.Total(status), append(c.Beads, beads...)
	}
	return nil
}

// InColumns is Board for some beads that have been read already.
func InColumns(beads []*bead.Bead, limit int) []Column {
	board := slices.Clone(columns)
	for i := range board {
		c := &board[i]
		for _, status := range c.Statuses {
			found := slices.DeleteFunc(slices.Clone(beads), func(b *bead.Bead) bool { return b.Counted() != status })
			if status == bead.Done {
				slices.SortStableFunc(found, func(a, b *bead.Bead) int { return finishedAt(b).Compare(finishedAt(a)) })
			}
			c.Total, c.Beads = c.Total+len(found), append(c.Beads, found[:min(len(found), limit)]...)
		}
	}
	return board
}

func finishedAt(b *bead.Bead) time.Time { return *cmp.Or(b.FinishedAt, &b.UpdatedAt) }

// Search lists the newest beads that match.
func (d *Service) Search(ctx context.Context, f store.Search) ([]*bead.Bead, error) {
	f, err := d.spellOut(ctx, f)
	if err != nil {
		return nil, err
	}
	return d.store.Search(ctx, f)
}

// spellOut gives a search the full names of its track and parent.
func (d *Service) spellOut(ctx context.Context, f store.Search) (_ store.Search, err error) {
	f.Track, err = d.trackName(ctx, f.Track)
	if err != nil {
		return f, err
	}
	f.Parent, err = d.fullID(ctx, f.Parent)
	return f, err
}

// Graph lists the newest beads that match, and older ones until f.Limit of them have a parent or a blocker. After those
// come the other beads that block or contain them.
func (d *Service) Graph(ctx context.Context, f store.Search) ([]*bead.Bead, error) {
	f, err := d.spellOut(ctx, f)
	if err != nil {
		return nil, err
	}
	beads, err := d.store.Search(ctx, f)
	if err != nil {
		return nil, err
	}
	rest := f
	rest.Limit = len(slices.DeleteFunc(slices.Clone(beads), func(b *bead.Bead) bool { return b.Parent != "" || len(b.BlockedBy) > 0 }))
	if len(beads) == f.Limit && rest.Limit > 0 {
		rest.Before = beads[len(beads)-1].ID
		older, err := d.store.SearchLinked(ctx, rest)
		if err != nil {
			return nil, err
		}
		beads = append(beads, older...)
	}
	others := neighbours(beads)
	if len(others) == 0 {
		return beads, nil
	}
	more, err := d.store.Beads(ctx, store.Filter{IDs: others[:min(len(others), f.Limit)]})
	return append(beads, more...), err
}

// neighbours lists the parents and then the blockers of some beads, unless they are among those beads.
func neighbours(beads []*bead.Bead) []string {
	var parents, blockers []string
	listed := map[string]bool{"": true}
	for _, b := range beads {
		listed[b.ID], parents, blockers = true, append(parents, b.Parent), append(blockers, b.BlockedBy...)
	}
	var others []string
	for _, id := range slices.Concat(parents, blockers) {
		if !listed[id] {
			listed[id], others = true, append(others, id)
		}
	}
	return others
}

// Correspondence lists what the person has sent or been sent, newest first, and only those older than the message
// before, if given.
func (d *Service) Correspondence(ctx context.Context, before string, limit int) ([]store.Message, error) {
	return d.store.Correspondence(ctx, before, limit)
}

// RecentRuns lists the newest runs first: of one bead or all, and only those older than the run before, if given.
func (d *Service) RecentRuns(ctx context.Context, id, before string, limit int) ([]store.Run, error) {
	id, err := d.fullID(ctx, id)
	if err != nil {
		return nil, err
	}
	return d.store.RecentRuns(ctx, id, before, limit)
}
