package cli

import (
	"context"

	"github.com/spf13/cobra"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/review"
	"railyard/internal/rules/workflow"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

func (a *app) sayCmd() *cobra.Command {
	var o ops.Remark
	cmd := &cobra.Command{
		Use:   `say ID "text"`,
		Short: "Add to a bead's conversation",
		Long: `Add to a bead's conversation (- reads the text from stdin), or answer its agent's
question. Mention @researcher, @planner, @reviewer or @developer to address that role;
otherwise the current or next run takes it. ` + "`ry bead show`" + ` has the conversation.`,
		Example:           `  ry say be-a1b2c "@planner keep the old endpoint working"`,
		Args:              takes(2, 2),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, args []string) (err error) {
			o.ID = args[0]
			o.Text, err = textOrStdin(args[1])
			if err != nil {
				return err
			}
			m, err := ops.Say.Call(ctx, c, o)
			if err != nil {
				return err
			}
			return a.show(m, func() {
				a.done("Said on %s", bold.of(m.Bead))
				if o.Ask {
					a.line("End your run now; the bead waits for the answer.")
				}
				if a.link == "" {
					a.warnIfUnread(ctx, c, m)
				}
			})
		}),
	}
	cmd.Flags().BoolVar(&o.Ask, "ask", false, "for agents: it is a question, and the bead waits for the answer")
	return cmd
}

// warnIfUnread tells a person whose remark will not do what they expect. It is stored either way.
func (a *app) warnIfUnread(ctx context.Context, c ops.Client, m store.Message) {
	switch d, err := ops.Show.Call(ctx, c, ops.ShowArgs{ID: m.Bead}); {
	case err != nil:
	case d.Gate == bead.GateQuestion:
		a.warn("The "+workflow.RoleOf(d.Phase)+" still waits for an answer", "say it without mentioning another role")
	case !workflow.WillBeRead(m.Body, d.Bead):
		a.warn("No run that would read this is still to come, so the bead waits for approval with it unread", "`ry continue` and `ry bead update --phase` send it back")
	}
}

func (a *app) continueCmd() *cobra.Command {
	return &cobra.Command{
		Use:   `continue ID ["follow-up"]`,
		Short: "Resume a bead's agent session with a follow-up",
		Long: `Have an engine resume the session of the bead's agent with a follow-up (- reads it
from stdin) and all unsent line comments, under the usual budget and merge tests. With
comments, it needs no text. A done bead gets a linked follow-up bead, which resumes the
session on the current base.`,
		Example:           `  ry continue be-a1b2c "Also handle an empty password"`,
		Args:              takes(1, 2),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withService(func(ctx context.Context, d *ops.Service, args []string) error {
			text, err := textOrStdin(optional(args[1:]))
			if err != nil {
				return err
			}
			c, err := d.Continue(ctx, args[0], text)
			if err != nil {
				return err
			}
			running, _ := d.Yard.Fleet().Running(ctx)
			return a.show(c, func() {
				if c.FollowUp {
					a.done("Created the follow-up %s on branch %s", bold.of(c.ID), c.Branch)
				} else {
					a.done("Reopened %s with the follow-up", bold.of(c.ID))
				}
				if c.Comments > 0 {
					a.done("Sent %s", review.Count(c.Comments))
				}
				if c.Session == "" {
					a.warn("There is no session to resume, so the agent starts afresh with the notes", "")
				}
				if !running {
					a.warn("The yard is not running", "`ry start` or `ry work` runs it")
				}
			})
		}),
	}
}
