package cli

import (
	"context"

	"github.com/spf13/cobra"

	"railyard/internal/rules/bead"
	"railyard/internal/yard/ops"
)

const limitUsage = "list at most `N` (default: all)"

func (a *app) listCmd() *cobra.Command {
	var o ops.ListArgs
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List beads, oldest first",
		Long:    "List beads, oldest first. --status open includes claimable beads, and --status ready lists only those.",
		Example: "  ry bead list --track backend --status blocked,review\n  ry bead list --as-of 12h",
		Args:    takes(0, 0),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, _ []string) error {
			beads, err := ops.List.Call(ctx, c, o)
			if err != nil {
				return err
			}
			return showList(a.printer, beads, "No beads.", a.drawBeads)
		}),
	}
	f := cmd.Flags()
	f.StringVar(&o.Track, "track", "", "only this `track`")
	f.Var(repeated(&o.Statuses, bead.ParseStatus), "status", "only these `statuses`; repeats, and takes commas")
	f.Var(parsed(&o.Type, bead.ParseType), "type", "only this "+typeUsage)
	f.StringVar(&o.Search, "search", "", "only those with every word of this `text` in their id, title, description or acceptance criteria")
	f.StringVar(&o.Assignee, "assignee", "", "only those held by this `name`")
	f.Var(parsed(&o.Limit, atLeast(0)), "limit", limitUsage)
	f.Var(parsed(&o.AsOf, parsePast), "as-of", asOfUsage)
	a.completeBeadFlags(cmd)
	return cmd
}

func (a *app) readyCmd() *cobra.Command {
	var o ops.ReadyArgs
	cmd := &cobra.Command{
		Use:     "ready",
		Short:   "List claimable beads, in claim order",
		Example: "  ry bead ready --track backend --limit 5",
		Args:    takes(0, 0),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, _ []string) error {
			beads, err := ops.Ready.Call(ctx, c, o)
			if err != nil {
				return err
			}
			return showList(a.printer, beads, "No bead is ready.", a.drawBeads)
		}),
	}
	cmd.Flags().StringVar(&o.Track, "track", "", "only this `track`")
	cmd.Flags().Var(parsed(&o.Limit, atLeast(0)), "limit", limitUsage)
	a.completeBeadFlags(cmd)
	return cmd
}

func (a *app) childrenCmd() *cobra.Command {
	return &cobra.Command{
		Use:               "children ID",
		Short:             "List a bead's children",
		Example:           "  ry bead children be-a1b2c",
		Args:              takes(1, 1),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, args []string) error {
			children, err := ops.Children.Call(ctx, c, args[0])
			if err != nil {
				return err
			}
			return showList(a.printer, children, "No children.", a.drawChildren)
		}),
	}
}

func (a *app) drawChildren(children []*bead.Bead) {
	counts := map[bead.Status]int{}
	for _, child := range children {
		counts[child.Counted()]++
	}
	a.drawBeads(children)
	a.line("\n%s", tally(counts))
}
