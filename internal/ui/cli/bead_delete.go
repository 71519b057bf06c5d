package cli

import (
	"context"

	"github.com/spf13/cobra"

	"railyard/internal/yard/ops"
)

func (a *app) deleteCmd() *cobra.Command {
	var withChildren bool
	cmd := &cobra.Command{
		Use:   "delete ID…",
		Short: "Delete beads that never ran",
		Long: `Delete beads that never ran, with their notes, documents and messages, and name the
beads that this frees. If one of them cannot be deleted, none is.`,
		Example:           "  ry bead delete be-a1b2c be-d3e4f",
		Args:              takes(1, many),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withService(func(ctx context.Context, d *ops.Service, ids []string) error {
			deletion, err := d.Delete(ctx, ids, withChildren)
			if err != nil {
				return err
			}
			return a.show(deletion, func() {
				a.done("Deleted %s", listed(deletion.Deleted))
				if len(deletion.Freed) > 0 {
					a.warn("This frees "+listed(deletion.Freed)+" to run", "`ry bead cancel ID` drops one that should not")
				}
			})
		}),
	}
	cmd.Flags().BoolVar(&withChildren, "children", false, "delete their descendants too")
	return cmd
}
