package github

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"railyard/internal/sys/safetext"
)

// check is one result on a commit: a check run, a job of GitHub Actions, or a commit status.
type check struct {
	name   string
	id     int64 // a later run has a greater one
	failed bool
	output []string
	// job is set if id also names a job with a log, and annotated if the run has annotations.
	job, annotated bool
}

// checks holds the results on one commit.
type checks []check

func (all checks) named(name string) (check, bool) {
	if i := slices.IndexFunc(all, func(c check) bool { return c.name == name }); i >= 0 {
		return all[i], true
	}
	return check{}, false
}

// checksOf reads the newest result of each name. GitHub's own filter drops a superseded run only within one suite.
func (c *Client) checksOf(ctx context.Context, commit string) (checks, error) {
	found, err := c.checkRuns(ctx, commit)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(found, func(a, b check) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(b.id, a.id)) })
	found = slices.CompactFunc(found, func(a, b check) bool { return a.name == b.name })
	statuses, err := all(c.api.Repositories.ListCombinedStatusIter(ctx, c.Repo.Owner, c.Repo.Name, commit, &fullPages))
	for _, status := range statuses {
		found = append(found, check{
			name: safetext.Line(status.GetContext()), failed: status.GetState() == "failure" || status.GetState() == "error",
			output: []string{status.GetTargetURL(), status.GetDescription()},
		})
	}
	return found, err
}

func (c *Client) checkRuns(ctx context.Context, commit string) (found checks, err error) {
	if c.checksClosed.Load() {
		return c.jobs(ctx, commit)
	}
	runs, err := all(c.api.Checks.ListCheckRunsForRefIter(ctx, c.Repo.Owner, c.Repo.Name, commit, &gh.ListCheckRunsOptions{ListOptions: fullPages}))
	if closedToToken(err) {
		c.checksClosed.Store(true)
		return c.jobs(ctx, commit)
	}
	for _, run := range runs {
		out := run.GetOutput()
		found = append(found, check{
			name: safetext.Line(run.GetName()), id: run.GetID(), failed: isFailure(run.GetConclusion()),
			output: []string{run.GetHTMLURL(), out.GetTitle(), out.GetSummary(), out.GetText()},
			job:    run.GetApp().GetSlug() == "github-actions", annotated: out.GetAnnotationsCount() > 0,
		})
	}
	return found, err
}

// jobs reads the results of GitHub Actions through its own API, which fine-grained tokens may use.
func (c *Client) jobs(ctx context.Context, commit string) (found checks, err error) {
	runs, err := all(c.api.Actions.ListRepositoryWorkflowRunsIter(ctx, c.Repo.Owner, c.Repo.Name, &gh.ListWorkflowRunsOptions{HeadSHA: commit, ListOptions: fullPages}))
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		jobs, err := all(c.api.Actions.ListWorkflowJobsIter(ctx, c.Repo.Owner, c.Repo.Name, run.GetID(), &gh.ListWorkflowJobsOptions{ListOptions: fullPages}))
		if err != nil {
			return nil, err
		}
		for _, job := range jobs {
			found = append(found, check{name: safetext.Line(job.GetName()), id: job.GetID(), failed: isFailure(job.GetConclusion()), output: []string{job.GetHTMLURL()}, job: true})
		}
	}
	return found, nil
}

func isFailure(conclusion string) bool {
	return slices.Contains([]string{"failure", "timed_out", "startup_failure"}, conclusion)
}

// closedToToken recognises GitHub's answer to a token that lacks a permission, or cannot have it.
func closedToToken(err error) bool {
	refusal, ok := errors.AsType[*gh.ErrorResponse](err)
	return ok && refusal.Response.StatusCode == http.StatusForbidden && strings.Contains(refusal.Message, "not accessible by")
}
