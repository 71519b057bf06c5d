package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"railyard/internal/role/forgesync"
	"railyard/internal/role/yardmaster"
	"railyard/internal/store"
	"railyard/internal/sys/safetext"
	"railyard/internal/ui/exit"
	"railyard/internal/yard"
)

func importCommand(role *exit.Role) *cobra.Command {
	var q forgesync.IssueQuery
	cmd := &cobra.Command{
		Use:   "import [NUMBER…]",
		Short: "Create beads from GitHub issues, or update them",
		RunE: func(cmd *cobra.Command, args []string) error {
			return role.With(cmd.Context(), func(ctx context.Context, y *yard.Yard) error {
				q.Issues = args
				imported, err := forgesync.ImportIssues(ctx, y, q, os.Stderr, func() { yardmaster.SettleIssues(ctx, y, role.Terminal()) })
				if err != nil {
					return err
				}
				role.Emit(imported)
				if role.JSON {
					return nil
				}
				return listImported(os.Stdout, imported)
			})
		},
	}
	cmd.Flags().StringArrayVar(&q.Labels, "label", nil, "the issues with this label")
	cmd.Flags().StringVar(&q.Track, "track", "", "the track of an issue that has no label naming one")
	return cmd
}

func listImported(out io.Writer, imported []store.Imported) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if len(imported) == 0 {
		fmt.Fprintln(table, "No open issue matches.")
	}
	for _, b := range imported {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", b.ID, b.Effect, b.Status, safetext.Line(b.Source), safetext.Short(b.Title, 80))
	}
	for _, b := range imported {
		for _, note := range b.Notes {
			fmt.Fprintf(table, "! %s: %s\n", b.ID, safetext.Line(note))
		}
	}
	return table.Flush()
}
