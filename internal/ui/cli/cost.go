package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"railyard/internal/yard/ops"
)

type costOptions struct {
	by    string
	since time.Time
}

func (a *app) costCmd() *cobra.Command {
	var o costOptions
	cmd := &cobra.Command{
		Use:   "cost",
		Short: "Sum up tokens, time and dollars",
		Long: `Sum up the runs. A cost that a runtime does not report is shown as unknown. Under a
subscription, dollars are labelled API-equivalent: what the API would have charged.`,
		Example: "  ry cost\n  ry cost --by model --since 7d",
		Args:    takes(0, 0),
		RunE: a.withService(func(ctx context.Context, d *ops.Service, _ []string) error {
			groups, total, err := d.Costs(ctx, ops.Grouping(o.by), o.since)
			if err != nil {
				return err
			}
			return showList(a.printer, groups, "No runs.", func(groups []ops.Cost) { a.drawCosts(o.by, groups, total) })
		}),
	}
	cmd.Flags().StringVar(&o.by, "by", string(ops.ByBead), "the `grouping`: "+listed(ops.Groupings))
	cmd.Flags().Var(parsed(&o.since, parseSince), "since", "only runs since this `time` or age (default: all)")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"by": oneOf(ops.Groupings...)})
	return cmd
}

func (a *app) drawCosts(by string, groups []ops.Cost, total ops.Cost) {
	t := newTable(strings.ToUpper(by), "RUNS", "TIME", "IN", "CACHED", "OUT", "COST")
	add := func(key markup, c ops.Cost) {
		t.row(key, c.Runs, minutes(c.Minutes), tokens(c.InputTokens), tokens(c.CachedTokens), tokens(c.OutputTokens), costOf(c), dim.of(c.Title))
	}
	for _, c := range groups {
		add(orDash(c.Key), c)
	}
	add(bold.of("Total"), total)
	a.fitted(t)
}
