package cli

import (
	"context"

	"github.com/spf13/cobra"

	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

func (a *app) historyCmd() *cobra.Command {
	var last int
	cmd := &cobra.Command{
		Use:               "history [ID]",
		Short:             "Show who changed what, and when",
		Long:              "Show the changes to one bead or to the whole yard, oldest first.",
		Example:           "  ry history be-a1b2c\n  ry history --limit 20",
		Args:              takes(0, 1),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withService(func(ctx context.Context, d *ops.Service, args []string) error {
			events, err := d.History(ctx, optional(args), last)
			if err != nil {
				return err
			}
			return showList(a.printer, events, "Nothing has happened yet.", a.drawHistory)
		}),
	}
	cmd.Flags().Var(parsed(&last, atLeast(0)).or("200"), "limit", "show only the last `N` changes; 0 shows all")
	return cmd
}

func (a *app) drawHistory(events []store.Event) {
	t := newTable("WHEN", "WHO", "BEAD", "WHAT", "DETAIL")
	for _, e := range events {
		t.row(timeOfDay(e.At), e.Actor, orDash(e.Bead), e.Kind, e.Detail)
	}
	a.fitted(t)
}
