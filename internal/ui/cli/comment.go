package cli

import (
	"context"

	"github.com/spf13/cobra"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/review"
	"railyard/internal/yard/ops"
)

func (a *app) commentCmd() *cobra.Command {
	var o ops.NewComment
	var old bool
	cmd := &cobra.Command{
		Use:   `comment ID PATH:LINE[-LINE] "text"`,
		Short: "Comment on lines of a bead's change",
		Long: `Comment on lines of a bead's change (- reads the text from stdin). PATH starts at the
root of the repository. ` + "`ry reject` and `ry continue`" + ` send all unsent comments to one
resumed run. A bead with unsent comments waits for approval instead of landing.`,
		Example:           `  ry comment be-a1b2c api/login.go:12-15 "This leaks the hash"`,
		ValidArgsFunction: a.beadIDs(),
		Args: func(cmd *cobra.Command, args []string) (err error) {
			if err := takes(3, 3)(cmd, args); err != nil {
				return err
			}
			o.ID = args[0]
			o.Place, err = review.ParsePlace(args[1])
			return err
		},
		RunE: a.withService(func(ctx context.Context, d *ops.Service, args []string) (err error) {
			o.Text, err = textOrStdin(args[2])
			if err != nil {
				return err
			}
			if old {
				o.Side = review.Old
			}
			c, err := d.AddComment(ctx, o)
			if err != nil {
				return err
			}
			return a.show(c, func() { a.drawNewComment(ctx, d, c) })
		}),
	}
	cmd.Flags().BoolVar(&old, "old", false, "count lines in the file as it was before the change, where removed lines are")
	cmd.Flags().StringVar(&o.Shown, "commit", "", "the `commit` that you read")
	cmd.AddCommand(a.commentListCmd(), a.commentEditCmd(), a.commentRemoveCmd())
	return cmd
}

func (a *app) drawNewComment(ctx context.Context, d *ops.Service, c review.Comment) {
	a.done("Added %s on %s", bold.of(c.ID), c.String())
	a.quote("  ", c.Code)
	sender := "continue"
	if b, err := ops.Show.Call(ctx, ops.Client{Service: d}, ops.ShowArgs{ID: c.Bead}); err == nil && b.Status == bead.Review {
		sender = "reject"
	}
	a.line("It is not sent yet; `ry %s %s` sends all comments to the agent.", sender, c.Bead)
}

func (a *app) commentListCmd() *cobra.Command {
	return &cobra.Command{
		Use:               "list ID",
		Short:             "List a bead's line comments, and where their lines are now",
		Example:           "  ry comment list be-a1b2c",
		Args:              takes(1, 1),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withService(func(ctx context.Context, d *ops.Service, args []string) error {
			comments, err := d.Comments(ctx, args[0])
			if err != nil {
				return err
			}
			return showList(a.printer, comments, "No comments.", func(comments []ops.PlacedComment) {
				for _, c := range comments {
					a.drawComment(c.Comment, movement(c))
				}
			})
		}),
	}
}

// movement says what has become of a comment's lines, if anything has.
func movement(c ops.PlacedComment) markup {
	switch {
	case c.Now == nil:
		return "the file was renamed or deleted"
	case c.Outdated:
		return markupf("changed since, at %s", c.Now.String())
	case *c.Now != c.Place:
		return markupf("now at %s", c.Now.String())
	}
	return ""
}

func (a *app) drawComment(c review.Comment, movement markup) {
	state := yellow.of("not sent")
	if c.SentTo != "" {
		state = markupf("sent to %s", c.SentTo)
	}
	where := bold.of(c.String())
	if c.Side == review.Old {
		where += " (old side)"
	}
	a.line("  %s", joined(where, inert(c.ID), state, movement))
	a.quote("    ", c.Code)
	a.block("    ", c.Text)
}

func (a *app) commentEditCmd() *cobra.Command {
	return &cobra.Command{
		Use:     `edit COMMENT "text"`,
		Short:   "Replace the text of an unsent comment",
		Example: `  ry comment edit com-1f2e "Compare in constant time"`,
		Args:    takes(2, 2),
		RunE: a.withService(func(ctx context.Context, d *ops.Service, args []string) error {
			text, err := textOrStdin(args[1])
			if err != nil {
				return err
			}
			c, err := d.EditComment(ctx, args[0], text)
			if err != nil {
				return err
			}
			return a.show(c, func() { a.done("Edited %s on %s", bold.of(c.ID), c.String()) })
		}),
	}
}

func (a *app) commentRemoveCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "remove COMMENT",
		Short:   "Delete an unsent comment",
		Example: "  ry comment remove com-1f2e",
		Args:    takes(1, 1),
		RunE: a.withService(func(ctx context.Context, d *ops.Service, args []string) error {
			c, err := d.RemoveComment(ctx, args[0])
			if err != nil {
				return err
			}
			return a.show(c, func() { a.done("Removed %s from %s", bold.of(c.ID), c.String()) })
		}),
	}
}

// drawReview shows a bead's line comments, and the messages that no agent has read.
func (a *app) drawReview(r ops.ReviewState) {
	if len(r.Comments) > 0 {
		a.heading("Line comments")
	}
	for _, c := range r.Comments {
		a.drawComment(c, "")
	}
	if len(r.Unread) > 0 {
		a.heading("Not read by any agent")
	}
	for _, m := range r.Unread {
		a.line("  %s", dim.of(joined(inert(timeOfDay(m.CreatedAt)), inert(m.ID), inert(m.Subject))))
		a.block("    ", m.Body)
	}
}
