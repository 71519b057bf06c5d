package cli

import (
	"context"

	"github.com/spf13/cobra"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/clock"
	"railyard/internal/yard/ops"
)

var runStyles = map[bead.RunStatus]style{
	bead.RunRunning: yellow, bead.RunCompleted: green, bead.RunUnfinished: normal, bead.RunFailed: red,
	bead.RunStalled: red, bead.RunInterrupted: dim, bead.RunLost: dim,
}

func (a *app) runsCmd() *cobra.Command {
	var prompts bool
	cmd := &cobra.Command{
		Use:               "runs [ID]",
		Short:             "List the runs of a bead, or all",
		Example:           "  ry runs be-a1b2c\n  ry runs be-a1b2c --prompts",
		Args:              takes(0, 1),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, args []string) error {
			runs, err := ops.Runs.Call(ctx, c, optional(args))
			if err != nil {
				return err
			}
			draw := a.drawRuns
			if prompts {
				draw = a.drawPrompts
			}
			return showList(a.printer, runs, "No runs.", draw)
		}),
	}
	cmd.Flags().BoolVar(&prompts, "prompts", false, "print each run's prompt under it")
	return cmd
}

func (a *app) drawPrompts(runs []store.Run) {
	for i, r := range runs {
		a.drawRuns(runs[i : i+1])
		a.block("    ", r.Prompt)
		a.line("")
	}
}

func (a *app) drawRuns(runs []store.Run) {
	t := newTable("RUN", "BEAD", "PHASE", "STATUS", "STARTED", "TOOK", "EXIT", "COST", "SESSION", "CAUSE")
	for _, r := range runs {
		took := clock.Since(r.StartedAt)
		if r.EndedAt != nil {
			took = r.EndedAt.Sub(r.StartedAt)
		}
		exit := orDash("")
		if r.ExitCode != nil {
			exit = inert(*r.ExitCode)
		}
		t.row(r.ID, orDash(r.Bead), r.Phase, runStyles[r.Status].of(r.Status), timeOfDay(r.StartedAt), span(took),
			exit, dollars(r.CostUSD, r.APIEquivalent), orDash(r.SessionID), r.Cause)
	}
	a.fitted(t)
}
