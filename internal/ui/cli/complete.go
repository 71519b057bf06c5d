package cli

import (
	"context"

	"github.com/spf13/cobra"

	"railyard/internal/rules/bead"
	"railyard/internal/yard/ops"
)

func (a *app) completeCmd() *cobra.Command {
	var o ops.Completion
	cmd := &cobra.Command{
		Use:   `complete ID "summary"`,
		Short: "Finish a bead",
		Long: `Finish a bead; the summary (- reads it from stdin) becomes its commit's body. An
agent ends its run with this. Outside a run it works on any bead that no live engine
holds: one with unlanded work joins the merge queue, and any other is done.`,
		Example:           `  ry complete be-a1b2c "Add GET /health, with a test"`,
		Args:              takes(2, 2),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, args []string) (err error) {
			o.ID = args[0]
			o.Summary, err = textOrStdin(args[1])
			if err != nil {
				return err
			}
			b, err := ops.CompleteAndWait(ctx, c, o)
			if err != nil || a.link == "" {
				return a.showState(b, err)
			}
			return a.show(b, func() { a.done("Completed %s; it moves on when this run ends", bold.of(b.ID)) })
		}),
	}
	cmd.Flags().StringVar(&o.Subject, "subject", "", "the first `line` of its commit's message (default: the last one given, or the title)")
	cmd.Flags().StringVar(&o.Explain, "explain", "", "the `reason` for a change that a guard holds; a person then decides")
	cmd.Flags().BoolVar(&o.NoChange, "no-change", false, "finish although no file was changed")
	cmd.Flags().BoolVar(&o.LeaveOut, "leave-out", false, "finish although some work would not land, such as a stash or another branch")
	cmd.Flags().StringArrayVar(&o.Include, "include", nil, "land this `file` although setup made or changed it; repeats")
	cmd.Flags().StringVar(&o.Verdict, "verdict", "", "the `verdict` of a phase that takes one")
	return cmd
}

func (a *app) progressCmd() *cobra.Command {
	var note ops.Note
	cmd := &cobra.Command{
		Use:               `progress ID "note"`,
		Short:             "Leave a note on a bead",
		Long:              "Leave a note (- reads it from stdin) for people and for the bead's later runs.",
		Example:           `  ry progress be-a1b2c "The handler works; its test is next"`,
		Args:              takes(2, 2),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, args []string) (err error) {
			note.ID = args[0]
			note.Text, err = textOrStdin(args[1])
			if err != nil {
				return err
			}
			b, err := ops.Progress.Call(ctx, c, note)
			if err != nil {
				return err
			}
			return a.show(b, func() { a.done("Noted on %s", bold.of(b.ID)) })
		}),
	}
	f := cmd.Flags()
	f.StringVar(&note.Remaining, "remaining", "", "`text` that says what work is left")
	f.StringVar(&note.Evidence, "evidence", "", "`text` that shows what is complete")
	f.Var(parsed(&note.Next, bead.ParseAction), "next", "the `action` to follow this run: execute, replan, ask_user or stop")
	return cmd
}
