package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

func (a *app) docCmd() *cobra.Command {
	return noun("doc", "Read and write a bead's research, plan and reviews", "  ry doc show be-a1b2c plan", a.docPutCmd(), a.docShowCmd(), a.docListCmd())
}

func (a *app) docPutCmd() *cobra.Command {
	var o ops.DocArgs
	return &cobra.Command{
		Use:   "put ID KIND [FILE]",
		Short: "Store the next version of a document",
		Long: `Store the next version of a Markdown document, from FILE or stdin. The kinds are
research, plan, review, scratchpad and qa. Research needs the headings Task
Understanding, Key Findings, Relevant Code and Recommendations. A plan needs Overview
and Subtasks, a numbered list that becomes the bead's steps.`,
		Example:           "  ry doc put be-a1b2c plan plan.md",
		Args:              takes(2, 3),
		ValidArgsFunction: a.beadThen(bead.Words(workflow.Kinds)),
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			o.ID = args[0]
			o.Kind, err = workflow.ParseKind(args[1])
			if err == nil {
				o.Body, err = textOfFile(cmp.Or(optional(args[2:]), "-"))
			}
			return err
		},
		RunE: a.withClient(func(ctx context.Context, c ops.Client, _ []string) error {
			d, err := ops.DocPut.Call(ctx, c, o)
			if err != nil {
				return err
			}
			return a.show(d, func() { a.done("Stored version %d of the %s of %s", d.Version, d.Kind, bold.of(d.Bead)) })
		}),
	}
}

func (a *app) docShowCmd() *cobra.Command {
	var o ops.DocArgs
	cmd := &cobra.Command{
		Use:               "show ID KIND",
		Short:             "Print a document",
		Example:           "  ry doc show be-a1b2c plan --version 1",
		Args:              takes(2, 2),
		ValidArgsFunction: a.beadThen(bead.Words(workflow.Kinds)),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, args []string) (err error) {
			o.ID = args[0]
			o.Kind, err = workflow.ParseKind(args[1])
			if err != nil {
				return err
			}
			d, err := ops.DocShow.Call(ctx, c, o)
			if err != nil {
				return err
			}
			return a.show(d, func() { a.document(d.Body) })
		}),
	}
	cmd.Flags().Var(parsed(&o.Version, atLeast(1)), "version", "the `number` of the version (default: the latest)")
	return cmd
}

func (a *app) docListCmd() *cobra.Command {
	return &cobra.Command{
		Use:               "list ID",
		Short:             "List every version of a bead's documents",
		Example:           "  ry doc list be-a1b2c",
		Args:              takes(1, 1),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, args []string) error {
			docs, err := ops.DocList.Call(ctx, c, args[0])
			if err != nil {
				return err
			}
			return showList(a.printer, docs, "No documents.", a.drawDocuments)
		}),
	}
}

func (a *app) drawDocuments(docs []store.Document) {
	t := newTable("KIND", "VERSION", "BY", "ITERATION", "WRITTEN")
	for _, d := range docs {
		t.row(d.Kind, d.Version, d.Author, d.Iteration, timeOfDay(d.CreatedAt))
	}
	a.table(t)
}
