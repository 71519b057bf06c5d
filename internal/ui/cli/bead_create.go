package cli

import (
	"context"

	"github.com/spf13/cobra"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
	"railyard/internal/yard/ops"
)

type createOptions struct {
	bead.Spec
	draft bool
}

func (a *app) createCmd() *cobra.Command {
	var o createOptions
	cmd := &cobra.Command{
		Use:   "create --title TITLE",
		Short: "Create a bead",
		Long:  "Create a bead, and print its id and branch. Inside a run it becomes a child of the run's bead, or a planner's draft.",
		Example: `  ry bead create --title "User model" --track backend --acceptance "Emails are unique"
  ry bead create --title "Login page" --blocked-by be-a1b2c --description-file login.md`,
		Args: takes(0, 0),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, _ []string) error { return a.create(ctx, c, o) }),
	}
	f := cmd.Flags()
	f.StringVar(&o.Title, "title", "", "one line of `text`; it becomes the commit's subject")
	f.StringVar(&o.Track, "track", "", "its `track` (default: the parent's, else the only one)")
	f.Var(parsed(&o.Type, bead.ParseType).or("task"), "type", typeUsage)
	f.Var(given(&o.Priority, bead.ParsePriority).or("2"), "priority", priorityUsage)
	longText(cmd, "description", "`text` that says what to do", func(parse func(string) (string, error)) *parsedFlag { return parsed(&o.Description, parse) })
	f.StringVar(&o.Acceptance, "acceptance", "", "`text` that says when it is done")
	f.StringVar(&o.DesignNotes, "design-notes", "", "`text` that says how to go about it")
	f.StringVar(&o.Parent, "parent", "", "the `id` of the bead that it is part of")
	f.Var(repeated(&o.BlockedBy, verbatim), "blocked-by", "the `ids` of beads that must finish first; repeats, and takes commas")
	f.Var(parsed(&o.Workflow, bead.ParseWorkflow), "workflow", workflowUsage+" (default: the track's, else workflow.default)")
	f.Var(parsed(&o.Research, ownDocument(workflow.ResearchDoc)), "research-file", "a `file` of your own research, which replaces that phase")
	f.Var(parsed(&o.Plan, ownDocument(workflow.PlanDoc)), "plan-file", "a `file` with your own plan, which replaces research and planning")
	f.BoolVar(&o.draft, "draft", false, "keep it from engines until it is published")
	mandatory(cmd, "title")
	a.completeBeadFlags(cmd)
	return cmd
}

func (a *app) create(ctx context.Context, c ops.Client, o createOptions) error {
	if o.draft {
		o.Status = bead.Draft
	}
	created, err := ops.Create.Call(ctx, c, []bead.Spec{o.Spec})
	if err != nil {
		return err
	}
	b := created[0]
	return a.show(b, func() { a.done("Created %s (%s) on branch %s", bold.of(b.ID), statusOf(b), b.Branch) })
}

const workflowUsage = "its `workflow`: direct, simple, complex or auto"

// ownDocument reads a document from a file, and refuses one that lacks a section.
func ownDocument(kind workflow.Kind) func(path string) (string, error) {
	return func(path string) (string, error) {
		body, err := textOfFile(path)
		if err == nil {
			_, err = kind.Check(body)
		}
		return body, err
	}
}
