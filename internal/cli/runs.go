package cli

import (
	"context"

	"github.com/spf13/cobra"

	"railyard/internal/dbtime"
	"railyard/internal/ops"
	"railyard/internal/store"
)

var runStyles = map[store.RunStatus]style{
	store.Running: yellow, store.Completed: green, store.Unfinished: normal, store.Failed: red,
	store.RunStalled: red, store.Interrupted: dim, store.Lost: dim,
}

func (a *app) runsCmd() *cobra.Command {
	return &cobra.Command{
		Use:               "runs [ID]",
		Short:             "List the runs of a bead, or all",
		Example:           "  ry runs be-a1b2c",
		Args:              takes(0, 1),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withClient(strictly, func(ctx context.Context, c ops.Client, args []string) error {
			runs, err := ops.Runs.Call(ctx, c, optional(args))
			if err != nil {
				return err
			}
			return showList(a.printer, runs, "No runs.", a.drawRuns)
		}),
	}
}

func (a *app) drawRuns(runs []store.Run) {
	t := newTable("RUN", "BEAD", "PHASE", "STATUS", "STARTED", "TOOK", "EXIT", "COST", "SESSION", "CAUSE")
	for _, r := range runs {
		took := dbtime.Since(r.StartedAt)
		if r.EndedAt != nil {
			took = r.EndedAt.Sub(r.StartedAt)
		}
		exit := orDash("")
		if r.ExitCode != nil {
			exit = inert(*r.ExitCode)
		}
		t.row(r.ID, orDash(r.Bead), r.Phase, runStyles[r.Status].of(r.Status), clock(r.StartedAt), span(took),
			exit, dollars(r.CostUSD, r.APIEquivalent), orDash(r.SessionID), r.Cause)
	}
	a.fitted(t)
}
