package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

// fleet measures how quickly many engines start, and what they cost while idle. It needs tmux.
func fleet(ctx context.Context, b *bench) ([]row, error) {
	engines := b.size(100, 5)
	// The window holds a whole number of heartbeats and polls.
	window := time.Duration(b.size(20, 2)) * time.Second
	return withRig(ctx, b, setup{}, func(r *rig) ([]row, error) {
		took, err := r.time(ctx, fmt.Sprintf("ry start --engines %d", engines))
		if err != nil {
			return nil, err
		}
		pids, err := r.idlePIDs(ctx, engines)
		if err != nil {
			return nil, err
		}
		rows := []row{{fmt.Sprintf("`ry start --engines %d` until all have registered", engines), brief(took), "≤ 5 s", judge(took <= 5*time.Second)}}
		share, err := cpuShare(ctx, pids, window)
		if err != nil {
			return rows, err
		}
		each, err := meanSetSize(pids[:engines])
		later, laterErr := r.idlePIDs(ctx, engines)
		if err := errors.Join(err, laterErr); err != nil {
			return rows, err
		}
		if !slices.Equal(pids, later) {
			return rows, errors.New("a process of the idle yard was replaced")
		}
		return append(rows, row{
			work:     fmt.Sprintf("%d idle engines, yardmaster and Dolt together, over %.0f s", engines, window.Seconds()),
			measured: fmt.Sprintf("%.1f%% of one core; %s per engine", 100*share, each),
			target:   "≤ 8% of one core; ≤ 8 MB proportional set size per engine",
			verdict:  judge(share <= 0.08 && each <= 8*megabyte),
		}), nil
	})
}

// idlePIDs lists that many idle engines, and then the yardmaster and Dolt.
func (r *rig) idlePIDs(ctx context.Context, engines int) (pids []int, err error) {
	status, err := ask[ops.YardStatus](ctx, r, "ry status")
	if err != nil {
		return nil, err
	}
	for _, e := range status.Engines {
		if e.Status == store.Idle {
			pids = append(pids, e.PID)
		}
	}
	if len(pids) != engines || status.Yardmaster.PID == 0 {
		return nil, fmt.Errorf("%d of %d engines are idle, and the yardmaster's pid is %d", len(pids), engines, status.Yardmaster.PID)
	}
	return append(pids, status.Yardmaster.PID, status.Database.PID), nil
}

// cpuShare is how much of one core the processes use over a window, once they have settled.
func cpuShare(ctx context.Context, pids []int, window time.Duration) (float64, error) {
	settleErr := pause(ctx, window/2)
	before, beforeErr := cpuTime(pids)
	elapsed, windowErr := timed(func() error { return pause(ctx, window) })
	after, afterErr := cpuTime(pids)
	return ratio(after-before, elapsed), errors.Join(settleErr, beforeErr, windowErr, afterErr)
}

func meanSetSize(pids []int) (total bytes, err error) {
	for _, pid := range pids {
		size, err := proportionalSetSize(pid)
		if err != nil {
			return 0, err
		}
		total += size
	}
	return total / bytes(len(pids)), nil
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
