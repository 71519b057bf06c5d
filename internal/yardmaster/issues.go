package yardmaster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"railyard/internal/bead"
	"railyard/internal/github"
	"railyard/internal/ops"
	"railyard/internal/plain"
	"railyard/internal/source"
	"railyard/internal/store"
	"railyard/internal/yard"
)

// IssueQuery names the issues to import.
type IssueQuery struct {
	Labels []string
	Issues []string // numbers or addresses
	Track  string
}

// ImportIssues creates beads for open issues, and updates those of earlier imports.
func ImportIssues(ctx context.Context, y *yard.Yard, q IssueQuery, terminal io.Writer) ([]store.Imported, error) {
	if len(q.Labels)+len(q.Issues) == 0 {
		return nil, bead.Invalid("name the issues to import, by number or with --label")
	}
	client, err := new(hub).connect(ctx, y)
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
	// A yard that runs only while it has work may have left an issue as it was. A running one sees to it itself.
	if owed, _ := y.Store.OwedIssues(ctx); len(owed) > 0 {
		_ = lead(ctx, y, terminal, func(m *master) error { m.settleLastIssues(ctx); return nil })
	}
	listing := source.Listing{Origin: source.GitHub, Track: q.Track}
	announce := func(cause error, wait time.Duration) {
		fmt.Fprintf(terminal, "Waiting %s: %s\n", wait.Round(time.Second), plain.Line(cause.Error()))
	}
	err = github.Patiently(ctx, announce, func() (err error) {
		listing.Items, err = client.Issues(ctx, selection)
		return err
	})
	if err != nil {
		return nil, err
	}
	return ops.Import.Call(ctx, ops.Client{Desk: ops.Person(y)}, listing)
}

// issueCloser closes the issues of beads that have landed, and reopens them after a revert.
type issueCloser struct {
	errand
	seq     int64     // of the yard when nothing was owed
	retryAt time.Time // for issues whose commits were not on GitHub
	waiting int       // how many those were
}

func (c *issueCloser) round(ctx context.Context) (time.Duration, error) {
	seq := c.row.Load().Seq
	if seq == c.seq {
		return poll, nil
	}
	owed, err := c.store.OwedIssues(ctx)
	if err != nil || len(owed) == c.waiting && time.Now().Before(c.retryAt) {
		return poll, err
	}
	var failure error
	if c.waiting, failure = c.settleIssues(ctx, owed); failure == nil && c.waiting == 0 {
		c.seq = seq
	}
	if c.retryAt = (time.Time{}); failure == nil && c.waiting > 0 {
		c.retryAt = time.Now().Add(c.yard.Config().GitHub.Poll.Duration)
	}
	wait, err := c.settle(ctx, failure)
	return cmp.Or(wait, poll), err
}

// settleLastIssues is for a yardmaster that is about to end. What fails is left to the next one.
func (m *master) settleLastIssues(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewell)
	defer cancel()
	if row, err := m.store.Yard(ctx); err != nil || row.MasterID != m.store.Lease() {
		return
	}
	owed, err := m.store.OwedIssues(ctx)
	if err == nil {
		_, err = m.settleIssues(ctx, owed)
	}
	if err == nil {
		err = m.store.Clear(ctx, store.IssuesScope)
	}
	if err != nil {
		m.log.Warn(m.yard.Mask(err.Error()))
	}
}

// settleIssues goes on past one that fails, and counts those whose commits have yet to be pushed to GitHub.
func (m *master) settleIssues(ctx context.Context, owed []store.OwedIssue) (waiting int, failure error) {
	for _, issue := range owed {
		switch err := m.settleIssue(ctx, issue); {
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

func (m *master) settleIssue(ctx context.Context, issue store.OwedIssue) error {
	family, err := m.store.Family(ctx, issue.Bead)
	if err != nil {
		return err
	}
	last := lastLanded(family)
	if issue.Owed == store.CloseIssue && last == nil {
		return m.store.SettleIssue(ctx, issue, "left open, as nothing landed")
	}
	client, err := m.hub.connect(ctx, m.yard)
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
		return m.store.SettleIssue(ctx, issue, "not "+done+", as "+err.Error())
	case err != nil:
		return err
	}
	m.log.Infof("%s %s %s", issue.Bead, done, issue.Source)
	return m.store.SettleIssue(ctx, issue, done)
}

func lastLanded(beads []*bead.Bead) (last *bead.Bead) {
	for _, b := range beads {
		if b.MergeCommit != "" && (last == nil || b.FinishedAt.After(*last.FinishedAt)) {
			last = b
		}
	}
	return last
}
