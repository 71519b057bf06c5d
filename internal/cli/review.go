package cli

import (
	"context"

	"github.com/spf13/cobra"

	"railyard/internal/ops"
)

func (a *app) approveCmd() *cobra.Command {
	return &cobra.Command{
		Use:               "approve ID",
		Short:             "Let a bead in review go on to land",
		Long:              "Let the commit that is in review go on to the merge tests. Approval waives no test.",
		Example:           "  ry approve be-a1b2c",
		Args:              takes(1, 1),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withDesk(strictly, func(ctx context.Context, d *ops.Desk, args []string) error {
			return a.showState(d.Approve(ctx, args[0]))
		}),
	}
}

func (a *app) rejectCmd() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:               "reject ID --reason REASON",
		Short:             "Send a bead in review back to an agent",
		Example:           `  ry reject be-a1b2c --reason "leave the CI config alone"`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withDesk(strictly, func(ctx context.Context, d *ops.Desk, args []string) error {
			return a.showState(d.Reject(ctx, args[0], reason))
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "`text` for the next run's prompt")
	mandatory(cmd, "reason")
	return cmd
}
