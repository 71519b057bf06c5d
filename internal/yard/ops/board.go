package ops

import (
	"context"
	"slices"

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
			beads, err = d.store.Search(ctx, store.Search{Track: track, Status: status, Unready: true, Limit: min(n, limit)})
		}
		if err != nil {
			return err
		}
		c.Total, c.Beads = c.Total+counts.Total(status), append(c.Beads, beads...)
	}
	return nil
}

// Search lists the newest beads that match.
func (d *Service) Search(ctx context.Context, f store.Search) (_ []*bead.Bead, err error) {
	f.Track, err = d.trackName(ctx, f.Track)
	if err != nil {
		return nil, err
	}
	f.Parent, err = d.fullID(ctx, f.Parent)
	if err != nil {
		return nil, err
	}
	return d.store.Search(ctx, f)
}

// Graph lists the newest beads that match, and then the other beads that block them.
func (d *Service) Graph(ctx context.Context, f store.Search) ([]*bead.Bead, error) {
	beads, err := d.Search(ctx, f)
	if err != nil {
		return nil, err
	}
	blockers, listed := []string{}, map[string]bool{}
	for _, b := range beads {
		listed[b.ID] = true
	}
	for _, b := range beads {
		for _, id := range b.BlockedBy {
			if !listed[id] && len(blockers) < f.Limit {
				listed[id], blockers = true, append(blockers, id)
			}
		}
	}
	if len(blockers) == 0 {
		return beads, nil
	}
	more, err := d.store.Beads(ctx, store.Filter{IDs: blockers})
	return append(beads, more...), err
}

// RecentRuns lists the newest runs first: of one bead or all, and only those older than the run before, if given.
func (d *Service) RecentRuns(ctx context.Context, id, before string, limit int) ([]store.Run, error) {
	id, err := d.fullID(ctx, id)
	if err != nil {
		return nil, err
	}
	return d.store.RecentRuns(ctx, id, before, limit)
}
