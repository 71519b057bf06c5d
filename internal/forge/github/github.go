// Package github is the yard's side of GitHub's REST API: issues in, pull
// requests out. Only ry-yardmaster links it.
//
// Every write first looks for its own result, so a call whose reply was lost can be repeated.
package github

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	gh "github.com/google/go-github/v93/github"

	"railyard/internal/sys/programs"
)

const requestTimeout = time.Minute

var fullPages = gh.ListOptions{PerPage: 100}

// Client talks to GitHub about one repository. It is safe for concurrent use.
type Client struct {
	Address
	api *gh.Client
	// checksClosed is set once the Checks API has refused the token, as it does every fine-grained one.
	checksClosed atomic.Bool
}

// New does no I/O. token is called for the first request, and again after GitHub has refused the token that it returned.
func New(at Address, token func(context.Context) (string, error)) (*Client, error) {
	api, err := gh.NewClient(
		gh.WithURLs(&at.API, nil), gh.WithUserAgent("railyard/"+programs.Version()), gh.WithDisableRateLimitCheck(),
		gh.WithTimeout(requestTimeout), gh.WithTransport(newTransport(at.API, token)),
	)
	return &Client{Address: at, api: api}, err
}

// explain adds what was being done to an error, and the remedy where there is one.
func (c *Client) explain(err error, doing string, args ...any) error {
	if err == nil {
		return nil
	}
	doing = fmt.Sprintf(doing, args...)
	refusal, answered := errors.AsType[*gh.ErrorResponse](err)
	if !answered {
		if failure, ok := errors.AsType[*url.Error](err); ok {
			err = failure.Err
		}
		return fmt.Errorf("%s on %s: %w", doing, c.Host(), err)
	}
	said := []string{refusal.Response.Status}
	if refusal.Message != "" && !strings.HasSuffix(said[0], refusal.Message) {
		said = append(said, refusal.Message)
	}
	for _, detail := range refusal.Errors {
		said = append(said, strings.TrimSpace(detail.Message+" "+detail.Field+" "+detail.Code))
	}
	remedy := map[int]string{
		http.StatusUnauthorized: "; " + tokenRemedy,
		http.StatusForbidden:    "; give the token write access to the repository's issues and pull requests, and read access to its contents, Actions and commit statuses",
		http.StatusNotFound:     fmt.Sprintf("; check that it exists, that %s is the repository (`github.repo`), and that the token may see it", c.Repo),
	}[refusal.Response.StatusCode]
	return &Refusal{refusal.Response.StatusCode, fmt.Sprintf("%s on %s: %s%s", doing, c.Host(), strings.Join(said, ": "), remedy)}
}

// Refusal is an answer of GitHub's other than success or a rate limit.
type Refusal struct {
	Status  int
	message string
}

func (r *Refusal) Error() string { return r.message }

func statusOf(err error) int {
	if refusal, ok := errors.AsType[*gh.ErrorResponse](err); ok {
		return refusal.Response.StatusCode
	}
	return 0
}

// all follows a list through its pages.
func all[T any](pages iter.Seq2[T, error]) (list []T, err error) {
	for item, err := range pages {
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	return list, nil
}

// writers answers who may push to the repository, and asks about each person once.
type writers struct {
	*Client
	known map[string]bool
}

func (c *Client) writers() writers { return writers{c, map[string]bool{}} }

func (w writers) include(ctx context.Context, user *gh.User) (bool, error) {
	login := user.GetLogin()
	if may, asked := w.known[login]; asked || login == "" {
		return may, nil
	}
	// The role "maintain" is reported as write. Someone who is no user, such as an app, is not found.
	level, _, err := w.api.Repositories.GetPermissionLevel(ctx, w.Repo.Owner, w.Repo.Name, url.PathEscape(login))
	if err != nil && statusOf(err) != http.StatusNotFound {
		return false, err
	}
	w.known[login] = level.GetPermission() == "write" || level.GetPermission() == "admin"
	return w.known[login], nil
}

// commentOnce comments on an issue or a pull request, unless an earlier try has.
func (c *Client) commentOnce(ctx context.Context, number int, about, text string) error {
	marker := "<!-- railyard " + about + " -->"
	comments, err := all(c.api.Issues.ListCommentsIter(ctx, c.Repo.Owner, c.Repo.Name, number, &gh.IssueListCommentsOptions{ListOptions: fullPages}))
	if err != nil {
		return err
	}
	for _, comment := range comments {
		if strings.Contains(comment.GetBody(), marker) {
			return nil
		}
	}
	_, _, err = c.api.Issues.CreateComment(ctx, c.Repo.Owner, c.Repo.Name, number, gh.IssueCommentRequest{Body: marker + "\n" + text})
	return err
}
