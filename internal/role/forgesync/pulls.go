package forgesync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"railyard/internal/forge/github"
	"railyard/internal/git/merge"
	"railyard/internal/git/repo"
	"railyard/internal/role/mergequeue"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
)

// Proposer is the merge queue's lander in `pr` mode. It opens a pull request, and leaves the merging to people.
type Proposer struct{ Sync *Sync }

// MostBeads is one, since each pull request stands alone.
func (Proposer) MostBeads() int { return 1 }

// ShutOutEarlier has nothing to do, since a proposal does not move the base.
func (Proposer) ShutOutEarlier(context.Context) error { return nil }

// Land opens or updates the bead's pull request.
func (p Proposer) Land(ctx context.Context, l mergequeue.Landing) (repo.Commit, error) {
	return l.Onto, p.Sync.propose(ctx, l.Beads[0], l.Base)
}

func (s *Sync) propose(ctx context.Context, b *bead.Bead, base string) error {
	client, err := s.connect(ctx)
	if err != nil {
		return err
	}
	pull, err := s.Store.PullRequestOf(ctx, b.ID)
	if err != nil {
		return err
	}
	if err := s.Repo.Propose(ctx, b.Branch, repo.Commit(b.Commit)); err != nil {
		return err
	}
	proposal := github.Proposal{
		Bead: b.ID, Branch: b.Branch, Base: base, Commit: b.Commit,
		Earlier: pull.Number, Reopen: pull.Closed,
		// GitHub may make these the message of the commit that lands.
		Title: repo.WithoutSkipCI(s.Secrets.Mask(b.Title)), Summary: repo.WithoutSkipCI(s.Secrets.Mask(b.Summary)),
	}
	if strings.HasPrefix(b.Source, "http") {
		proposal.Issue = b.Source
	}
	var opened github.Pull
	err = github.Patiently(ctx, func(cause error, _ time.Duration) { s.Log.Warn(cause) }, func() (err error) {
		opened, err = client.Propose(ctx, proposal)
		return err
	})
	if err != nil {
		return err
	}
	s.Log.Infof("%s waits for %s", b.ID, opened.URL)
	pull.Number, pull.Base = opened.Number, base
	return s.Store.Proposed(ctx, b, pull, opened.URL)
}

// watchPulls moves beads on as their pull requests do.
func (e *task) watchPulls(ctx context.Context) (time.Duration, error) {
	pulls, err := e.Store.WatchedPulls(ctx)
	if err != nil {
		return 0, err
	}
	var failure error
	for _, p := range pulls {
		err := e.watch(ctx, p)
		failure = cmp.Or(failure, err)
		if github.Unreachable(err) {
			break
		}
	}
	wait, err := e.settle(ctx, failure)
	if len(pulls) > 0 {
		err = errors.Join(err, e.Store.SawPulls(ctx))
	}
	return max(wait, e.Settings.Config().GitHub.Poll.Duration), err
}

func (s *Sync) watch(ctx context.Context, p store.PullRequest) error {
	client, err := s.connect(ctx)
	if err != nil {
		return err
	}
	b, err := s.Store.Bead(ctx, p.Bead)
	if err != nil {
		return err
	}
	now, err := client.Pull(ctx, p.Number)
	switch {
	case err != nil:
		return err
	case now.State != github.Open:
		return s.ended(ctx, b, p, now)
	case b.Status.Finished():
		if err := client.Withdraw(ctx, p.Number, fmt.Sprintf("%s is %s, so this pull request is no longer needed.", b.ID, b.Status)); err != nil {
			return err
		}
		return s.Store.PullClosed(ctx, p, "was withdrawn")
	case p.Closed:
		return s.Store.PullReopened(ctx, p)
	case !b.AwaitsPull():
		return nil
	}
	objection, err := s.objectionTo(ctx, client, p, now)
	if err != nil || objection.Why == "" {
		return err
	}
	s.Log.Infof("%s goes back: %s", b.ID, objection.Why)
	objection.Evidence = s.Secrets.Mask(objection.Evidence)
	return s.Store.SendBackFromPull(ctx, p, objection, s.Settings.Policy())
}

// ended handles a pull request that has ended. It asks git, and not GitHub, whether the work has landed.
func (s *Sync) ended(ctx context.Context, b *bead.Bead, p store.PullRequest, now github.Pull) error {
	if now.State == github.Closed {
		return s.Store.PullClosed(ctx, p, "was closed")
	}
	landed, err := s.onBase(ctx, repo.Commit(now.MergeCommit), p.Base, b.Branch)
	switch {
	case err != nil:
		return err
	case !landed && (now.Base != p.Base || b.Status.Finished()):
		return s.Store.PullClosed(ctx, p, fmt.Sprintf("was merged into %s, not %s", now.Base, p.Base))
	case !landed:
		return fmt.Errorf("%s is merged, but %s of %s lacks its commit %.8s; check that `repo:` is that repository", now.URL, p.Base, s.Repo, now.MergeCommit)
	}
	onto, err := s.Repo.RebasedOnto(ctx, repo.Commit(now.Head), repo.Commit(now.MergeCommit))
	if err != nil { // someone else pushed its head, and its branch is gone
		s.Log.Warnf("%s is taken to have landed as one commit: %v", b.ID, err)
	}
	if err := s.Store.PullMerged(ctx, p, string(onto), now.MergeCommit); err != nil {
		return err
	}
	s.Log.Infof("%s landed as %.8s", b.ID, now.MergeCommit)
	if err := s.Repo.DeleteBranches(ctx, map[string]repo.Commit{b.Branch: repo.Commit(now.Head)}); err != nil {
		s.Log.Warnf("tidy up after the landing: %v", err)
	}
	return nil
}

func (s *Sync) onBase(ctx context.Context, c repo.Commit, base string, alsoFetch ...string) (bool, error) {
	tip, err := s.Repo.Fetch(ctx, base, alsoFetch...)
	if err != nil {
		return false, err
	}
	git, err := merge.Open(s.Repo)
	if err != nil {
		return false, err
	}
	defer git.Close()
	return git.Contains(ctx, tip, c)
}

// lags reports whether GitHub still shows an earlier push. A head commit that the mirror lacks is a later push by someone else.
func (s *Sync) lags(ctx context.Context, now github.Pull, p store.PullRequest) bool {
	if now.Head == p.Commit {
		return false
	}
	earlier, _ := s.Repo.IsAncestor(ctx, repo.Commit(now.Head), repo.Commit(p.Commit))
	return earlier
}

// objectionTo returns the zero objection while a pull request only waits for people.
func (s *Sync) objectionTo(ctx context.Context, client *github.Client, p store.PullRequest, now github.Pull) (o store.Objection, err error) {
	changes, err := client.RequestedChanges(ctx, p.Number, p.Answered)
	switch {
	case err != nil:
		return o, err
	case changes.By != nil:
		o.Why = fmt.Sprintf("%s requested changes on %s", strings.Join(changes.By, ", "), now.URL)
		o.Evidence, o.Reviews = o.Why+".\n\n"+changes.Comments, changes.Reviews
		return o, nil
	case s.lags(ctx, now, p):
		return o, nil
	case now.Conflicts:
		o.Why = "its pull request conflicts with " + now.Base
		o.Evidence = "The work was finished, but " + o.Why + "."
		return o, nil
	}
	failures, err := client.FailedChecks(ctx, now.Head, now.Base, s.Settings.Config().GitHub.IgnoreChecks)
	if err != nil || len(failures) == 0 {
		return o, err
	}
	var names []string
	for _, f := range failures {
		if f.Optional {
			f.Name += " (not required)"
		} else {
			names = append(names, f.Name)
		}
		o.Evidence += "\n\n" + f.Name + ": " + f.Output
	}
	o.Why = fmt.Sprintf("checks failed on %s: %s", now.URL, strings.Join(names, ", "))
	o.Evidence = "The work was finished, but " + o.Why + "." + o.Evidence
	return o, nil
}
