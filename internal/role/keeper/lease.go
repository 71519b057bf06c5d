package keeper

import (
	"context"
	"time"

	"railyard/internal/yard/fleet"
)

// longestLookGap is the gap between two polls beyond which the keeper assumes an outage or a sleep.
const longestLookGap = 5 * keeperPoll

// leaseLapsed reports whether the yardmaster's heartbeat has been overdue for a whole lease period, during which the
// database answered and this machine was awake.
func (k *keeper) leaseLapsed(ctx context.Context) (bool, error) {
	overdue, err := k.yard.Fleet().Overdue(ctx, k.fleet.Yard.MasterID)
	lapsed := overdue && err == nil && k.overdue.ObservedFor(time.Now(), longestLookGap) >= k.yard.Config().Heartbeat.Stale.Duration
	if !overdue || err != nil || lapsed {
		k.overdue = fleet.Observation{}
	}
	return lapsed, err
}
