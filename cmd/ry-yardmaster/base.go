package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"railyard/internal/role/mergequeue"
	"railyard/internal/ui/exit"
	"railyard/internal/yard"
)

type transferFunc func(ctx context.Context, y *yard.Yard, branch string, progress io.Writer) (mergequeue.Transfer, error)

func baseCommand(role *exit.Role) *cobra.Command {
	verb := func(name, short string, transfer transferFunc) *cobra.Command {
		return &cobra.Command{
			Use:   name + " [BRANCH]",
			Short: short,
			Args:  cobra.MaximumNArgs(1),
			RunE: func(cmd *cobra.Command, args []string) error {
				return role.With(cmd.Context(), func(ctx context.Context, y *yard.Yard) error {
					t, err := transfer(ctx, y, strings.Join(args, ""), role.Terminal())
					if err == nil {
						role.Emit(t)
						describeTransfer(role.Terminal(), t)
					}
					return err
				})
			},
		}
	}
	cmd := &cobra.Command{Use: "base", Short: "Move work between a trial branch and the real base"}
	cmd.AddCommand(
		verb("sync", "Merge the real base into the trial branch", mergequeue.SyncBase),
		verb("promote", "Land the trial branch on the real base", mergequeue.PromoteBase),
	)
	return cmd
}

func describeTransfer(out io.Writer, t mergequeue.Transfer) {
	switch {
	case !t.Moved:
		fmt.Fprintf(out, "%s already has all of %s.\n", t.To, t.From)
	case len(t.Tested) == 0:
		fmt.Fprintf(out, "%s now has all of %s, at %.8s. No track has tests, so none ran.\n", t.To, t.From, t.Commit)
	default:
		fmt.Fprintf(out, "%s now has all of %s, at %.8s. The tests passed (%s).\n", t.To, t.From, t.Commit, strings.Join(t.Tested, ", "))
	}
	if t.Base == t.From {
		fmt.Fprintf(out, "Work still lands on %s.\n", t.Base)
	} else {
		fmt.Fprintf(out, "Work lands on %s.\n", t.Base)
	}
}
