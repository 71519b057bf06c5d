package cli

import (
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"railyard/internal/role/keeper"
	"railyard/internal/store"
	"railyard/internal/sys/clock"
	"railyard/internal/yard"
	"railyard/internal/yard/ops"
)

func (a *app) engineCmd() *cobra.Command {
	return noun("engine", "List, scale and restart engines", "  ry engine scale --track backend --count 3",
		a.engineListCmd(), a.engineScaleCmd(), a.engineRestartCmd(), a.engineStartCmd())
}

func (a *app) engineListCmd() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the engines",
		Example: "  ry engine list --all",
		Args:    takes(0, 0),
		RunE: a.withService(func(ctx context.Context, d *ops.Service, _ []string) error {
			engines, err := d.Yard.Fleet().Engines(ctx, all)
			if err != nil {
				return err
			}
			return showList(a.printer, engines, "No engines; `ry start` starts them, and `ry engine scale` does in a running yard.", a.drawEngines)
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "include dead engines")
	return cmd
}

func (p *printer) drawEngines(engines []*store.Engine) {
	// The last column is only for a yard with engines elsewhere.
	here, _ := os.Hostname()
	columns := []string{"ENGINE", "TRACK", "STATUS", "BEAD", "LAST ACTIVITY", "UPTIME", "HOST"}
	if !slices.ContainsFunc(engines, func(e *store.Engine) bool { return e.Host != here }) {
		columns = columns[:len(columns)-1]
	}
	t := newTable(columns...)
	for _, e := range engines {
		active, up := dim.of("-"), dim.of("-")
		if !e.LastActivity.IsZero() {
			active = span(clock.Since(e.LastActivity)) + " ago"
		}
		if e.Status != store.Dead {
			up = span(clock.Since(e.StartedAt))
		}
		t.row([]any{e.ID, e.Track, engineStyles[e.Status].of(e.Status), orDash(e.Bead), active, up, e.Host}[:len(columns)]...)
	}
	p.fitted(t)
}

type scaleOptions struct {
	track string
	count int
}

func (a *app) engineScaleCmd() *cobra.Command {
	var o scaleOptions
	cmd := &cobra.Command{
		Use:   "scale --count N",
		Short: "Change the number of engines",
		Long: `Store how many engines are wanted, up to engine_slots. The yard starts more, or
drains some, idle ones first. Engines started by hand are left alone. With
orchestrator: kubernetes, it sets the replicas of the track's Deployment.`,
		Example: "  ry engine scale --count 5\n  ry engine scale --track frontend --count 0",
		Args:    takes(0, 0),
		RunE: a.withFleet(func(ctx context.Context, y *yard.Yard) error {
			wanted, err := keeper.Scale(ctx, y, o.track, o.count)
			if err != nil {
				return err
			}
			return a.show(map[string]map[string]int{"engines": wanted}, func() { a.done("Scaling to %s", engineCounts(wanted)) })
		}),
	}
	cmd.Flags().Var(parsed(&o.count, atLeast(0)), "count", "the `number` of engines")
	cmd.Flags().StringVar(&o.track, "track", "", "scale only this `track` (default: the whole yard)")
	mandatory(cmd, "count")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"track": a.tracks()})
	return cmd
}

func (a *app) engineRestartCmd() *cobra.Command {
	return &cobra.Command{
		Use:               "restart ID…",
		Short:             "Replace engines with new ones",
		Long:              "Have engines save their work and come back under new ids. Their beads reopen without spending an attempt.",
		Example:           "  ry engine restart eng-3f9a1",
		Args:              takes(1, many),
		ValidArgsFunction: a.engineIDs(),
		RunE: a.withService(func(ctx context.Context, d *ops.Service, typed []string) error {
			ids, err := d.Restart(ctx, typed...)
			if err != nil {
				return err
			}
			return a.show(map[string][]string{"restarting": ids}, func() { a.done("Told %s to restart", listed(ids)) })
		}),
	}
}
