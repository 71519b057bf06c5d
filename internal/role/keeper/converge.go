package keeper

import (
	"context"
	"slices"
	"strings"

	"railyard/internal/config"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

const yardmasterName = "yardmaster"

func (k *keeper) keepYardmaster(ctx context.Context) error {
	child := k.children[yardmasterName]
	if child != nil && !child.registered || k.crashes.backingOff() {
		return nil
	}
	if child != nil || !k.yard.State.Gone(k.fleet.Yard.Master) {
		if lapsed, err := k.leaseLapsed(ctx); err != nil || !lapsed {
			return err
		}
		k.log.Warn("the yardmaster gives no heartbeat, so another takes over")
	}
	return k.launch(ctx, yardmasterName, "", "ry-yardmaster")
}

// staying lists the keeper's engines on a track that will take more work.
func (k *keeper) staying(track string) []*store.Engine {
	return slices.DeleteFunc(slices.Clone(k.fleet.Engines), func(e *store.Engine) bool {
		_, local := k.yard.State.Local(e.Process)
		return !e.Managed || !local || e.Track != track || e.Wanted.Leaving()
	})
}

func (k *keeper) keepEngines(ctx context.Context) error {
	tracks := k.yard.Config().TrackNames()
	for _, e := range k.fleet.Engines {
		if !slices.Contains(tracks, e.Track) {
			tracks = append(tracks, e.Track)
		}
	}
	for _, track := range tracks {
		engines, wanted := k.staying(track), k.fleet.Wanted[track]
		if surplus := len(engines) - wanted; surplus > 0 {
			// Idle engines have no bead, so they sort first.
			slices.SortStableFunc(engines, func(a, b *store.Engine) int { return strings.Compare(a.Bead, b.Bead) })
			if err := k.drain(ctx, engines[:surplus]); err != nil {
				return err
			}
		}
		for n := len(engines) + k.unregistered(track); n < wanted && !k.crashes.backingOff(); n++ {
			id := store.NewID("eng")
			if err := k.launch(ctx, id, track, "ry-engine", "--track", track, "--managed-as", id); err != nil {
				return err
			}
		}
	}
	return nil
}

func (k *keeper) drain(ctx context.Context, engines []*store.Engine) error {
	ids := make([]string, len(engines))
	for i, e := range engines {
		ids[i] = e.ID
	}
	k.log.Infof("draining %s", strings.Join(ids, ", "))
	_, err := k.store.Tell(ctx, store.WantDrain, ids...)
	return err
}

// roam moves one idle engine from a track that has no work to one that has some and no engine.
func (k *keeper) roam(ctx context.Context) (moved bool, err error) {
	unserved := slices.DeleteFunc(slices.Clone(k.yard.Config().Tracks), func(t config.Track) bool {
		return t.EngineSlots == 0 || k.fleet.Wanted[t.Name] > 0 || k.fleet.Counts[t.Name][bead.Ready] == 0
	})
	idle := slices.DeleteFunc(slices.Clone(k.fleet.Engines), func(e *store.Engine) bool {
		return !e.Managed || e.Bead != "" || e.Wanted != store.WantWork
	})
	if !k.fleet.Yard.Roaming || len(unserved) == 0 || len(idle) == 0 {
		return false, nil
	}
	workable, err := ops.Person(k.yard).Workable(ctx)
	to := slices.IndexFunc(unserved, func(t config.Track) bool { return slices.Contains(workable, t.Name) })
	from := slices.IndexFunc(idle, func(e *store.Engine) bool { return !slices.Contains(workable, e.Track) })
	if err != nil || to < 0 || from < 0 {
		return false, err
	}
	k.log.Infof("moving %s to %s", idle[from].ID, unserved[to].Name)
	return true, k.store.SwitchTrack(ctx, idle[from].ID, unserved[to].Name)
}

// workRemains reports whether any bead can move or is moving.
func (k *keeper) workRemains() bool {
	c := k.fleet.Counts
	return c.Total(bead.Ready)+c.Total(bead.Claimed)+c.Total(bead.InProgress)+c.Total(bead.Merging) > 0
}
