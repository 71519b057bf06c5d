package cli

import (
	"slices"
	"time"

	"github.com/spf13/cobra"

	"railyard/internal/sys/programs"
)

// handOver replaces this process with another of Railyard's programs, and passes the global flags on.
func (a *app) handOver(program string, arguments func(args []string) []string) action {
	return a.outsideRun(func(_ *cobra.Command, args []string) error {
		return programs.Exec(program, slices.Concat(flagIf(a.config != "", "--config="+a.config), flagIf(a.json, "--json"), arguments(args)))
	})
}

func flagIf(set bool, flag ...string) []string {
	if !set {
		return nil
	}
	return flag
}

func (a *app) engineStartCmd() *cobra.Command {
	var track string
	var drain time.Duration
	cmd := &cobra.Command{
		Use:     "start --track TRACK",
		Short:   "Run one engine in the foreground",
		Long:    "Run one engine in the foreground, with or without `ry start`. Scaling leaves it alone.",
		Example: "  ry engine start --track backend",
		Args:    takes(0, 0),
		RunE: a.handOver("ry-engine", func([]string) []string {
			return append(flagIf(track != "", "--track", track), flagIf(drain > 0, "--drain", drain.String())...)
		}),
	}
	cmd.Flags().StringVar(&track, "track", "", "the `track` whose beads it claims")
	cmd.Flags().Var(parsed(&drain, parseDuration), "drain", "on SIGTERM, let the run under way go on for this `duration` before its work is saved")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"track": a.tracks()})
	return cmd
}

func (a *app) yardmasterCmd() *cobra.Command {
	var standby bool
	cmd := &cobra.Command{
		Use:     "yardmaster",
		Short:   "Run the yardmaster in the foreground",
		Long:    "Run the process that supervises engines, and merges, tests and lands their work. A yard has one; a second exits naming the first, unless it stands by.",
		Example: "  ry yardmaster\n  ry yardmaster --standby",
		Args:    takes(0, 0),
		RunE:    a.handOver("ry-yardmaster", func([]string) []string { return flagIf(standby, "--standby") }),
	}
	cmd.Flags().BoolVar(&standby, "standby", false, "lead whenever no other yardmaster does, and wait otherwise")
	return cmd
}

func (a *app) switchCmd() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:               "switch ID",
		Short:             "Merge, test and land one bead now",
		Long:              "Merge a finished bead onto the base branch, test the result and land it, with or without a running yardmaster.",
		Example:           "  ry switch be-a1b2c --dry-run",
		Args:              takes(1, 1),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.handOver("ry-yardmaster", func(args []string) []string {
			return append([]string{"switch", args[0]}, flagIf(dryRun, "--dry-run")...)
		}),
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "merge and test, but land nothing")
	return cmd
}

func (a *app) revertCmd() *cobra.Command {
	return &cobra.Command{
		Use:   "revert ID",
		Short: "Undo a landed bead or epic",
		Long: `Send the inverse of a landed bead, or of an epic, through the merge queue. The bead
reopens as a draft on a fresh branch, and the landed beads that built on it are named.`,
		Example:           "  ry revert be-a1b2c",
		Args:              takes(1, 1),
		ValidArgsFunction: a.beadIDs(),
		RunE:              a.handOver("ry-yardmaster", func(args []string) []string { return []string{"revert", args[0]} }),
	}
}

func (a *app) dispatchCmd() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   `dispatch ["request"]`,
		Short: "Turn a request into a plan of beads",
		Long: `Have the planner turn a request into drafts, draw them as a tree, and ask before
publishing. With no terminal and no --yes, the drafts stay. With no request, talk
to the planner.`,
		Example: "  ry dispatch\n  ry dispatch \"add login with a JWT backend and a React page\" --yes",
		Args:    takes(0, 1),
		RunE: a.handOver("ry-dispatch", func(args []string) []string {
			return slices.Concat(flagIf(yes, "--yes"), flagIf(len(args) > 0, "--"), args)
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "publish the plan without asking")
	return cmd
}
