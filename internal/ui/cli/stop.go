package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"railyard/internal/role/keeper"
	"railyard/internal/yard"
)

func (a *app) stopCmd() *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "stop",
		Short: "Stop the yard, and save unfinished work",
		Long: `Let runs finish and land until the timeout, save the work of those that have not,
and end every process of the yard, the embedded database included.`,
		Example: "  ry stop\n  ry stop --timeout 0",
		Args:    takes(0, 0),
		RunE: a.withYard(yard.LocateLeniently, func(ctx context.Context, y *yard.Yard, _ []string) error {
			stopped, err := a.stop(ctx, y, timeout)
			if err != nil {
				return err
			}
			return a.show(stopped, func() { a.drawStopped(stopped) })
		}),
	}
	cmd.Flags().Var(parsed(&timeout, parseDuration).or("60s"), "timeout", "how long runs may take to finish, as a `duration`")
	return cmd
}

func (a *app) stop(ctx context.Context, y *yard.Yard, timeout time.Duration) (keeper.Stopped, error) {
	nothing := keeper.Stopped{Saved: []string{}}
	if inCluster(y) {
		return keeper.StopCluster(ctx, y)
	}
	if y.Asleep() {
		keeper.CloseDashboards(y)
		return nothing, nil
	}
	y.Server().Thaw()
	switch err := y.Connect(ctx); {
	case errors.As(err, new(*yard.EarlierRelease)):
		return keeper.StopEarlier(ctx, y, timeout, a.step)
	case err != nil:
		return nothing, errors.Join(fmt.Errorf("the yard was ended without a drain: %w", err), keeper.Dismantle(ctx, y))
	}
	return keeper.Stop(ctx, y, timeout, a.step)
}

// step says what a slow command is doing.
func (a *app) step(text string) {
	if !a.json {
		a.line("%s", dim.of(text))
	}
}

func (a *app) drawStopped(s keeper.Stopped) {
	if !s.WasRunning {
		a.line("The yard is not running.")
		return
	}
	a.done("Stopped the yard (%s)", plural(s.Engines, "engine"))
	if len(s.Saved) > 0 {
		a.line("Saved the unfinished work of %s; the next start carries on with it.", listed(s.Saved))
	}
}
