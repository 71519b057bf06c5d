package cli

import (
	"context"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"railyard/internal/role/keeper"
	"railyard/internal/yard"
	"railyard/internal/yard/ops"
)

func (a *app) startCmd() *cobra.Command {
	var o keeper.Options
	cmd := &cobra.Command{
		Use:   "start",
		Short: "Start the yard in the background",
		Long: `Start the planner, the yardmaster, the engines and the dashboard in a tmux session on
the yard's own socket. It returns once every engine has registered. A yard that an earlier
release is running is stopped, backed up, upgraded and started again.`,
		Example: "  ry start\n  ry start --engines 4 --base try-railyard --until 07:00",
		Args:    takes(0, 0),
		RunE: a.withYard(strictly, func(ctx context.Context, y *yard.Yard, _ []string) error {
			if inCluster(y) {
				return a.startCluster(ctx, y, o)
			}
			o, err := keeper.ConnectToStart(ctx, y, o, a.step)
			if err != nil {
				return err
			}
			started, err := keeper.Start(ctx, y, o)
			if err != nil {
				return err
			}
			return a.show(started, func() {
				a.drawStarted(started)
				a.line("%s", dim.of("`ry attach` shows its windows, `ry status` its progress, and `ry stop` ends it."))
			})
		}),
	}
	yardFlags(cmd, &o)
	return cmd
}

func yardFlags(cmd *cobra.Command, o *keeper.Options) {
	cmd.Flags().Var(parsed(&o.Engines, atLeast(1)), "engines", "run exactly `N` engines, shared out by engine_slots (default: every slot)")
	cmd.Flags().StringVar(&o.Base, "base", "", "land on this `branch`, made if need be, in place of the base branch")
	cmd.Flags().Var(parsed(&o.Until, parseUntil), "until", "drain and stop at this `time`: 07:00, 8h or RFC 3339")
}

func (a *app) drawStarted(s keeper.Started) {
	if s.Already {
		a.done("The yard is running already, with %s", engineCounts(s.Engines))
	} else {
		a.done("Started the yard with %s", engineCounts(s.Engines))
	}
	a.line("Work lands on %s of %s", bold.of(s.Base), s.Repo)
	if s.Dashboard != "" {
		a.line("Dashboard: %s", s.Dashboard)
	}
	if s.DrainAt != nil {
		a.line("It drains at %s.", timeOfDay(*s.DrainAt))
	}
	for _, billing := range s.Billing {
		a.line("%s", billing.Message)
	}
	for _, warning := range s.Warnings {
		a.warn(warning, "")
	}
}

// engineCounts reads "3 engines (backend 2 · frontend 1)".
func engineCounts(byTrack map[string]int) markup {
	total, parts := 0, []markup{}
	for _, track := range slices.Sorted(maps.Keys(byTrack)) {
		total += byTrack[track]
		parts = append(parts, markupf("%s %d", track, byTrack[track]))
	}
	return markupf("%s (%s)", plural(total, "engine"), joined(parts...))
}

func (a *app) attachCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "attach",
		Short:   "Watch the yard's windows in tmux",
		Long:    "Attach to the yard's tmux session, which has a window for each process. Ctrl-b w lists them, and Ctrl-b d detaches.",
		Example: "  ry attach",
		Args:    takes(0, 0),
		RunE:    a.withYard(yard.LocateLeniently, func(ctx context.Context, y *yard.Yard, _ []string) error { return keeper.Attach(ctx, y) }),
	}
}

func (a *app) keeperCmd() *cobra.Command {
	lastGood := func(_ context.Context, config string) (*yard.Yard, error) { return yard.LocateRunning(config) }
	return &cobra.Command{
		Use:    "keeper",
		Short:  "Keep a started yard's processes running",
		Hidden: true,
		Args:   takes(0, 0),
		RunE: a.withOpenYard(lastGood, func(ctx context.Context, d *ops.Service, _ []string) error {
			return keeper.Keep(ctx, d.Yard, a.out)
		}),
	}
}
