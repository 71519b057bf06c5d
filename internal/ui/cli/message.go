package cli

import (
	"context"

	"github.com/spf13/cobra"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

func (a *app) messageCmd() *cobra.Command {
	return noun("message", "Send, answer and acknowledge messages", `  ry message send --to be-a1b2c --subject guidance --body "Use the existing client"`,
		a.sendCmd(), a.replyCmd(), a.ackCmd(), a.threadCmd())
}

func (a *app) sendCmd() *cobra.Command {
	var m store.Message
	cmd := &cobra.Command{
		Use:   "send --to ADDRESS --subject SUBJECT",
		Short: "Send a message",
		Long: `Send a message to human, yardmaster, dispatch, broadcast, an engine, or a bead
(whoever works on it next). An engine obeys the subjects abort, pause, resume,
drain, switch-track (the body names the track) and guidance. "ry message thread"
shows whether one has been delivered.`,
		Example: `  ry message send --to be-a1b2c --subject guidance --body "Use the existing client"
  ry message send --to eng-3f9a1 --subject drain`,
		Args: takes(0, 0),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, _ []string) error { return a.send(ctx, c, m) }),
	}
	cmd.Flags().StringVar(&m.To, "to", "", "the recipient's `address`")
	cmd.Flags().StringVar(&m.Subject, "subject", "", "one line of `text`")
	cmd.Flags().StringVar(&m.Bead, "bead", "", "the `id` of the bead that it is about")
	messageFlags(cmd, &m)
	mandatory(cmd, "to", "subject")
	completeFlags(cmd, map[string]cobra.CompletionFunc{
		"to":      oneOf(store.Human, store.Yardmaster, store.Dispatch, store.Broadcast),
		"subject": oneOf(store.Guidance, store.Abort, store.Pause, store.Resume, store.Drain, store.SwitchTrack),
		"bead":    a.beadIDs(),
	})
	return cmd
}

func (a *app) replyCmd() *cobra.Command {
	var m store.Message
	cmd := &cobra.Command{
		Use:     "reply ID --body BODY",
		Short:   "Answer a message in its thread",
		Example: `  ry message reply msg-5d2e8 --body "Yes, drop the old column"`,
		Args:    takes(1, 1),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, args []string) error {
			m.Thread = args[0]
			return a.send(ctx, c, m)
		}),
	}
	messageFlags(cmd, &m)
	cmd.MarkFlagsOneRequired("body", "body-file")
	return cmd
}

func messageFlags(cmd *cobra.Command, m *store.Message) {
	cmd.Flags().StringVar(&m.From, "from", store.Human, "the sender's `address`; a run always sends as itself")
	cmd.Flags().Var(parsed(&m.Priority, bead.ParsePriority).or("2"), "priority", priorityUsage)
	longText(cmd, "body", "the message's `text`", func(parse func(string) (string, error)) *parsedFlag { return parsed(&m.Body, parse) })
}

func (a *app) send(ctx context.Context, c ops.Client, m store.Message) error {
	sent, err := ops.Send.Call(ctx, c, m)
	if err != nil {
		return err
	}
	return a.show(sent, func() { a.done("Sent %s to %s", bold.of(sent.ID), sent.To) })
}

func (a *app) ackCmd() *cobra.Command {
	var o ops.AckArgs
	cmd := &cobra.Command{
		Use:     "ack ID",
		Short:   "Mark a message as read",
		Example: "  ry message ack msg-5d2e8",
		Args:    takes(1, 1),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, args []string) error {
			o.ID = args[0]
			m, err := ops.Ack.Call(ctx, c, o)
			if err != nil {
				return err
			}
			return a.show(m, func() { a.done("Acknowledged %s", bold.of(m.ID)) })
		}),
	}
	cmd.Flags().StringVar(&o.Reader, "agent", "", "the reader's `address` (default: its recipient)")
	return cmd
}
