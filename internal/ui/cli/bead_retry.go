package cli

import (
	"context"

	"github.com/spf13/cobra"

	"railyard/internal/yard/ops"
)

func (a *app) retryCmd() *cobra.Command {
	var o ops.RetryArgs
	cmd := &cobra.Command{
		Use:               "retry ID…",
		Short:             "Reopen blocked beads with fresh attempts",
		Example:           `  ry bead retry be-a1b2c --note "the fixture is in testdata/"`,
		Args:              takes(1, many),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, ids []string) error {
			o.IDs = ids
			beads, err := ops.Retry.Call(ctx, c, o)
			if err != nil {
				return err
			}
			return a.show(beads, func() { a.drawStates(beads) })
		}),
	}
	cmd.Flags().StringVar(&o.Note, "note", "", "`text` for the next run's prompt")
	return cmd
}

func (a *app) reassignCmd() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:               "reassign ID",
		Short:             "Take a bead from whoever holds it, and reopen it",
		Long:              "Take a bead from its engine or person and reopen it. Its work is kept, and no attempt is spent.",
		Example:           "  ry bead reassign be-a1b2c",
		Args:              takes(1, 1),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withService(func(ctx context.Context, d *ops.Service, args []string) error {
			return a.showState(d.Reassign(ctx, args[0], reason))
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "`text` that says why")
	return cmd
}
