package forgesync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"railyard/internal/forge/github"
	"railyard/internal/role/mergequeue"
	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/source"
	"railyard/internal/store"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard"
	"railyard/internal/yard/ops"
)

// IssueQuery names the issues to import.
type IssueQuery struct {
	Labels []string
	Issues []string // numbers or addresses
	Track  string
}

// ImportIssues creates beads for open issues, and updates those of earlier imports.
// It calls beforeReading once the query is known to be sound.
func ImportIssues(ctx context.Context, y *yard.Yard, q IssueQuery, terminal io.Writer, beforeReading func()) ([]store.Imported, error) {
	if len(q.Labels)+len(q.Issues) == 0 {
		return nil, bead.Invalid("name the issues to import, by number or with --label")
	}
	client, err := (&Sync{Parts: mergequeue.Parts{Repo: y.Repo, Settings: y.Settings, Secrets: y.Secrets}}).connect(ctx)
	if err != nil {
		return nil, err
	}
	selection := github.Selection{Labels: q.Labels}
	for _, written := range q.Issues {
		number, err := client.Repo.ParseIssue(written)
		if err != nil {
			return nil, err
		}
		selection.Numbers = append(selection.Numbers, number)
	}
	beforeReading()
	listing := source.Listing{Origin: source.GitHub, Track: q.Track}
	announce := func(cause error, wait time.Duration) {
		fmt.Fprintf(terminal, "Waiting %s: %s\n", wait.Round(time.Second), safetext.Line(cause.Error()))
	}
	err = github.Patiently(ctx, announce, func() (err error) {
		listing.Items, err = client.Issues(ctx, selection)
		return err
	})
	if err != nil {
		return nil, err
	}
	return ops.Import.Call(ctx, ops.Client{Service: ops.Person(y)}, listing)
}

// issueCloser closes the issues of beads that have landed, and reopens them after a revert.
type issueCloser struct {
	task
	seq     int64     // of the yard when nothing was owed
	retryAt time.Time // for issues whose commits were not on GitHub
	waiting int       // how many those were
}

func (c *issueCloser) round(ctx context.Context) (time.Duration, error) {
	seq := c.Row().Seq
	if seq == c.seq {
		return poll, nil
	}
	owed, err := c.Store.OwedIssues(ctx)
	if err != nil || len(owed) == c.waiting && time.Now().Before(c.retryAt) {
		return poll, err
	}
	var failure error
	c.waiting, failure = c.settleIssues(ctx, owed)
	if failure == nil && c.waiting == 0 {
		c.seq = seq
	}
	c.retryAt = (time.Time{})
	if failure == nil && c.waiting > 0 {
		c.retryAt = time.Now().Add(c.Settings.Config().GitHub.Poll.Duration)
	}
	wait, err := c.settle(ctx, failure)
	return cmp.Or(wait, poll), err
}

// SettleLastIssues is for a yardmaster that is about to end. What fails is left to the next one.
func (s *Sync) SettleLastIssues(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopPatience)
	defer cancel()
	if s.Store.CheckLease(ctx) != nil {
		return
	}
	owed, err := s.Store.OwedIssues(ctx)
	if err == nil {
		_, err = s.settleIssues(ctx, owed)
	}
	if err == nil {
		err = s.Store.Clear(ctx, alert.IssuesScope)
	}
	if err != nil {
		s.Log.Warn(s.Secrets.Mask(err.Error()))
	}
}

// settleIssues goes on past one that fails, and counts those whose commits have yet to be pushed to GitHub.
func (s *Sync) settleIssues(ctx context.Context, owed []store.OwedIssue) (waiting int, failure error) {
	for _, issue := range owed {
		switch err := s.settleIssue(ctx, issue); {
		case errors.Is(err, github.ErrNotPushed):
			waiting++
		case github.Unreachable(err):
			return waiting, err
		default:
			failure = cmp.Or(failure, err)
		}
	}
	return waiting, failure
}

func (s *Sync) settleIssue(ctx context.Context, issue store.OwedIssue) error {
	family, err := s.Store.Family(ctx, issue.Bead)
	if err != nil {
		return err
	}
	last := lastLanded(family)
	if issue.Owed == store.CloseIssue && last == nil {
		return s.Store.SettleIssue(ctx, issue, "left open, as nothing landed")
	}
	client, err := s.connect(ctx)
	if err != nil {
		return err
	}
	done := "closed"
	if issue.Owed == store.CloseIssue {
		err = client.CloseIssue(ctx, issue.Seen.ID, issue.Source, issue.Bead, last.MergeCommit)
	} else {
		done, err = "reopened", client.ReopenIssue(ctx, issue.Seen.ID, issue.Source, issue.Bead, family[0].Branch)
	}
	switch {
	case errors.Is(err, github.ErrIssueGone):
		return s.Store.SettleIssue(ctx, issue, "not "+done+", as "+err.Error())
	case err != nil:
		return err
	}
	s.Log.Infof("%s %s %s", issue.Bead, done, issue.Source)
	return s.Store.SettleIssue(ctx, issue, done)
}

func lastLanded(beads []*bead.Bead) (last *bead.Bead) {
	for _, b := range beads {
		if b.MergeCommit != "" && (last == nil || b.FinishedAt.After(*last.FinishedAt)) {
			last = b
		}
	}
	return last
}
