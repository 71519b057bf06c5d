package cli

import (
	"context"

	"github.com/spf13/cobra"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

func (a *app) updateCmd() *cobra.Command {
	var e store.Edit
	cmd := &cobra.Command{
		Use:   "update ID",
		Short: "Change a bead's status or fields",
		Long: `Change a bead. By hand it moves open → ready → claimed → in_progress → done, from any
unfinished status to blocked or cancelled, and from blocked to open. Setting done
on a bead with unlanded work puts it in the merge queue.`,
		Example: `  ry bead update be-a1b2c --priority 0
  ry bead update be-a1b2c --status claimed --assignee alice
  ry bead update be-a1b2c --status blocked --reason "needs an API key"`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.beadIDs(),
		PreRunE: func(*cobra.Command, []string) error {
			switch {
			case e.Cascade && e.Status != bead.Cancelled:
				return bead.Invalid("--cascade goes with --status cancelled")
			case e == store.Edit{}:
				return bead.Invalid("nothing to change; give a flag such as --status, --priority or --title")
			}
			return nil
		},
		RunE: a.withClient(func(ctx context.Context, c ops.Client, args []string) error { return a.update(ctx, c, args[0], e) }),
	}
	f := cmd.Flags()
	f.Var(parsed(&e.Status, bead.ParseStatus), "status", "the `status` to move to")
	f.Var(given(&e.Assignee, verbatim), "assignee", "the `name` of who holds it")
	f.Var(given(&e.Priority, bead.ParsePriority), "priority", priorityUsage)
	f.Var(given(&e.Title, verbatim), "title", "one line of `text`")
	f.Var(given(&e.Track, verbatim), "track", "its `track`")
	f.Var(given(&e.Type, bead.ParseType), "type", typeUsage)
	longText(cmd, "description", "`text` that says what to do", func(parse func(string) (string, error)) *parsedFlag { return given(&e.Description, parse) })
	f.Var(given(&e.Acceptance, verbatim), "acceptance", "`text` that says when it is done")
	f.Var(given(&e.DesignNotes, verbatim), "design-notes", "`text` that says how to go about it")
	f.Var(given(&e.Workflow, bead.ParseWorkflow), "workflow", workflowUsage)
	f.Var(parsed(&e.Phase, bead.ParsePhase), "phase", "the `phase` to restart from; its documents, steps and work stay")
	f.StringVar(&e.Reason, "reason", "", "`text` that says why it is blocked or cancelled")
	f.BoolVar(&e.Cascade, "cascade", false, "with --status cancelled, cancel its dependents too")
	a.completeBeadFlags(cmd)
	return cmd
}

func (a *app) cancelCmd() *cobra.Command {
	e := store.Edit{Status: bead.Cancelled}
	cmd := &cobra.Command{
		Use:               "cancel ID",
		Short:             "Drop a bead",
		Long:              "Drop a bead, and name the dependents that this frees. Its branch is kept.",
		Example:           `  ry bead cancel be-a1b2c --cascade --reason "out of scope"`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.beadIDs(),
		RunE:              a.withClient(func(ctx context.Context, c ops.Client, args []string) error { return a.update(ctx, c, args[0], e) }),
	}
	cmd.Flags().StringVar(&e.Reason, "reason", "", "`text` that says why")
	cmd.Flags().BoolVar(&e.Cascade, "cascade", false, "cancel its dependents too")
	return cmd
}

func (a *app) update(ctx context.Context, c ops.Client, id string, e store.Edit) error {
	edited, err := ops.Update.Call(ctx, c, ops.UpdateArgs{ID: id, Edit: e})
	if err != nil {
		return err
	}
	return a.show(edited, func() {
		a.drawState(edited.Bead)
		if len(edited.Cancelled) > 0 {
			a.line("Also cancelled: %s", listed(edited.Cancelled))
		}
		if len(edited.Freed) > 0 {
			a.warn("This frees "+listed(edited.Freed)+" to run without its work", "`ry bead cancel ID` drops one that needed it")
		}
	})
}
