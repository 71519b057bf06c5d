package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"railyard/internal/ops"
	"railyard/internal/orchestration"
)

func (a *app) workCmd() *cobra.Command {
	var o orchestration.Options
	cmd := &cobra.Command{
		Use:   "work",
		Short: "Run the yard in the foreground until nothing can move",
		Long: `Run the same yard as "ry start" does, in the foreground and without tmux. It waits
out a rate limit, and ends when nothing more can move without a person or more
budget: with 0 if every published bead is finished, and 3 otherwise. If the yard
is running already, it says so and exits 0. With --json it prints only the summary.`,
		Example: "  ry work\n  ry work --engines 8 --until 07:00",
		Args:    takes(0, 0),
		RunE:    a.withDesk(strictly, func(ctx context.Context, d *ops.Desk, _ []string) error { return a.work(ctx, d, o) }),
	}
	yardFlags(cmd, &o)
	return cmd
}

func (a *app) work(ctx context.Context, d *ops.Desk, o orchestration.Options) error {
	f, err := a.follow(ctx, d)
	if err != nil {
		return err
	}
	err = orchestration.Work(ctx, d.Yard, o, orchestration.Observer{
		Started: func(s orchestration.Started) {
			if !a.json {
				a.drawStarted(s)
			}
		},
		Changed: func() { f.update(ctx) },
	})
	if errors.Is(err, orchestration.ErrBusy) {
		return a.stream(map[string]bool{"already_running": true}, func() { a.line("%s", err.Error()) })
	}
	return f.conclude(ctx, err)
}

func (a *app) waitCmd() *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "wait [BEAD…]",
		Short: "Wait until beads are finished",
		Long: `Wait for the beads named, or for all. Exits 0 once they are finished, and 3 once
they cannot move without a person or more budget, or at the timeout. With --json
it prints only the summary.`,
		Example:           "  ry start && ry wait --timeout 2h && ry stop\n  ry wait be-a1b2c",
		Args:              takes(0, many),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withDesk(leniently, func(ctx context.Context, d *ops.Desk, ids []string) error {
			f, err := a.follow(ctx, d)
			if err != nil {
				return err
			}
			if timeout > 0 {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, timeout)
				defer cancel()
			}
			return f.conclude(ctx, d.Wait(ctx, ids, func() { f.update(ctx) }))
		}),
	}
	cmd.Flags().Var(parsed(&timeout, parseDuration), "timeout", "give up after this `duration` (default: never)")
	return cmd
}
