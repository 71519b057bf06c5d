package yardmaster

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"railyard/internal/bead"
	"railyard/internal/config"
	"railyard/internal/repo"
	"railyard/internal/runner"
	"railyard/internal/store"
	"railyard/internal/suite"
	"railyard/internal/train"
	"railyard/internal/yard"
)

// drive takes the steps that the train's rules ask for.
func (s *stack) drive(ctx context.Context) error {
	if len(s.cars) == 0 {
		return nil
	}
	var last *suite.Failure // of the latest run that failed
	var blamed bool
	for t := train.New(len(s.cars)); t.Next().Action != train.Done; {
		step := t.Next()
		var failure *suite.Failure
		var err error
		switch step.Action {
		case train.Test:
			failure, err = s.test(ctx, step.Prefix, warm)
		case train.Confirm:
			failure, err = s.test(ctx, step.Prefix, cold)
		case train.CheckBase:
			failure, err = s.checkBase(ctx, last, s.doubt(last))
		case train.Land:
			err = s.land(ctx, step.Prefix)
		case train.Blame:
			blamed, err = s.blame(ctx, s.cars[step.Prefix-1].bead, last)
		case train.RedBase:
			err = s.turnRed(ctx, last)
		}
		if err != nil {
			return err
		}
		if failure != nil {
			last = failure
		}
		t = t.After(step, failure == nil)
	}
	s.sizer = s.sizer.After(blamed, len(s.cars))
	return nil
}

func (s *stack) test(ctx context.Context, k int, how freshness) (*suite.Failure, error) {
	return s.tester.run(ctx, trial{
		commit: s.commitAt(k), tree: s.cars[k-1].Tree, tracks: s.tracksFor(k), beads: beadsOf(s.cars[s.landed:k]), freshness: how,
	})
}

// doubt says whether the base's earlier pass still counts. It does not when the
// tests cannot even start, or a second bead fails with no pass in between: then
// the machine may have changed.
func (s *stack) doubt(failed *suite.Failure) freshness {
	if failed.Unrunnable() || s.tester.suspect != "" && s.tester.suspect != s.cars[s.landed].bead.ID {
		return again
	}
	return warm
}

// checkBase runs on the base what has just failed on top of it, and a second time before calling it red.
func (s *stack) checkBase(ctx context.Context, failed *suite.Failure, how freshness) (*suite.Failure, error) {
	track, err := s.yard.Config().Track(failed.Track)
	if err != nil {
		return nil, store.ErrQueueChanged // the config changed under the train
	}
	failure, err := s.testBase(ctx, track, how)
	// A bead that brings a track's folder answers for the first tests in it.
	if failure == nil || failure.NoFolder && !failed.NoFolder {
		return nil, err
	}
	return s.testBase(ctx, track, cold)
}

func (s *stack) testBase(ctx context.Context, track config.Track, how freshness) (*suite.Failure, error) {
	tree, err := s.git.Tree(s.tip)
	if err != nil {
		return nil, err
	}
	return s.tester.run(ctx, trial{commit: s.tip, tree: tree, tracks: []config.Track{track}, freshness: how})
}

// blame sends a bead back, unless the base fails the same suite. The train may
// have seen the base pass another track's only, or the base may be new since.
func (s *stack) blame(ctx context.Context, b *bead.Bead, failure *suite.Failure) (blamed bool, err error) {
	switch onBase, err := s.checkBase(ctx, failure, warm); {
	case err != nil:
		return false, err
	case onBase != nil:
		return false, s.turnRed(ctx, onBase)
	}
	s.log.Infof("%s goes back: %v", b.ID, failure)
	s.tester.suspect = b.ID
	evidence := fmt.Sprintf("The work was finished, but its tests failed once it was merged with the latest %s, which is now in your branch. %s",
		s.base, failure.Evidence(16<<10))
	return true, s.store.Bounce(ctx, b, s.yard.Policy(), "merge test failed: "+failure.Error(), evidence)
}

// land pushes exactly the commit that was tested. Its beads carry that commit
// first, so that whoever comes after a crash can ask git what happened.
func (s *stack) land(ctx context.Context, k int) error {
	if s.paused() {
		return errPaused
	}
	cars := s.cars[s.landed:k]
	if s.proposes() {
		return s.propose(ctx, cars)
	}
	beads, commits := beadsOf(cars), make([]string, len(cars))
	for i, c := range cars {
		commits[i] = string(c.Commit)
	}
	land, err := s.lander(ctx)
	if err != nil {
		return err
	}
	if err := s.store.Nominate(ctx, beads, commits); err != nil {
		return err
	}
	ctx, cancel := runner.Afterwards(ctx)
	defer cancel()
	err = land(ctx, s.base, s.tip, s.commitAt(k))
	if _, refused := errors.AsType[*repo.Obstacle](err); refused || errors.Is(err, repo.ErrBaseMoved) {
		return errors.Join(err, s.store.Withdraw(ctx, beads))
	}
	if err != nil {
		return err
	}
	passed := s.tracksFor(k)
	s.tip, s.landed = s.commitAt(k), k
	if err := s.record(ctx, beads, commits); err != nil {
		return err
	}
	return errors.Join(s.unobstructed(ctx), s.turnGreen(ctx, passed))
}

// record makes landed beads done, and then tidies up after them.
func (s *stack) record(ctx context.Context, beads []*bead.Bead, commits []string) error {
	if err := yard.Persist(ctx, func() error { return s.store.Landed(ctx, beads, commits) }); err != nil {
		return err
	}
	branches, ids := map[string]repo.Commit{}, make([]string, len(beads))
	for i, b := range beads {
		s.log.Infof("%s landed as %s", b.ID, repo.Commit(commits[i]).Short())
		branches[b.Branch], ids[i] = repo.Commit(b.Commit), b.ID
	}
	if err := errors.Join(s.yard.Repo.DeleteBranches(ctx, branches), s.store.CommitHistory(ctx, "Land "+strings.Join(ids, ", "))); err != nil {
		s.log.Warnf("tidy up after the landing: %v", err)
	}
	return nil
}

// recover settles beads whose push has an unknown outcome.
func (s *stack) recover(ctx context.Context, beads []*bead.Bead) error {
	for _, b := range beads {
		there, err := s.git.Contains(ctx, s.tip, repo.Commit(b.Candidate))
		switch {
		case err != nil:
		case there:
			err = s.record(ctx, []*bead.Bead{b}, []string{b.Candidate})
		default:
			err = s.store.Withdraw(ctx, []*bead.Bead{b})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
