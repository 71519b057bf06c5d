package ops

import (
	"context"
	"time"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
)

// Summary is a short Report that asks git nothing, so it stays quick after a thousand landings.
type Summary struct {
	Seconds  float64             `json:"seconds"`
	Beads    map[bead.Status]int `json:"beads"`
	Landed   []string            `json:"landed"`
	NeedsYou []Reason            `json:"needs_you"`
	Spend    Cost                `json:"spend"`
}

// Summarize says where the beads stand, and what has landed and been spent since a time.
func (d *Service) Summarize(ctx context.Context, since time.Time) (Summary, error) {
	s := Summary{Seconds: time.Since(since).Seconds(), Landed: []string{}}
	yard, err := d.status(ctx, None{})
	if err != nil {
		return s, err
	}
	s.Beads = yard.Beads
	done, err := d.store.Beads(ctx, store.Filter{Statuses: []bead.Status{bead.Done}, Since: &since})
	if err != nil {
		return s, err
	}
	for _, b := range done {
		if b.MergeCommit != "" {
			s.Landed = append(s.Landed, b.ID)
		}
	}
	s.NeedsYou, err = d.needsPerson(ctx)
	if err != nil {
		return s, err
	}
	_, s.Spend, err = d.Costs(ctx, ByDay, since)
	return s, err
}
