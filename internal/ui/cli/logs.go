package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"railyard/internal/agent"
	"railyard/internal/store"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard/ops"
)

const followInterval = 250 * time.Millisecond

type logOptions struct{ follow, raw, tests bool }

func (a *app) logsCmd() *cobra.Command {
	var o logOptions
	cmd := &cobra.Command{
		Use:               "logs ID",
		Short:             "Print the transcript of a run",
		Long:              "Print the transcript of a run, or of a bead's latest run. With --tests, print the whole output of the bead's last failed merge test instead. With --json, each line is an object.",
		Example:           "  ry logs be-a1b2c -f\n  ry logs run-7c1d09e4aa --raw\n  ry logs be-a1b2c --tests",
		Args:              takes(1, 1),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, args []string) error {
			if o.tests {
				return a.testLog(ctx, c, args[0])
			}
			return a.logs(ctx, c, args[0], o)
		}),
	}
	cmd.Flags().BoolVarP(&o.follow, "follow", "f", false, "keep printing until the run ends")
	cmd.Flags().BoolVar(&o.raw, "raw", false, "print the prompt, and the agent's output as it wrote it")
	cmd.Flags().BoolVar(&o.tests, "tests", false, "print the output of the bead's last failed merge test")
	cmd.MarkFlagsMutuallyExclusive("tests", "follow")
	return cmd
}

func (a *app) logs(ctx context.Context, c ops.Client, id string, o logOptions) error {
	for next := (ops.LogArgs{ID: id}); ; {
		page, err := ops.Logs.Call(ctx, c, next)
		if err != nil {
			return err
		}
		next.ID = page.Run.ID
		for _, line := range page.Lines {
			next.After = line.Line
			if err := a.stream(line, func() { a.drawLogLine(line, o.raw) }); err != nil {
				return err
			}
		}
		if next.After == 0 && page.Run.EndedAt != nil && !a.json {
			a.line("%s", dim.of(page.Run.ID+" has no log: it wrote none, or that is older than logs.retention."))
		}
		if len(page.Lines) == 0 && (!o.follow || page.Run.EndedAt != nil || !rest(ctx, followInterval)) {
			return nil
		}
	}
}

func (a *app) testLog(ctx context.Context, c ops.Client, id string) error {
	for next := (ops.TestLogArgs{ID: id}); ; {
		page, err := ops.TestLog.Call(ctx, c, next)
		if err != nil || len(page.Lines) == 0 {
			return err
		}
		for _, line := range page.Lines {
			// A block would drop the blank lines that set a runner's reports apart.
			if err := a.stream(line, func() { a.document(safetext.Text(line.Text) + "\n") }); err != nil {
				return err
			}
		}
		next = page.Next()
	}
}

func (a *app) drawLogLine(line store.AgentLog, raw bool) {
	switch {
	case agent.Kind(line.Kind) == agent.Output && line.Text == "" && line.Raw == "":
		a.line("")
	case raw:
		a.block("", cmp.Or(line.Raw, line.Text))
	case line.Kind != store.LogPrompt:
		a.block("", line.Text)
	}
}
