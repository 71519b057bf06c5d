package cli

import (
	"github.com/spf13/cobra"

	"railyard/internal/yard/roster"
)

func (a *app) yardCmd() *cobra.Command {
	return noun("yard", "List and remove this machine's yards", "  ry yard list", a.yardListCmd(), a.yardRemoveCmd())
}

func (a *app) yardListCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List this machine's yards",
		Long:    "List the yards under RY_HOME, each with its checkout, size and state. An orphaned yard's checkout is gone or has moved.",
		Example: "  ry yard list",
		Args:    takes(0, 0),
		RunE: a.outsideRun(func(*cobra.Command, []string) error {
			yards, err := roster.List()
			if err != nil {
				return err
			}
			return showList(a.printer, yards, "No yards.", a.drawYards)
		}),
	}
}

func (a *app) drawYards(yards []roster.Entry) {
	t := newTable("ID", "STATE", "SIZE", "CHECKOUT")
	for _, y := range yards {
		t.row(y.ID, y.State, size(y.Bytes), y.Checkout)
	}
	a.fitted(t)
}

func (a *app) yardRemoveCmd() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "remove ID",
		Short: "Delete all that a yard keeps on this machine",
		Long: `Delete a yard's database, mirror, workspaces, secrets, logs and automatic backups. The
repository is not touched. It is refused while the yard runs, has unfinished beads, or has
a workspace with unsaved work.`,
		Example: "  ry yard remove k3x7m2q5ab",
		Args:    takes(1, 1),
		RunE: a.outsideRun(func(cmd *cobra.Command, args []string) error {
			removed, err := roster.Remove(cmd.Context(), args[0], force)
			if err != nil {
				return err
			}
			return a.show(removed, func() {
				a.done("Removed the yard %s of %s, which frees %s", bold.of(removed.ID), removed.Checkout, size(removed.Bytes))
			})
		}),
	}
	cmd.Flags().BoolVar(&force, "force", false, "give up its unlanded work")
	return cmd
}
