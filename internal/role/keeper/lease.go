package keeper

import (
	"context"
	"time"

	"railyard/internal/yard/fleet"
)

// longestLookGap is the pause between two looks that is taken for an outage or a sleep.
const longestLookGap = 5 * keeperPoll

// leaseLapsed reports whether the yardmaster has stayed overdue for a whole
// lease, in which the database answered and this machine was awake.
func (k *keeper) leaseLapsed(ctx context.Context) (bool, error) {
	overdue, err := k.yard.Fleet().Overdue(ctx, k.fleet.Yard.MasterID)
	lapsed := overdue && err == nil && k.overdue.ObservedFor(time.Now(), longestLookGap) >= k.yard.Config().Heartbeat.Stale.Duration
	if !overdue || err != nil || lapsed {
		k.overdue = fleet.Observation{}
	}
	return lapsed, err
}
