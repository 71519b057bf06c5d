package cli

import (
	"context"

	"github.com/spf13/cobra"

	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

func (a *app) inboxCmd() *cobra.Command {
	var o ops.InboxArgs
	cmd := &cobra.Command{
		Use:     "inbox",
		Short:   "Read unread messages, by priority and then age",
		Long:    "Read unread messages, by priority and then age. They stay until `ry message ack`, or until the bead that they ask you to unblock or review has been dealt with.",
		Example: "  ry inbox\n  ry inbox --agent yardmaster --all",
		Args:    takes(0, 0),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, _ []string) error {
			messages, err := ops.Inbox.Call(ctx, c, o)
			if err != nil {
				return err
			}
			return showList(a.printer, messages, "No messages.", a.drawMessages)
		}),
	}
	cmd.Flags().StringVar(&o.Reader, "agent", "", "whose inbox, as an `address` (default: human, or a run's own)")
	cmd.Flags().BoolVar(&o.All, "all", false, "include acknowledged messages")
	return cmd
}

func (a *app) threadCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "thread ID",
		Short:   "Show a conversation, and who has read it",
		Example: "  ry message thread msg-5d2e8",
		Args:    takes(1, 1),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, args []string) error {
			messages, err := ops.Thread.Call(ctx, c, args[0])
			if err != nil {
				return err
			}
			return a.show(messages, func() { a.drawMessages(messages) })
		}),
	}
}

func (a *app) drawMessages(messages []store.Message) {
	for i, m := range messages {
		if i > 0 {
			a.line("")
		}
		a.line("%s  %s", m.ID, bold.of(m.Subject))
		a.line("%s", dim.of(joined(markupf("%s → %s", m.From, m.To), markupf("P%d", m.Priority), inert(m.Bead), inert(timeOfDay(m.CreatedAt)), receipt(m))))
		a.block("  ", m.Body)
	}
}

func receipt(m store.Message) markup {
	switch {
	case len(m.ReadBy) > 0:
		return markupf("delivered to %s", listed(m.ReadBy))
	case m.Acknowledged:
		return "acknowledged"
	}
	return "unread"
}
