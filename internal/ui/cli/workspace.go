package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"railyard/internal/rules/bead"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard/ops"
)

func (a *app) workspaceCmd() *cobra.Command {
	return noun("workspace", "See, keep and remove the beads' checkouts", "  ry workspace list",
		a.workspaceListCmd(), a.workspacePathCmd(), a.workspacePolicyCmd(), a.workspaceCleanCmd())
}

func (a *app) workspaceListCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the workspaces on this machine",
		Example: "  ry workspace list",
		Args:    takes(0, 0),
		RunE: a.withService(func(ctx context.Context, d *ops.Service, _ []string) error {
			all, err := d.Workspaces(ctx)
			if err != nil {
				return err
			}
			return showList(a.printer, all, "No workspaces.", a.drawWorkspaces)
		}),
	}
}

func (a *app) drawWorkspaces(all []ops.Workspace) {
	t := newTable("BEAD", "STATUS", "SIZE", "LAST USE", "POLICY", "DUE", "TITLE")
	for _, w := range all {
		due := ""
		if w.Due != nil {
			due = timeOfDay(*w.Due)
		}
		t.row(w.Bead, statusStyle(w.Status).of(w.Status), size(w.Bytes), timeOfDay(w.LastUsed), w.Policy, orDash(due), w.Title)
	}
	a.fitted(t)
}

func size(bytes int64) markup {
	switch {
	case bytes >= 1e9:
		return markupf("%.1f GB", float64(bytes)/1e9)
	case bytes >= 1e6:
		return markupf("%.1f MB", float64(bytes)/1e6)
	}
	return markupf("%d kB", (bytes+999)/1000)
}

func (a *app) workspacePathCmd() *cobra.Command {
	return &cobra.Command{
		Use:               "path ID",
		Short:             "Print the folder of a bead's workspace",
		Example:           `  cd "$(ry workspace path be-a1b2c)"`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withService(func(ctx context.Context, d *ops.Service, args []string) error {
			w, err := d.Workspace(ctx, args[0])
			if err != nil {
				return err
			}
			d.Viewed(w.Bead)
			return a.show(w, func() { fmt.Fprintln(a.out, w.Path) })
		}),
	}
}

func (a *app) workspacePolicyCmd() *cobra.Command {
	return &cobra.Command{
		Use:               "policy ID auto|manual|pinned",
		Short:             "Say when a workspace may be removed",
		Long:              "Say when a bead's workspace may be removed: when it is due (auto), only when you name it (manual), or never (pinned).",
		Example:           "  ry workspace policy be-a1b2c pinned",
		Args:              takes(2, 2),
		ValidArgsFunction: a.beadThen(bead.Words(bead.KeepPolicies)),
		RunE: a.withService(func(ctx context.Context, d *ops.Service, args []string) error {
			policy, err := bead.ParseKeepPolicy(args[1])
			if err != nil {
				return err
			}
			w, err := d.SetPolicy(ctx, args[0], policy)
			if err != nil {
				return err
			}
			return a.show(w, func() { a.done("The workspace of %s is %s", bold.of(w.Bead), w.Policy) })
		}),
	}
}

func (a *app) workspaceCleanCmd() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "clean [ID…]",
		Short: "Remove the workspaces that are due, or those named",
		Long: `Remove the workspaces that are due, or those named, whether due or not. One that is
running, pinned, or has uncommitted or unpushed work always stays.`,
		Example:           "  ry workspace clean --dry-run\n  ry workspace clean be-a1b2c",
		Args:              takes(0, many),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withService(func(ctx context.Context, d *ops.Service, ids []string) error {
			cleanings, err := d.CleanWorkspaces(ctx, ids, dryRun)
			if err != nil {
				return err
			}
			return showList(a.printer, cleanings, "No workspaces.", a.drawCleanings)
		}),
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only say what would be removed")
	return cmd
}

func (a *app) drawCleanings(cleanings []ops.Cleaning) {
	for _, c := range cleanings {
		switch {
		case c.Removed:
			a.done("Removed %s (%s)", bold.of(c.Bead), size(c.Bytes))
		case c.Skipped == "":
			a.line("Would remove %s (%s)", bold.of(c.Bead), size(c.Bytes))
			if len(c.Ignored) > 0 {
				a.line("  with the ignored %s", safetext.Short(strings.Join(c.Ignored, ", "), 400))
			}
		default:
			a.line("Kept %s: %s", bold.of(c.Bead), c.Skipped)
		}
	}
}
