package cli

import (
	"context"

	"github.com/spf13/cobra"

	"railyard/internal/rules/bead"
	"railyard/internal/yard/ops"
)

func (a *app) draftsCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "drafts",
		Short:   "Draw the unpublished beads as a tree, with their faults",
		Example: "  ry bead drafts",
		Args:    takes(0, 0),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, _ []string) error {
			plan, err := ops.Drafts.Call(ctx, c, ops.None{})
			if err != nil {
				return err
			}
			return a.show(plan, func() { a.drawPlan(plan) })
		}),
	}
}

func (a *app) drawPlan(plan ops.Plan) {
	if len(plan.Beads) == 0 {
		a.line("%s", dim.of("No drafts."))
		return
	}
	a.block("", plan.Tree())
	for _, fault := range plan.Faults {
		a.warn(fault, "")
	}
}

func (a *app) publishCmd() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:               "publish ID…|--all",
		Short:             "Open drafts to the engines",
		Long:              "Open drafts, and the drafts below them, all at once.",
		Example:           "  ry bead publish be-a1b2c\n  ry bead publish --all",
		Args:              takes(0, many),
		ValidArgsFunction: a.beadIDs(),
		PreRunE: func(_ *cobra.Command, ids []string) error {
			if all == (len(ids) > 0) {
				return bead.Invalid("name the drafts to publish, or else give --all")
			}
			return nil
		},
		RunE: a.withClient(func(ctx context.Context, c ops.Client, ids []string) error {
			beads, err := ops.Publish.Call(ctx, c, ids)
			if err != nil {
				return err
			}
			return showList(a.printer, beads, "No drafts.", a.drawStates)
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "publish every draft")
	return cmd
}
