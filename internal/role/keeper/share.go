package keeper

import (
	"context"
	"errors"
	"slices"

	"railyard/internal/config"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard"
)

// share deals out n engines: one to each track, those with the most ready work
// first, and the rest in proportion to their slots. roaming means that a track
// got none, so idle engines must move to where the work is.
func share(tracks []config.Track, counts store.Counts, n int) (engines map[string]int, roaming bool) {
	engines = map[string]int{}
	tracks = slices.Clone(tracks)
	slices.SortStableFunc(tracks, func(a, b config.Track) int { return counts[b.Name][bead.Ready] - counts[a.Name][bead.Ready] })
	for _, t := range tracks {
		engines[t.Name] = 0
	}
	tracks = slices.DeleteFunc(tracks, func(t config.Track) bool { return t.EngineSlots == 0 })
	for i := 0; i < n && len(tracks) > 0; i++ {
		next := tracks[i%len(tracks)]
		if i >= len(tracks) {
			// Pick the track that would then have the most slots per engine; the first track wins a tie.
			next = slices.MaxFunc(tracks, func(a, b config.Track) int {
				return a.EngineSlots*(engines[b.Name]+1) - b.EngineSlots*(engines[a.Name]+1)
			})
		}
		engines[next.Name]++
	}
	return engines, n < len(tracks)
}

// allot deals out count engines to one track, or with no track to all, within their slots.
func allot(c *config.Config, counts store.Counts, track string, count int) (engines map[string]int, roaming bool, err error) {
	slots, where := c.Slots(), "all tracks together"
	engines, roaming = share(c.Tracks, counts, min(count, slots))
	if track != "" {
		t, err := c.Track(track)
		if err != nil {
			return nil, false, bead.Invalid(err.Error())
		}
		slots, where, engines, roaming = t.EngineSlots, "track "+t.Name, map[string]int{t.Name: count}, false
	}
	if count < 0 || count > slots {
		return nil, false, bead.Invalidf("--count takes 0 to %d, the engine_slots of %s; raise engine_slots in %s for more", slots, where, c.Path)
	}
	return engines, roaming, nil
}

// Scale stores how many engines a track should have, or with no track the whole
// yard, and returns the counts now wanted. The keeper, or Kubernetes, converges on them.
func Scale(ctx context.Context, y *yard.Yard, track string, count int) (map[string]int, error) {
	if c := y.Config(); c.Orchestrator == config.Kubernetes {
		return cluster{c}.scale(ctx, track, count)
	}
	counts, err := y.Store.Counts(ctx)
	if err != nil {
		return nil, err
	}
	engines, roaming, err := allot(y.Config(), counts, track, count)
	if err != nil {
		return nil, err
	}
	if count > 0 && !y.State.Kept() {
		return nil, errors.New("the yard is not running under `ry start` or `ry work`, so nothing would start engines; use `ry start --engines N`")
	}
	if err := y.Seed(ctx); err != nil {
		return nil, err
	}
	if err := y.Store.Scale(ctx, engines, roaming); err != nil {
		return nil, err
	}
	return y.Store.Wanted(ctx)
}
