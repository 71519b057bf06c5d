package ops

import (
	"context"
	"slices"
	"time"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
)

// Flagged is a bead in whose work the guards found something, whether they are on or not.
type Flagged struct {
	ID          string        `json:"id"`
	Title       string        `json:"title"`
	Outcome     Outcome       `json:"outcome"`
	Findings    bead.Findings `json:"findings"`
	Explanation string        `json:"explanation"`
}

// Outcome is what has become of flagged work.
type Outcome string

// The outcomes.
const (
	InReview       Outcome = "in review"
	LandedApproved Outcome = "landed with approval"
	LandedUnseen   Outcome = "landed without review"
)

// flagged lists the beads with findings that wait for review, or that have landed since a time.
func (d *Service) flagged(ctx context.Context, since time.Time) ([]Flagged, error) {
	waiting, err := d.store.Beads(ctx, store.Filter{Statuses: []bead.Status{bead.Review}})
	if err != nil {
		return nil, err
	}
	done, err := d.store.Beads(ctx, store.Filter{Statuses: []bead.Status{bead.Done}, Since: &since})
	all := []Flagged{}
	for _, b := range slices.Concat(waiting, done) {
		outcome := LandedUnseen
		switch {
		case len(b.Findings) == 0, b.Status == bead.Done && b.MergeCommit == "":
			continue
		case b.Status == bead.Review:
			outcome = InReview
		case b.Approved == b.Commit || b.PullRequest != "":
			outcome = LandedApproved
		}
		all = append(all, Flagged{b.ID, b.Title, outcome, b.Findings, b.Explanation})
	}
	return all, err
}

// findingReasons gives the whole of what the reason for a review only begins.
func findingReasons(b *bead.Bead) (reasons []Reason) {
	if b.Status != bead.Review || b.Gate != bead.GateMerge {
		return nil
	}
	for _, f := range b.Flow.Findings {
		reasons = append(reasons, Reason{Message: "the guard `" + string(f.Guard) + "` found: " + f.String()})
	}
	if b.Flow.Explanation != "" {
		reasons = append(reasons, Reason{Message: "the explanation: " + b.Flow.Explanation})
	}
	return reasons
}
