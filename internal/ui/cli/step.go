package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
	"railyard/internal/yard/ops"
)

var stepStyles = map[workflow.StepStatus]style{workflow.Doing: yellow, workflow.Blocked: red, workflow.Done: green, workflow.Failed: red}

func (a *app) stepCmd() *cobra.Command {
	return noun("step", "Follow the steps of a bead's plan", "  ry step list be-a1b2c", a.stepListCmd(), a.stepSetCmd())
}

func (a *app) stepListCmd() *cobra.Command {
	var o ops.StepsArgs
	cmd := &cobra.Command{
		Use:               "list ID",
		Short:             "List a bead's steps",
		Example:           "  ry step list be-a1b2c --iteration 3",
		Args:              takes(1, 1),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, args []string) error {
			o.ID = args[0]
			view, err := ops.Steps.Call(ctx, c, o)
			if err != nil {
				return err
			}
			return showList(a.printer, view.Steps, "No steps: they come from a plan's Subtasks.", a.drawSteps)
		}),
	}
	cmd.Flags().Var(given(&o.Iteration, atLeast(0)), "iteration", "show them as the run with this `number` left them")
	return cmd
}

func (a *app) drawSteps(steps []workflow.Step) {
	t := newTable("STEP", "STATUS", "OWNER", "ITERATION", "TITLE")
	for _, s := range steps {
		t.row(s.ID, cmp.Or(stepStyles[s.Status], normal).of(s.Status), s.Owner, s.Iteration, s.Title)
	}
	a.fitted(t)
}

func (a *app) stepSetCmd() *cobra.Command {
	var o ops.StepArgs
	cmd := &cobra.Command{
		Use:               "set ID N --status STATUS",
		Short:             "Set the status of a step",
		Example:           "  ry step set be-a1b2c 2 --status done",
		Args:              takes(2, 2),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, args []string) (err error) {
			o.ID = args[0]
			o.Step, err = atLeast(1)(args[1])
			if err != nil {
				return bead.Invalidf("%q is not the number of a step; `ry step list` shows them", args[1])
			}
			s, err := ops.StepSet.Call(ctx, c, o)
			if err != nil {
				return err
			}
			return a.show(s, func() {
				a.done("Step %d is %s", s.ID, s.Status)
				if s.Status != o.Status {
					a.line("It has failed %s, and may be tried again.", plural(s.Failures, "time"))
				}
			})
		}),
	}
	cmd.Flags().Var(parsed(&o.Status, workflow.ParseStepStatus), "status", "its `status`: pending, doing, blocked, done or failed")
	mandatory(cmd, "status")
	return cmd
}
