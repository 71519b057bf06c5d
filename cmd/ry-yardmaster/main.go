// Command ry-yardmaster merges, tests and lands finished beads, and supervises the yard.
package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"railyard/internal/role/mergequeue"
	"railyard/internal/role/yardmaster"
	"railyard/internal/store"
	"railyard/internal/sys/proc"
	"railyard/internal/sys/safetext"
	"railyard/internal/ui/exit"
	"railyard/internal/yard"
)

func main() {
	proc.Guard()
	role := &exit.Role{}
	var standby bool
	root := &cobra.Command{
		Use:   "ry-yardmaster",
		Short: "Merge, test and land finished beads, and supervise the yard",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			run := yardmaster.Run
			if standby {
				run = yardmaster.Standby
			}
			return role.With(cmd.Context(), func(ctx context.Context, y *yard.Yard) error {
				return run(ctx, y, role.Terminal(), func(self store.Process) { role.Emit(self) })
			})
		},
	}
	role.Flags(root)
	root.Flags().BoolVar(&standby, "standby", false, "wait for the lease, and again after losing it")
	root.AddCommand(switchCommand(role), tryCommand(role), revertCommand(role), importCommand(role), baseCommand(role))
	os.Exit(exit.Run(root))
}

func switchCommand(role *exit.Role) *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "switch ID",
		Short: "Merge, test and land one bead",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return role.With(cmd.Context(), func(ctx context.Context, y *yard.Yard) error {
				if dryRun {
					return rehearse(ctx, role, y, args[0])
				}
				b, err := yardmaster.Switch(ctx, y, args[0], role.Terminal())
				if err == nil {
					role.Emit(b)
					fmt.Fprintln(role.Terminal(), b.ID, "is done", b.MergeCommit)
				}
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "merge and test, but land nothing")
	return cmd
}

func rehearse(ctx context.Context, role *exit.Role, y *yard.Yard, id string) error {
	r, err := mergequeue.Rehearse(ctx, y, id)
	if r.ID != "" {
		role.Emit(r)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(role.Terminal(), "%s merges with %s and passes its tests (%s). Nothing was landed.\n", r.ID, r.Base, strings.Join(r.Tested, ", "))
	if r.Review != "" {
		fmt.Fprintln(role.Terminal(), "It would wait for `ry approve`:", safetext.Line(r.Review))
	}
	return nil
}

func revertCommand(role *exit.Role) *cobra.Command {
	return &cobra.Command{
		Use:   "revert ID",
		Short: "Send the inverse of a landed bead through the merge queue",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return role.With(cmd.Context(), func(ctx context.Context, y *yard.Yard) error {
				r, err := mergequeue.Revert(ctx, y, args[0])
				if err != nil {
					return err
				}
				role.Emit(r)
				out := role.Terminal()
				fmt.Fprintf(out, "%s reverts %s on %s and is in the merge queue. When it lands, these become drafts again: %s\n", r.ID, r.Reverts, r.Base, strings.Join(r.Undoes, ", "))
				if len(r.Dependents) > 0 {
					fmt.Fprintln(out, "These landed beads depended on it:", strings.Join(r.Dependents, ", "))
				}
				if len(r.UnderWay) > 0 {
					fmt.Fprintln(out, "These were begun on it, and still land unless you block them:", strings.Join(r.UnderWay, ", "))
				}
				if running, err := y.Fleet().Running(ctx); err == nil && !running {
					fmt.Fprintf(out, "The yard is not running; `ry switch %s` lands it now.\n", r.ID)
				}
				return nil
			})
		},
	}
}
