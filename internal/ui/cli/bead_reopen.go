package cli

import (
	"context"

	"github.com/spf13/cobra"

	"railyard/internal/yard/ops"
)

func (a *app) reopenCmd() *cobra.Command {
	return &cobra.Command{
		Use:   "reopen ID",
		Short: "Undo the cancel of a bead",
		Long: `Undo the cancel of a bead, and of the descendants and dependents that were cancelled
with it. A draft is a draft again. Any other bead is open, with its work and fresh attempts.`,
		Example:           "  ry bead reopen be-a1b2c",
		Args:              takes(1, 1),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withService(func(ctx context.Context, d *ops.Service, args []string) error {
			r, err := d.Reopen(ctx, args[0])
			if err != nil {
				return err
			}
			return a.show(r, func() {
				a.drawState(r.Bead)
				if len(r.Reopened) > 0 {
					a.line("Also reopened: %s", listed(r.Reopened))
				}
			})
		}),
	}
}
