package ops

import (
	"context"
	"fmt"
	"time"

	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
)

// Report is the summary that a person reads in the morning.
type Report struct {
	Since    time.Time     `json:"since"`
	NeedsYou []Reason      `json:"needs_you"`
	Landed   []Landing     `json:"landed"`
	Flagged  []Flagged     `json:"findings"`
	Pauses   []store.Event `json:"pauses"` // alerts as they were raised and cleared
	Flakes   []store.Event `json:"flakes"`
	Spend    Cost          `json:"spend"`
	Pace
}

// Landing is what one bead did to the base branch.
type Landing struct {
	ID           string   `json:"id"`
	Title        string   `json:"title"`
	Summary      string   `json:"summary"`
	Commit       string   `json:"commit"`
	CostUSD      *float64 `json:"cost_usd"`
	Files        int      `json:"files"`
	Added        int      `json:"added"`
	Removed      int      `json:"removed"`
	DeletedTests []string `json:"deleted_tests"`
}

// Report says what needs a person now, and what has happened since a time.
func (d *Service) Report(ctx context.Context, since time.Time) (r Report, err error) {
	r.Since = since
	r.NeedsYou, err = d.needsPerson(ctx)
	if err != nil {
		return r, err
	}
	r.Landed, err = d.landings(ctx, since)
	if err != nil {
		return r, err
	}
	r.Flagged, err = d.flagged(ctx, since)
	if err != nil {
		return r, err
	}
	r.Pauses, err = d.store.Events(ctx, store.EventFilter{Since: since, Kinds: []store.EventKind{store.AlertRaised, store.AlertCleared}})
	if err != nil {
		return r, err
	}
	r.Flakes, err = d.store.Events(ctx, store.EventFilter{Since: since, Kinds: []store.EventKind{store.TestFlaked}})
	if err != nil {
		return r, err
	}
	r.Pace, err = d.pace(ctx, since)
	if err != nil {
		return r, err
	}
	_, r.Spend, err = d.Costs(ctx, ByDay, since)
	return r, err
}

func (d *Service) needsPerson(ctx context.Context) ([]Reason, error) {
	yard, err := d.status(ctx, None{})
	if err != nil {
		return nil, err
	}
	needs := []Reason{}
	for _, a := range yard.Alerts {
		if a.NeedsPerson() {
			needs = append(needs, Reason{Message: a.Message, Remedy: Remedy(a)})
		}
	}
	stopped, err := d.store.Beads(ctx, store.Filter{Statuses: []bead.Status{bead.Review, bead.Blocked}})
	if err != nil {
		return nil, err
	}
	for _, b := range stopped {
		needs = append(needs, about(b, ownReasons(b, yard)[0]))
	}
	others, err := d.OtherNeeds(ctx, yard)
	for _, need := range others {
		needs = append(needs, need.Reason)
	}
	return needs, err
}

// about names the bead in a reason that is shown beside those of other beads.
func about(b *bead.Bead, r Reason) Reason {
	return Reason{fmt.Sprintf("%s (%s): %s", b.ID, b.Title, r.Message), r.Remedy, b.ID}
}

func (d *Service) landings(ctx context.Context, since time.Time) ([]Landing, error) {
	done, err := d.store.Beads(ctx, store.Filter{Statuses: []bead.Status{bead.Done}, Since: &since})
	if err != nil {
		return nil, err
	}
	landings := []Landing{}
	for _, b := range done {
		if b.MergeCommit == "" {
			continue
		}
		change, err := d.changeOf(ctx, b)
		if err != nil {
			return nil, fmt.Errorf("read what %s changed: %w", b.ID, err)
		}
		landings = append(landings, Landing{
			ID: b.ID, Title: b.Title, Summary: b.Summary, Commit: b.MergeCommit, CostUSD: b.CostUSD,
			Files: len(change.Files), Added: change.Added, Removed: change.Removed, DeletedTests: append([]string{}, change.DeletedTests...),
		})
	}
	return landings, nil
}

// changeOf fetches only if this machine's mirror has not seen the landing.
func (d *Service) changeOf(ctx context.Context, b *bead.Bead) (repo.Change, error) {
	if change, err := d.Yard.Repo.Change(ctx, Landed(b)); err == nil {
		return change, nil
	}
	base, err := d.Yard.CurrentBase(ctx)
	if err != nil {
		return repo.Change{}, err
	}
	if _, err := d.Yard.Repo.Fetch(ctx, base); err != nil {
		return repo.Change{}, err
	}
	return d.Yard.Repo.Change(ctx, Landed(b))
}
