// Package review holds the rules about line comments: where one is, where its lines have gone since, and how an agent
// is told of it. It does no I/O.
package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"railyard/internal/rules/bead"
)

// Comment is what a person has to say about some lines of a bead's change.
type Comment struct {
	ID    string `json:"id"`
	Bead  string `json:"bead"`
	Place `gorm:"embedded"`
	// Commit holds the change that was read. Its lines are counted in Origin, which differs from it on the old side.
	Commit string `json:"commit"`
	Origin string `json:"-"`
	Code   string `json:"code"`
	Text   string `json:"text"`
	// SentTo is the bead whose agent was given it: its own, or the follow-up of a landed one. It is empty until then.
	SentTo    string    `json:"sent_to"`
	CreatedAt time.Time `json:"created_at"`
	Seq       int64     `json:"-"`
}

// MaxText is the most bytes that one comment may have.
const MaxText = 64 << 10

// CheckText refuses a comment that says nothing, or cannot be stored whole.
func CheckText(text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return bead.Invalid("the comment is empty; say what should change on those lines")
	case len(text) > MaxText:
		return bead.Invalidf("the comment has %d bytes and the limit is %d; put it in a file in the repository and name that", len(text), MaxText)
	}
	return bead.CheckText("comment", text)
}

// Count words a number of comments.
func Count(n int) string {
	if n == 1 {
		return "1 line comment"
	}
	return fmt.Sprintf("%d line comments", n)
}

// Brief words comments for an agent in Markdown, in the order of their files and lines.
func Brief(comments []Comment) string {
	comments = slices.Clone(comments)
	slices.SortStableFunc(comments, func(a, b Comment) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.Line-b.Line) })
	var out strings.Builder
	fmt.Fprintf(&out, "A person reviewed the change and left %s. Address each one. "+
		"Line numbers are those of the commit named, so go by the code if it has moved.\n", Count(len(comments)))
	for i, c := range comments {
		where := "in"
		if c.Side == Old {
			where = "as it was before"
		}
		fence := fenceFor(c.Code)
		fmt.Fprintf(&out, "\nComment %d, on %s, %s commit %.8s:\n\n%s\n%s\n%[5]s\n\n%[7]s\n", i+1, c.Place, where, c.Commit, fence, c.Code, strings.TrimSpace(c.Text))
	}
	return out.String()
}

// fenceFor returns a Markdown fence that nothing in the code can close.
func fenceFor(code string) string {
	fence := "```"
	for strings.Contains(code, fence) {
		fence += fence
	}
	return fence
}
