package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"railyard/internal/exit"
	"railyard/internal/plain"
	"railyard/internal/store"
	"railyard/internal/yard"
	"railyard/internal/yardmaster"
)

func importCommand(role *exit.Role) *cobra.Command {
	var q yardmaster.IssueQuery
	cmd := &cobra.Command{
		Use:   "import [NUMBER…]",
		Short: "Create beads from GitHub issues, or update them",
		RunE: func(cmd *cobra.Command, args []string) error {
			return role.With(cmd.Context(), func(ctx context.Context, y *yard.Yard) error {
				q.Issues = args
				imported, err := yardmaster.ImportIssues(ctx, y, q, os.Stderr)
				if err != nil {
					return err
				}
				if role.Emit(imported); role.JSON {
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
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", b.ID, b.Effect, b.Status, plain.Line(b.Source), plain.Short(b.Title, 80))
	}
	for _, b := range imported {
		for _, note := range b.Notes {
			fmt.Fprintf(table, "! %s: %s\n", b.ID, plain.Line(note))
		}
	}
	return table.Flush()
}
