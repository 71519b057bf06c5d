package cli

import (
	"context"

	"github.com/spf13/cobra"

	"railyard/internal/yard/ops"
)

func (a *app) approveCmd() *cobra.Command {
	var version, commit string
	var leaveOut, ignoreUnread bool
	cmd := &cobra.Command{
		Use:   "approve ID",
		Short: "Let a bead in review go on",
		Long: `Approve the research, plan or commit that is in review. A later one needs its own
approval, and no approval waives a test. With --version or --commit, it is refused
if the bead no longer waits with the one that you read.`,
		Example:           "  ry approve be-a1b2c\n  ry approve be-a1b2c --version 2",
		Args:              takes(1, 1),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withService(func(ctx context.Context, d *ops.Service, args []string) error {
			return a.showState(d.Approve(ctx, ops.Approval{ID: args[0], Shown: []string{version, commit}, LeaveOut: leaveOut, IgnoreUnread: ignoreUnread}))
		}),
	}
	shownFlags(cmd, &version, &commit)
	cmd.Flags().BoolVar(&leaveOut, "leave-out", false, "approve the commit without the changes made to its workspace or branch since")
	cmd.Flags().BoolVar(&ignoreUnread, "ignore-unread", false, "approve the commit although no agent has read some of your messages or comments")
	return cmd
}

func (a *app) rejectCmd() *cobra.Command {
	var reason, version, commit string
	cmd := &cobra.Command{
		Use:   "reject ID [--reason REASON]",
		Short: "Send a bead in review back to repeat its phase",
		Long: `Send a bead in review back to its agent's session, with the reason and all unsent line
comments. With comments or unread messages, it needs no reason. It spends no attempt. With
--version or --commit, it is refused if the bead no longer waits with the one that you read.`,
		Example:           `  ry reject be-a1b2c --reason "leave the CI config alone"`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withService(func(ctx context.Context, d *ops.Service, args []string) error {
			return a.showState(d.Reject(ctx, args[0], reason, version, commit))
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "`text` for the next run's prompt")
	shownFlags(cmd, &version, &commit)
	return cmd
}

// shownFlags adds the flags that bind a verdict to what was read.
func shownFlags(cmd *cobra.Command, version, commit *string) {
	cmd.Flags().StringVar(version, "version", "", "the `number` of the document's version that you read")
	cmd.Flags().StringVar(commit, "commit", "", "the `commit` that you read")
}
