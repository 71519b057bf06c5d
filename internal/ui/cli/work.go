package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"railyard/internal/yard/ops"
)

func (a *app) workCmd() *cobra.Command {
	s := &shift{app: a}
	cmd := &cobra.Command{
		Use:   "work",
		Short: "Run the yard in the foreground until nothing can move",
		Long: `Run the same yard as "ry start" does, in the foreground and without tmux. It waits
out a rate limit, and ends when nothing more can move without a person or more
budget: with 0 if every published bead is finished, and 3 otherwise. If the yard
is running already, it says so and exits 0. With --json it prints only the summary.

Given several --config flags, it serves those yards one after another, so that
--engines and --limit hold for all together.`,
		Example: "  ry work\n  ry work --engines 8 --until 07:00\n  ry work --limit 3 --config ~/shop --config ~/blog --dry-run",
		Args:    takes(0, 0),
		RunE:    a.outsideRun(s.run),
	}
	yardFlags(cmd, &s.Options)
	shiftFlags(cmd, s)
	cmd.Flags().BoolVar(&s.dryRun, "dry-run", false, "list the ready beads that it would take, and start nothing")
	return cmd
}

func (a *app) waitCmd() *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "wait [BEAD…]",
		Short: "Wait until beads are finished",
		Long: `Wait for the beads named, or for all. Exits 0 once they are finished, and 3 once
they cannot move without a person or more budget, or at the timeout. A yard that
is not running gets until the timeout to start, or 5 seconds if there is none.
With --json it prints only the summary.`,
		Example:           "  ry start && ry wait --timeout 2h && ry stop\n  ry wait be-a1b2c",
		Args:              takes(0, many),
		ValidArgsFunction: a.beadIDs(),
	}
	cmd.RunE = a.withService(func(ctx context.Context, d *ops.Service, ids []string) error {
		var deadline time.Time
		if cmd.Flags().Changed("timeout") {
			deadline = time.Now().Add(timeout)
		}
		return a.wait(ctx, d, ids, deadline)
	})
	cmd.Flags().Var(parsed(&timeout, parseDuration), "timeout", "give up after this `duration`; 0 looks once (default: never)")
	return cmd
}

func (a *app) wait(ctx context.Context, d *ops.Service, ids []string, deadline time.Time) error {
	f, err := a.follow(ctx, d)
	if err != nil {
		return err
	}
	if running, err := d.Yard.Fleet().Running(ctx); err == nil && !running && !a.json && time.Now().Before(deadline) {
		a.line("%s", dim.of("The yard is not running yet; `ry start` or `ry work` runs it."))
	}
	return f.conclude(ctx, d.Wait(ctx, ids, deadline, func() { f.update(ctx) }))
}
