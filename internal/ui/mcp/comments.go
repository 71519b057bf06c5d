package mcp

import (
	"context"

	"railyard/internal/rules/review"
	"railyard/internal/yard/ops"
)

func (s *server) offerCommenting() {
	add(s, tool{"add_comment", adds, people, "Comment on lines of a bead's change. reject and continue_bead send all unsent comments to its agent."}, addComment)
	add(s, tool{"list_comments", reads, people, "List a bead's line comments, and where their lines are now."}, listComments)
	add(s, tool{"edit_comment", changes, people, "Replace the text of an unsent line comment."}, editComment)
	add(s, tool{"remove_comment", changes, people, "Delete an unsent line comment."}, removeComment)
}

type commentArgs struct {
	named
	Path    string `json:"path" jsonschema:"the file, from the root of the repository"`
	Line    int    `json:"line"`
	EndLine int    `json:"end_line,omitempty" jsonschema:"the last line of a range"`
	Side    string `json:"side,omitempty" jsonschema:"new (the default), or old to count lines in the file as it was before the change"`
	Text    string `json:"text"`
	Shown   string `json:"shown,omitempty" jsonschema:"the commit that was read; the comment is refused if that is outdated"`
}

func addComment(ctx context.Context, c ops.Client, in commentArgs) (review.Comment, error) {
	place := review.Place{Path: in.Path, Side: review.Side(in.Side), Line: in.Line, EndLine: in.EndLine}
	return c.Service.AddComment(ctx, ops.NewComment{ID: in.ID, Place: place, Text: in.Text, Shown: in.Shown})
}

func listComments(ctx context.Context, c ops.Client, in named) ([]ops.PlacedComment, error) {
	return c.Service.Comments(ctx, in.ID)
}

type namedComment struct {
	Comment string `json:"comment" jsonschema:"a comment's id, such as com-1f2e3d4c5b"`
}

type editCommentArgs struct {
	namedComment
	Text string `json:"text"`
}

func editComment(ctx context.Context, c ops.Client, in editCommentArgs) (review.Comment, error) {
	return c.Service.EditComment(ctx, in.Comment, in.Text)
}

func removeComment(ctx context.Context, c ops.Client, in namedComment) (review.Comment, error) {
	return c.Service.RemoveComment(ctx, in.Comment)
}
