package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"railyard/internal/sys/safetext"
)

// GitHub takes 256 characters of a title and 65,536 of a body.
const (
	maxTitle = 250
	maxBody  = 60_000
)

// State is where a pull request stands.
type State string

// The states.
const (
	Open   State = "open"
	Closed State = "closed"
	Merged State = "merged"
)

// Pull is a pull request as it is now.
type Pull struct {
	Number      int
	URL         string
	State       State
	Head        string // its latest commit, which lags behind a push
	Base        string // the branch that it asks to be merged into
	MergeCommit string // once merged: the merge, the squashed commit, or the last rebased one
	Conflicts   bool
}

func pullOf(pr *gh.PullRequest) Pull {
	p := Pull{
		Number: pr.GetNumber(), URL: pr.GetHTMLURL(), State: State(pr.GetState()),
		Head: pr.GetHead().GetSHA(), Base: pr.GetBase().GetRef(), Conflicts: pr.GetMergeableState() == "dirty",
	}
	// Until then merge_commit_sha names a trial merge. Lists leave out `merged`.
	if pr.MergedAt != nil || pr.GetMerged() {
		p.State, p.MergeCommit = Merged, pr.GetMergeCommitSHA()
	}
	return p
}

// Proposal is tested work on a pushed branch.
type Proposal struct {
	Bead, Branch, Base, Commit string
	Title, Summary             string
	Issue                      string // the address of the issue that it is for, if any
	Earlier                    int    // the number of its earlier pull request, if any
	Reopen                     bool   // that one is known to have been closed
}

// Propose returns the pull request of a branch, and opens one only if there is none.
func (c *Client) Propose(ctx context.Context, p Proposal) (Pull, error) {
	pr, err := c.existing(ctx, p)
	if err == nil && pr == nil {
		pr, err = c.open(ctx, p)
	}
	if err == nil && pr.GetNumber() == p.Earlier && pr.GetState() == string(Open) {
		err = c.commentOnce(ctx, p.Earlier, p.Bead+" "+p.Commit, fmt.Sprintf("%s passed the yard's tests.\n\n%s", p.Commit, inert(p.Summary)))
	}
	if err != nil {
		return Pull{}, c.explain(err, "open a pull request for %s", p.Branch)
	}
	return pullOf(pr), nil
}

// existing finds the pull request that an earlier try or an earlier round has opened.
func (c *Client) existing(ctx context.Context, p Proposal) (*gh.PullRequest, error) {
	options := &gh.PullRequestListOptions{State: "all", Head: c.Repo.Owner + ":" + p.Branch, Sort: "created", Direction: "desc", ListOptions: fullPages}
	pulls, err := all(c.api.PullRequests.ListIter(ctx, c.Repo.Owner, c.Repo.Name, options))
	if err != nil {
		return nil, err
	}
	var newest *gh.PullRequest
	for _, pr := range pulls {
		// GitHub ignores a `head` that it cannot make sense of, and lists everything.
		if pr.GetHead().GetRef() != p.Branch || !strings.EqualFold(pr.GetHead().GetRepo().GetFullName(), pr.GetBase().GetRepo().GetFullName()) {
			continue
		}
		if pr.GetState() == string(Open) {
			return pr, nil
		}
		if newest == nil {
			newest = pr
		}
	}
	if newest == nil || newest.GetNumber() != p.Earlier || !p.Reopen {
		return newest, nil
	}
	if newest.MergedAt != nil { // into another branch
		return nil, nil
	}
	pr, _, err := c.api.PullRequests.Edit(ctx, c.Repo.Owner, c.Repo.Name, p.Earlier, &gh.PullRequest{State: new(string(Open))})
	if statusOf(err) == http.StatusUnprocessableEntity { // its branch was deleted or rewritten
		return nil, nil
	}
	return pr, err
}

func (c *Client) open(ctx context.Context, p Proposal) (*gh.PullRequest, error) {
	body := "Bead: " + p.Bead
	if p.Issue != "" {
		body += "\nIssue: " + p.Issue
	}
	body = strings.TrimSpace(inert(p.Summary) + "\n\n" + body)
	title := []rune(safetext.Line(p.Title))
	pr, _, err := c.api.PullRequests.Create(ctx, c.Repo.Owner, c.Repo.Name, gh.CreatePullRequest{
		Title: new(string(title[:min(len(title), maxTitle)])), Head: p.Branch, Base: p.Base, Body: &body,
	})
	return pr, err
}

// inert keeps an agent's text from notifying anyone, or hiding what follows it.
func inert(text string) string {
	text = strings.NewReplacer("@", "@\u200b", "<!--", "<\u200b!--").Replace(strings.TrimSpace(safetext.Text(text)))
	return clip(text, maxBody)
}

func clip(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "") + "…"
}

// Pull reads a pull request.
func (c *Client) Pull(ctx context.Context, number int) (Pull, error) {
	pr, _, err := c.api.PullRequests.Get(ctx, c.Repo.Owner, c.Repo.Name, number)
	if err != nil {
		return Pull{}, c.explain(err, "read pull request #%d", number)
	}
	return pullOf(pr), nil
}

// Withdraw closes a pull request, and says why.
func (c *Client) Withdraw(ctx context.Context, number int, why string) error {
	err := c.commentOnce(ctx, number, "withdrawn", inert(why))
	if err == nil {
		_, _, err = c.api.PullRequests.Edit(ctx, c.Repo.Owner, c.Repo.Name, number, &gh.PullRequest{State: new(string(Closed))})
	}
	return c.explain(err, "close pull request #%d", number)
}
