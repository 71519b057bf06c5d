package cli

import (
	"context"

	"github.com/spf13/cobra"

	"railyard/internal/yard/ops"
)

func (a *app) whyCmd() *cobra.Command {
	return &cobra.Command{
		Use:               "why ID",
		Short:             "Say what a bead waits for, and what would move it",
		Example:           "  ry why be-a1b2c",
		Args:              takes(1, 1),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, args []string) error {
			why, err := ops.Why.Call(ctx, c, args[0])
			if err != nil {
				return err
			}
			return a.show(why, func() {
				a.line("%s  %s", bold.of(why.ID), why.Title)
				for _, r := range why.Reasons {
					a.advise(statusStyle(why.Status).of("•"), r.Message, r.Remedy)
				}
				if why.Failure != nil {
					a.drawFailure(why.Failure)
				}
			})
		}),
	}
}
