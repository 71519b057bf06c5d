package keeper

import (
	"cmp"
	"context"
	"errors"
	"time"

	"railyard/internal/yard"
)

// StopEarlier is Stop for a yard that an earlier release runs. It leaves the database as that release has it.
func StopEarlier(ctx context.Context, y *yard.Yard, timeout time.Duration, progress func(step string)) (Stopped, error) {
	done, err := takeTurn(ctx, y)
	if err != nil {
		return Stopped{}, err
	}
	defer done()
	if _, err := y.ConnectToEarlier(ctx); err != nil {
		return Stopped{}, err
	}
	stopped, err := stopProcesses(ctx, y, timeout, progress)
	return stopped, errors.Join(err, Dismantle(ctx, y))
}

// ConnectToStart connects to a yard that is about to start. If an earlier release runs it on this machine alone, that is
// stopped first, and the options returned carry on with its base, its end and its number of engines.
func ConnectToStart(ctx context.Context, y *yard.Yard, o Options, progress func(step string)) (Options, error) {
	err := y.Connect(ctx)
	if earlier, ok := errors.AsType[*yard.EarlierRelease](err); !ok || len(earlier.Hosts) > 0 {
		return o, err
	}
	if o, err = inherit(ctx, y, o); err != nil {
		return o, err
	}
	progress("stopping the earlier release, to upgrade the yard")
	if _, err := StopEarlier(ctx, y, 0, progress); err != nil {
		return o, err
	}
	y.Store = nil
	return o, y.Connect(ctx)
}

func inherit(ctx context.Context, y *yard.Yard, o Options) (Options, error) {
	row, err := y.ConnectToEarlier(ctx)
	if err != nil {
		return o, err
	}
	defer y.Close()
	o.Base = cmp.Or(o.Base, row.BaseOverride)
	if !row.Started {
		return o, nil
	}
	if o.Until.IsZero() && row.DrainAt != nil {
		o.Until = *row.DrainAt
	}
	wanted, err := y.Store.Wanted(ctx)
	o.Engines = cmp.Or(o.Engines, sum(wanted))
	return o, err
}
