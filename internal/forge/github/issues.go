package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/source"
)

// Selection names issues: those with all of the labels, and those with the numbers.
type Selection struct {
	Labels  []string
	Numbers []int
}

// ParseIssue reads an issue's number, written bare, after a #, or as its address in this repository.
func (r Repo) ParseIssue(written string) (int, error) {
	text := strings.TrimPrefix(strings.TrimSpace(written), "#")
	if u, err := url.Parse(text); err == nil && u.Host != "" {
		text = strings.TrimPrefix(strings.ToLower(strings.TrimRight(u.Path, "/")), strings.ToLower("/"+r.String()+"/issues/"))
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 {
		return 0, bead.Invalidf("%q is not an issue of %s; give its number, such as 12, or use --label", written, r)
	}
	return number, nil
}

// Issues lists issues as items to import, oldest first. Closed ones are among them, to be skipped.
func (c *Client) Issues(ctx context.Context, s Selection) ([]source.Item, error) {
	issues, err := c.selected(ctx, s)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(issues, func(a, b *gh.Issue) int { return a.GetNumber() - b.GetNumber() })
	// A list that grows while it is read repeats an issue on the next page.
	issues = slices.CompactFunc(issues, func(a, b *gh.Issue) bool { return a.GetNumber() == b.GetNumber() })
	items, writers := make([]source.Item, len(issues)), c.writers()
	for i, issue := range issues {
		items[i] = itemOf(issue)
		if items[i].Skip {
			continue
		}
		trusted, err := writers.collaborates(ctx, issue)
		if err != nil {
			return nil, c.explain(err, "look up %s", issue.GetUser().GetLogin())
		}
		if !trusted {
			items[i].Status, items[i].Reason = bead.Draft, fmt.Sprintf("its author, %s, is not a collaborator", issue.GetUser().GetLogin())
		}
	}
	return items, nil
}

func (c *Client) selected(ctx context.Context, s Selection) (issues []*gh.Issue, err error) {
	if len(s.Labels) > 0 {
		options := &gh.IssueListByRepoOptions{State: "all", Labels: s.Labels, Sort: "created", Direction: "asc", ListOptions: fullPages}
		issues, err = all(c.api.Issues.ListByRepoIter(ctx, c.Repo.Owner, c.Repo.Name, options))
		if err != nil {
			return nil, c.explain(err, "list the issues of %s", c.Repo)
		}
		issues = slices.DeleteFunc(issues, (*gh.Issue).IsPullRequest)
	}
	for _, number := range s.Numbers {
		issue, _, err := c.api.Issues.Get(ctx, c.Repo.Owner, c.Repo.Name, number)
		if err != nil {
			return nil, c.explain(err, "read issue #%d", number)
		}
		if issue.IsPullRequest() {
			return nil, bead.Invalidf("#%d is a pull request, and only issues are imported", number)
		}
		issues = append(issues, issue)
	}
	return issues, nil
}

// collaborates does not treat membership of the organisation as access to this repository.
func (w writers) collaborates(ctx context.Context, issue *gh.Issue) (bool, error) {
	if association := issue.GetAuthorAssociation(); association == "OWNER" || association == "COLLABORATOR" {
		return true, nil
	}
	may, err := w.include(ctx, issue.GetUser())
	if statusOf(err) == http.StatusForbidden { // a token that may only read cannot ask
		return false, nil
	}
	return may, err
}

var labelTypes = map[string]bead.Type{"bug": bead.Bug, "enhancement": bead.Feature, "feature": bead.Feature, "spike": bead.Spike}

func itemOf(issue *gh.Issue) source.Item {
	item := source.Item{ID: idOf(issue), Link: issue.GetHTMLURL(), Spec: bead.Spec{
		Title: issue.GetTitle(), Description: strings.ReplaceAll(issue.GetBody(), "\r\n", "\n"), Where: fmt.Sprintf("issue #%d", issue.GetNumber()),
	}}
	for _, label := range issue.Labels {
		name := strings.ToLower(label.GetName())
		if kind, ok := labelTypes[name]; ok {
			item.Type = kind
		}
		if priority, err := bead.ParsePriority(name); err == nil && strings.HasPrefix(name, "p") {
			item.Priority = &priority
		}
		item.Labels = append(item.Labels, name)
	}
	item.Skip = issue.GetState() == "closed"
	if item.Skip {
		item.Status, item.Reason = bead.Done, "its issue was closed"
		if why := issue.GetStateReason(); why == "not_planned" || why == "duplicate" {
			item.Status = bead.Cancelled
		}
	}
	return item
}

// idOf names an issue in a way that outlasts a renaming of its repository.
func idOf(issue *gh.Issue) string { return strconv.FormatInt(issue.GetID(), 10) }

// The reasons why an issue cannot be closed or reopened.
var (
	ErrNotPushed = errors.New("the commit is not on GitHub yet")
	ErrIssueGone = errors.New("it has been deleted or moved")
)

// CloseIssue closes the issue that an item with this id and link came from, with a link to the commit that landed its bead.
func (c *Client) CloseIssue(ctx context.Context, id, link, beadID, commit string) error {
	// The commit goes first: once it is found, so is the repository, and a missing issue is really gone.
	_, _, err := c.api.Repositories.GetCommitSHA1(ctx, c.Repo.Owner, c.Repo.Name, commit, "")
	if status := statusOf(err); status == http.StatusUnprocessableEntity || status == http.StatusConflict {
		return ErrNotPushed
	}
	if err != nil {
		return c.explain(err, "find commit %.8s", commit)
	}
	return c.changeIssue(ctx, "close", id, link, func(issue *gh.Issue) error {
		number := issue.GetNumber()
		site, _, _ := strings.Cut(issue.GetHTMLURL(), "/issues/"+strconv.Itoa(number))
		err := c.commentOnce(ctx, number, beadID+" "+commit, fmt.Sprintf("Landed in %s/commit/%s (bead %s).", site, commit, beadID))
		if err == nil && issue.GetState() != "closed" {
			_, _, err = c.api.Issues.Update(ctx, c.Repo.Owner, c.Repo.Name, number, gh.UpdateIssueRequest{State: new("closed"), StateReason: new("completed")})
		}
		return err
	})
}

// ReopenIssue reopens the issue of a bead whose landing was reverted. The bead's fresh branch tells one revert from the next.
func (c *Client) ReopenIssue(ctx context.Context, id, link, beadID, branch string) error {
	return c.changeIssue(ctx, "reopen", id, link, func(issue *gh.Issue) error {
		if issue.GetState() != "closed" {
			return nil
		}
		err := c.commentOnce(ctx, issue.GetNumber(), branch, fmt.Sprintf("The landing of bead %s was reverted.", beadID))
		if err == nil {
			_, _, err = c.api.Issues.Update(ctx, c.Repo.Owner, c.Repo.Name, issue.GetNumber(), gh.UpdateIssueRequest{State: new("open"), StateReason: new("reopened")})
		}
		return err
	})
}

func (c *Client) changeIssue(ctx context.Context, verb, id, link string, change func(*gh.Issue) error) error {
	number, _ := strconv.Atoi(path.Base(link))
	issue, _, err := c.api.Issues.Get(ctx, c.Repo.Owner, c.Repo.Name, number)
	if status := statusOf(err); status == http.StatusGone || status == http.StatusNotFound || err == nil && idOf(issue) != id {
		return ErrIssueGone
	}
	if err == nil {
		err = change(issue)
	}
	return c.explain(err, "%s issue #%d", verb, number)
}
