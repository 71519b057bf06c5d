package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"railyard/internal/sys/safetext"
)

const maxRemark = 8 << 10 // bytes of one comment, or of one check's output

// Changes are what reviewers have asked for.
type Changes struct {
	By       []string
	Reviews  []int64 // the ids of the reviews that Comments holds
	Comments string
}

// RequestedChanges gathers the reviews that are not among answered, if one of
// them still asks for changes. Only people who may push to the repository are heard.
func (c *Client) RequestedChanges(ctx context.Context, number int, answered []int64) (changes Changes, err error) {
	defer func() { err = c.explain(err, "read the reviews of pull request #%d", number) }()
	reviews, err := all(c.api.PullRequests.ListReviewsIter(ctx, c.Repo.Owner, c.Repo.Name, number, &fullPages))
	if err != nil {
		return changes, err
	}
	var heard []*gh.PullRequestReview
	writers := c.writers()
	for _, review := range standing(reviews) {
		if slices.Contains(answered, review.GetID()) {
			continue
		}
		if may, err := writers.include(ctx, review.GetUser()); err != nil {
			return changes, err
		} else if may {
			heard, changes.Reviews = append(heard, review), append(changes.Reviews, review.GetID())
			if login := review.GetUser().GetLogin(); review.GetState() == "CHANGES_REQUESTED" && !slices.Contains(changes.By, login) {
				changes.By = append(changes.By, login)
			}
		}
	}
	if changes.By == nil {
		return Changes{}, nil
	}
	comments, err := all(c.api.PullRequests.ListCommentsIter(ctx, c.Repo.Owner, c.Repo.Name, number, &gh.PullRequestListCommentsOptions{ListOptions: fullPages}))
	changes.Comments = describe(heard, comments)
	return changes, err
}

// standing leaves out unsent and dismissed reviews, and all that their authors wrote before approving.
func standing(reviews []*gh.PullRequestReview) (left []*gh.PullRequestReview) {
	for _, review := range reviews {
		switch review.GetState() {
		case "APPROVED":
			left = slices.DeleteFunc(left, func(r *gh.PullRequestReview) bool { return r.GetUser().GetLogin() == review.GetUser().GetLogin() })
		case "CHANGES_REQUESTED", "COMMENTED":
			left = append(left, review)
		}
	}
	return left
}

func describe(reviews []*gh.PullRequestReview, comments []*gh.PullRequestComment) string {
	var parts []string
	for _, review := range reviews {
		login := review.GetUser().GetLogin()
		if review.GetBody() != "" {
			parts = append(parts, login+": "+remark(review.GetBody()))
		}
		for _, comment := range comments {
			if comment.GetPullRequestReviewID() != review.GetID() || comment.GetUser().GetLogin() != login {
				continue
			}
			place := comment.GetPath()
			if line := cmp.Or(comment.GetLine(), comment.GetOriginalLine()); line > 0 {
				place += fmt.Sprint(":", line)
			}
			parts = append(parts, fmt.Sprintf("%s, on %s: %s", login, safetext.Line(place), remark(comment.GetBody())))
		}
	}
	return strings.Join(parts, "\n\n")
}

func remark(text string) string { return clip(strings.TrimSpace(safetext.Text(text)), maxRemark) }
