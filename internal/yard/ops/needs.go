package ops

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/claim"
	"railyard/internal/store"
)

// NeedKind says what waits for a person.
type NeedKind string

// The kinds of need.
const (
	NeedStuck  NeedKind = "stuck"
	NeedPaused NeedKind = "paused"
	NeedDrafts NeedKind = "draft"
	NeedUnread NeedKind = "unread"
)

// Need is something that waits for a person.
type Need struct {
	Kind NeedKind
	Reason
}

// OtherNeeds lists what waits for a person apart from alerts and the beads that are blocked or in review. The report and
// the dashboard both end their lists with it.
func (d *Service) OtherNeeds(ctx context.Context, yard YardStatus) (needs []Need, err error) {
	orphans, err := d.orphans(ctx, yard)
	if err != nil {
		return nil, err
	}
	stuck, err := d.stuckTracks(ctx, yard)
	for _, r := range slices.Concat(orphans, stuck) {
		needs = append(needs, Need{NeedStuck, r})
	}
	if yard.Paused {
		needs = append(needs, Need{NeedPaused, Reason{Message: "the yard is paused", Remedy: "`ry resume`"}})
	}
	if n := yard.Beads[bead.Draft]; n > 0 {
		// A reverted bead is a draft too, so publishing them all may not be wanted.
		const remedy = "`ry bead drafts`, then `ry bead publish ID` or `ry bead cancel ID`"
		needs = append(needs, Need{NeedDrafts, Reason{Message: fmt.Sprintf("drafts wait to be published (%d)", n), Remedy: remedy}})
	}
	if n := yard.Messages[store.Human]; n > 0 {
		needs = append(needs, Need{NeedUnread, Reason{Message: fmt.Sprintf("you have unread messages (%d)", n), Remedy: "`ry inbox`"}})
	}
	return needs, err
}

// orphans explains the begun beads that no engine is working on: those that a person has kept, and those whose engine has
// ended, if no yardmaster runs that would reopen them.
func (d *Service) orphans(ctx context.Context, yard YardStatus) (needs []Reason, err error) {
	if yard.Beads[bead.Claimed]+yard.Beads[bead.InProgress] == 0 {
		return nil, nil
	}
	taken, err := d.store.Beads(ctx, store.Filter{Statuses: []bead.Status{bead.Claimed, bead.InProgress}})
	for _, b := range taken {
		if yard.orphaned(b) && !yard.Running || b.Status == bead.InProgress && b.Token == "" {
			needs = append(needs, about(b, ownReasons(b, yard)[0]))
		}
	}
	return needs, err
}

// stuckTracks explains the first ready bead of each track, if it needs a person for a reason that no other line of the report names.
func (d *Service) stuckTracks(ctx context.Context, yard YardStatus) (needs []Reason, err error) {
	for _, track := range slices.Sorted(maps.Keys(yard.Tracks)) {
		// Asking takes several queries, and the dashboard asks at every change.
		mayBeStuck := yard.Beads[bead.Review] > 0 || !slices.Contains(d.Yard.Config().TrackNames(), track)
		if yard.Tracks[track][bead.Ready] == 0 || !mayBeStuck {
			continue
		}
		first, err := d.store.ReadyBeads(ctx, []string{track}, d.Yard.Config().ClaimOrder, 1)
		if err != nil || len(first) == 0 {
			return needs, err
		}
		against, err := d.store.ReasonsAgainst(ctx, first[0], d.Yard.Settings.ClaimRequest)
		if err != nil {
			return nil, err
		}
		for _, r := range against {
			if r.Kind == claim.UnknownTrack || r.Kind == claim.ReviewFull {
				needs = append(needs, about(first[0], explain(first[0], r)))
			}
		}
	}
	return needs, nil
}
