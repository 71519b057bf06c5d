package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	gh "github.com/google/go-github/v93/github"
)

// mostExplained is how many failures get their logs read. A prompt has no room for more.
const mostExplained = 5

// Failure is a check that has failed.
type Failure struct {
	Name, Output string
	// Optional is set if the pull request could be merged in spite of it.
	Optional bool
}

// FailedChecks lists the failures on a commit that are its own doing, if one of them keeps it from joining base. Those
// come first. The optional ones are listed too, since a required job often only sums up others. Where base requires no
// check at all, every check counts. Checks with an ignored name never do.
func (c *Client) FailedChecks(ctx context.Context, commit, base string, ignored []string) (failures []Failure, err error) {
	defer func() { err = c.explain(err, "read the checks of %.8s", commit) }()
	failed, err := c.checksOf(ctx, commit)
	failed = slices.DeleteFunc(failed, func(k check) bool {
		return !k.failed || needsSignature(k.name) || slices.ContainsFunc(ignored, func(name string) bool { return strings.EqualFold(name, k.name) })
	})
	if err != nil || len(failed) == 0 {
		return nil, err
	}
	tip, required, err := c.branch(ctx, base)
	if err != nil {
		return nil, err
	}
	failed, err = c.withoutInherited(ctx, failed, base, tip)
	isOptional := func(k check) bool { return len(required) > 0 && !slices.Contains(required, k.name) }
	blocking := slices.DeleteFunc(slices.Clone(failed), isOptional)
	if err != nil || len(blocking) == 0 {
		return nil, err
	}
	optional := slices.DeleteFunc(failed, func(k check) bool { return !isOptional(k) })
	for i, k := range slices.Concat(blocking, optional) {
		if i < mostExplained {
			k.output, err = c.explained(ctx, k)
			if err != nil {
				return nil, err
			}
		}
		output := slices.DeleteFunc(k.output, func(text string) bool { return text == "" })
		failures = append(failures, Failure{Name: k.name, Output: remark(strings.Join(output, "\n")), Optional: isOptional(k)})
	}
	return failures, nil
}

// needsSignature recognises the check of a contributor's agreement, which only a person can satisfy.
func needsSignature(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"cla", "easycla", "claassistant", "dco"}, word)
	})
}

// branch returns a branch's tip, and the checks that its protection and its rulesets require.
func (c *Client) branch(ctx context.Context, name string) (tip string, required []string, err error) {
	// go-github's own call for this loses the body of a refusal.
	request, err := c.api.NewRequest(ctx, http.MethodGet, fmt.Sprintf("repos/%s/branches/%s", c.Repo, url.PathEscape(name)), nil)
	var branch gh.Branch
	if err == nil {
		_, err = c.api.Do(request, &branch)
	}
	if err != nil {
		return "", nil, err
	}
	tip, required = branch.GetCommit().GetSHA(), branch.GetProtection().GetRequiredStatusChecks().GetContexts()
	rules, _, err := c.api.Repositories.ListRulesForBranch(ctx, c.Repo.Owner, c.Repo.Name, name, &fullPages)
	// A free plan's private repository has no rulesets, and neither has an old Enterprise Server.
	if status := statusOf(err); status == http.StatusForbidden || status == http.StatusNotFound {
		return tip, required, nil
	}
	for _, rule := range rules.GetRequiredStatusChecks() {
		for _, k := range rule.Parameters.RequiredStatusChecks {
			required = append(required, k.Context)
		}
	}
	return tip, required, err
}

// withoutInherited drops the checks that fail on the base too. A check that runs only for pull requests has no result
// there, so the pull request that was merged last stands in for the base.
func (c *Client) withoutInherited(ctx context.Context, failed checks, base, tip string) (checks, error) {
	before, err := c.checksOf(ctx, tip)
	if err == nil && slices.ContainsFunc(failed, func(k check) bool { _, ran := before.named(k.name); return !ran }) {
		var merged checks
		merged, err = c.checksOfLastMerged(ctx, base)
		before = append(before, merged...)
	}
	return slices.DeleteFunc(failed, func(k check) bool { old, _ := before.named(k.name); return old.failed }), err
}

func (c *Client) checksOfLastMerged(ctx context.Context, base string) (checks, error) {
	recent := &gh.PullRequestListOptions{State: string(Closed), Base: base, Sort: "updated", Direction: "desc"}
	pulls, _, err := c.api.PullRequests.List(ctx, c.Repo.Owner, c.Repo.Name, recent)
	pulls = slices.DeleteFunc(pulls, func(pr *gh.PullRequest) bool { return pr.MergedAt == nil })
	if len(pulls) == 0 {
		return nil, err
	}
	last := slices.MaxFunc(pulls, func(a, b *gh.PullRequest) int { return a.MergedAt.Compare(b.MergedAt.Time) })
	return c.checksOf(ctx, last.GetHead().GetSHA())
}

// explained returns a check's output with the end of its job's log, and its annotations.
func (c *Client) explained(ctx context.Context, k check) ([]string, error) {
	output := k.output
	if k.job {
		log, err := c.jobLog(ctx, k.id)
		if err != nil {
			return nil, err
		}
		output = append(output, log)
	}
	if !k.annotated {
		return output, nil
	}
	// One page is more than a prompt holds.
	notes, _, err := c.api.Checks.ListCheckRunAnnotations(ctx, c.Repo.Owner, c.Repo.Name, k.id, &fullPages)
	for _, note := range notes {
		output = append(output, fmt.Sprintf("%s:%d: %s", note.GetPath(), note.GetStartLine(), note.GetMessage()))
	}
	return output, err
}
