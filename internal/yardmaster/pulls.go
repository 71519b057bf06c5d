package yardmaster

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"railyard/internal/bead"
	"railyard/internal/config"
	"railyard/internal/github"
	"railyard/internal/merge"
	"railyard/internal/repo"
	"railyard/internal/store"
)

func (m *master) proposes() bool { return m.yard.Config().Merge.Mode == config.ModePR }

// propose opens a pull request for a bead that has passed its tests, in place of landing it.
func (s *stack) propose(ctx context.Context, cars []car) error {
	if len(cars) > 1 {
		return store.ErrQueueChanged // the mode changed under the train
	}
	b := cars[0].bead
	client, err := s.hub.connect(ctx, s.yard)
	if err != nil {
		return err
	}
	pull, err := s.store.PullRequestOf(ctx, b.ID)
	if err != nil {
		return err
	}
	if err := s.yard.Repo.PushBranch(ctx, b.Branch, repo.Commit(b.Commit)); err != nil {
		return err
	}
	proposal := github.Proposal{
		Bead: b.ID, Branch: b.Branch, Base: s.base, Commit: b.Commit,
		Title: s.yard.Mask(b.Title), Summary: s.yard.Mask(b.Summary), Earlier: pull.Number, Reopen: pull.Closed,
	}
	if strings.HasPrefix(b.Source, "http") {
		proposal.Issue = b.Source
	}
	var opened github.Pull
	err = github.Patiently(ctx, func(cause error, _ time.Duration) { s.log.Warn(cause) }, func() (err error) {
		opened, err = client.Propose(ctx, proposal)
		return err
	})
	if err != nil {
		return err
	}
	s.log.Infof("%s waits for %s", b.ID, opened.URL)
	pull.Number, pull.Base = opened.Number, s.base
	if err := s.store.Proposed(ctx, b, pull, opened.URL); err != nil {
		return err
	}
	return s.unobstructed(ctx)
}

// watchPulls moves beads on as their pull requests do.
func (e *errand) watchPulls(ctx context.Context) (time.Duration, error) {
	pulls, err := e.store.WatchedPulls(ctx)
	if err != nil {
		return 0, err
	}
	var failure error
	for _, p := range pulls {
		err := e.watch(ctx, p)
		if failure = cmp.Or(failure, err); github.Unreachable(err) {
			break
		}
	}
	wait, err := e.settle(ctx, failure)
	if len(pulls) > 0 {
		err = cmp.Or(err, e.store.SawPulls(ctx))
	}
	return max(wait, e.yard.Config().GitHub.Poll.Duration), err
}

func (m *master) watch(ctx context.Context, p store.PullRequest) error {
	client, err := m.hub.connect(ctx, m.yard)
	if err != nil {
		return err
	}
	b, err := m.store.Bead(ctx, p.Bead)
	if err != nil {
		return err
	}
	now, err := client.Pull(ctx, p.Number)
	switch {
	case err != nil:
		return err
	case now.State != github.Open:
		return m.ended(ctx, b, p, now)
	case b.Status.Finished():
		if err := client.Withdraw(ctx, p.Number, fmt.Sprintf("%s is %s, so this pull request is no longer needed.", b.ID, b.Status)); err != nil {
			return err
		}
		return m.store.PullClosed(ctx, p, "was withdrawn")
	case p.Closed:
		return m.store.PullReopened(ctx, p)
	case !b.AwaitsPull():
		return nil
	}
	objection, err := m.objectionTo(ctx, client, p, now)
	if err != nil || objection.Why == "" {
		return err
	}
	m.log.Infof("%s goes back: %s", b.ID, objection.Why)
	objection.Evidence = m.yard.Mask(objection.Evidence)
	return m.store.SendBack(ctx, p, objection, m.yard.Policy())
}

// ended takes git's word, and not GitHub's, for whether the work has landed.
func (m *master) ended(ctx context.Context, b *bead.Bead, p store.PullRequest, now github.Pull) error {
	if now.State == github.Closed {
		return m.store.PullClosed(ctx, p, "was closed")
	}
	landed, err := m.onBase(ctx, repo.Commit(now.MergeCommit), p.Base, b.Branch)
	switch {
	case err != nil:
		return err
	case !landed && (now.Base != p.Base || b.Status.Finished()):
		return m.store.PullClosed(ctx, p, fmt.Sprintf("was merged into %s, not %s", now.Base, p.Base))
	case !landed:
		return fmt.Errorf("%s is merged, but %s of %s lacks its commit %.8s; check that `repo:` is that repository", now.URL, p.Base, m.yard.Repo, now.MergeCommit)
	}
	onto, err := m.yard.Repo.RebasedOnto(ctx, repo.Commit(now.Head), repo.Commit(now.MergeCommit))
	if err != nil { // someone else pushed its head, and its branch is gone
		m.log.Warnf("%s is taken to have landed as one commit: %v", b.ID, err)
	}
	if err := m.store.PullMerged(ctx, p, string(onto), now.MergeCommit); err != nil {
		return err
	}
	m.log.Infof("%s landed as %.8s", b.ID, now.MergeCommit)
	if err := m.yard.Repo.DeleteBranches(ctx, map[string]repo.Commit{b.Branch: repo.Commit(now.Head)}); err != nil {
		m.log.Warnf("tidy up after the landing: %v", err)
	}
	return nil
}

func (m *master) onBase(ctx context.Context, c repo.Commit, base string, alsoFetch ...string) (bool, error) {
	tip, err := m.yard.Repo.Fetch(ctx, base, alsoFetch...)
	if err != nil {
		return false, err
	}
	git, err := merge.Open(m.yard.Repo)
	if err != nil {
		return false, err
	}
	defer git.Close()
	return git.Contains(ctx, tip, c)
}

// lags reports whether GitHub still shows an earlier push. A head that the mirror lacks is someone's later one.
func (m *master) lags(ctx context.Context, now github.Pull, p store.PullRequest) bool {
	if now.Head == p.Commit {
		return false
	}
	earlier, _ := m.yard.Repo.IsAncestor(ctx, repo.Commit(now.Head), repo.Commit(p.Commit))
	return earlier
}

// objectionTo returns the zero objection while a pull request only waits for people.
func (m *master) objectionTo(ctx context.Context, client *github.Client, p store.PullRequest, now github.Pull) (o store.Objection, err error) {
	changes, err := client.RequestedChanges(ctx, p.Number, p.Answered)
	switch {
	case err != nil:
		return o, err
	case changes.By != nil:
		o.Why = fmt.Sprintf("%s requested changes on %s", strings.Join(changes.By, ", "), now.URL)
		o.Evidence, o.Reviews = o.Why+".\n\n"+changes.Comments, changes.Reviews
		return o, nil
	case m.lags(ctx, now, p):
		return o, nil
	case now.Conflicts:
		o.Why = "its pull request conflicts with " + now.Base
		o.Evidence = "The work was finished, but " + o.Why + "."
		return o, nil
	}
	failures, err := client.FailedChecks(ctx, now.Head, now.Base)
	if err != nil || len(failures) == 0 {
		return o, err
	}
	var names []string
	for _, f := range failures {
		names, o.Evidence = append(names, f.Name), o.Evidence+"\n\n"+f.Name+": "+f.Output
	}
	o.Why = fmt.Sprintf("checks failed on %s: %s", now.URL, strings.Join(names, ", "))
	o.Evidence = "The work was finished, but " + o.Why + "." + o.Evidence
	return o, nil
}
