package mergequeue

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"railyard/internal/config"
	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/train"
	"railyard/internal/yard/suite"
)

// drive takes the steps that the train's rules ask for.
func (s *stack) drive(ctx context.Context) error {
	if len(s.cars) == 0 {
		return nil
	}
	var last *suite.Failure // of the latest run that failed
	var blamed bool
	for t := train.New(s.needs()); t.Next().Action != train.Done; {
		step := t.Next()
		var failure *suite.Failure
		var err error
		switch tracks := s.tracksOf(step.Suites); step.Action {
		case train.Test:
			failure, err = s.test(ctx, step.Prefix, tracks, step.Freshness)
		case train.CheckBase:
			failure, err = s.checkBase(ctx, tracks[0], last, step.Freshness)
		case train.Land:
			err = s.land(ctx, step.Prefix, tracks)
		case train.Blame:
			blamed, err = true, s.blame(ctx, s.cars[step.Prefix-1].bead, last)
		case train.RedBase:
			err = s.turnRed(ctx, tracks[0], last)
		}
		if err != nil {
			return err
		}
		failed := train.Passed
		if failure != nil {
			last, failed = failure, train.Suite(failure.Track)
		}
		t = t.After(step, failed)
	}
	s.queue.sizer = s.queue.sizer.After(blamed, len(s.cars))
	return nil
}

// test runs suites on the first k cars. If a suite fails, it becomes required for the beads that would not otherwise
// need it, so that they cannot land without passing it in a later train.
func (s *stack) test(ctx context.Context, k int, tracks []config.Track, how train.Freshness) (*suite.Failure, error) {
	cars := s.cars[s.landed:k]
	failure, err := s.queue.Tester.run(ctx, trial{
		commit: s.commitAt(k), tree: s.cars[k-1].Tree, tracks: tracks, beads: beadsOf(cars), waiting: beadsOf(cars), freshness: how,
	})
	if failure == nil {
		return nil, err
	}
	owing := slices.DeleteFunc(slices.Clone(cars), func(c car) bool { return slices.Contains(s.suitesOf(c), train.Suite(failure.Track)) })
	if len(owing) == 0 {
		return failure, nil
	}
	return failure, s.queue.Store.RequireSuite(ctx, beadsOf(owing), failure.Track)
}

// checkBase runs on the base what has just failed on top of it.
func (s *stack) checkBase(ctx context.Context, track config.Track, failed *suite.Failure, how train.Freshness) (*suite.Failure, error) {
	next := beadsOf(s.cars[s.landed : s.landed+1])
	failure, err := s.testBase(ctx, track, how, next)
	// A bead that creates a track's folder is responsible for the first tests in it.
	if failure == nil || failure.NoFolder && !failed.NoFolder {
		return nil, err
	}
	return failure, nil
}

func (s *stack) testBase(ctx context.Context, track config.Track, how train.Freshness, waiting []*bead.Bead) (*suite.Failure, error) {
	tree, err := s.git.Tree(s.tip)
	if err != nil {
		return nil, err
	}
	return s.queue.Tester.run(ctx, trial{commit: s.tip, tree: tree, tracks: []config.Track{track}, freshness: how, waiting: waiting})
}

// blame sends back a bead that fails a suite which the base passes.
func (s *stack) blame(ctx context.Context, b *bead.Bead, failure *suite.Failure) error {
	if err := s.checkConfig(); err != nil {
		return err
	}
	s.queue.Log.Infof("%s goes back: %v", b.ID, failure)
	evidence := fmt.Sprintf("The work was finished, but its tests failed once it was merged with the latest %s, which is now in your branch. %s",
		s.base, failure.Evidence(16<<10))
	return s.queue.Store.SendBack(ctx, b, s.queue.Settings.Policy(), "merge test failed: "+failure.Error(), evidence)
}

// checkConfig ends a train that was built under an earlier config. The next train reruns only the suites that have changed.
func (s *stack) checkConfig() error {
	s.queue.Settings.Reload()
	if s.queue.Settings.Config() != s.queue.config {
		return errConfigChanged
	}
	return nil
}

// land lands the first k cars, which have passed the tests of these tracks.
func (s *stack) land(ctx context.Context, k int, passed []config.Track) error {
	if s.queue.Row().Paused {
		return ErrPaused
	}
	if err := s.checkConfig(); err != nil {
		return err
	}
	cars := s.cars[s.landed:k]
	tip, err := s.push(ctx, cars)
	if refusal, ok := errors.AsType[*repo.Obstacle](err); ok && refusal.Refused {
		tip, err = s.refused(ctx, cars, refusal)
	}
	if err != nil {
		return err
	}
	if tip == s.tip {
		return s.queue.unobstructed(ctx) // a pull request leaves the base where it is
	}
	s.queue.refusals.landed(beadsOf(cars))
	if err := errors.Join(s.queue.unobstructed(ctx), s.turnGreen(ctx, passed)); err != nil {
		return err
	}
	if tip != s.commitAt(k) {
		return repo.ErrBaseMoved // the cars behind were built on another commit
	}
	s.tip, s.landed = tip, k
	return nil
}

// push hands cars to the lander, and returns the base's tip afterwards.
func (s *stack) push(ctx context.Context, cars []car) (repo.Commit, error) {
	landing := Landing{Base: s.base, Onto: s.tip, Beads: beadsOf(cars)}
	for _, c := range cars {
		landing.Commits = append(landing.Commits, string(c.Commit))
	}
	return s.queue.Lander(s.queue.config.Merge.Mode).Land(ctx, landing)
}

// recover settles beads whose push has an unknown outcome.
func (s *stack) recover(ctx context.Context, beads []*bead.Bead) error {
	for _, b := range beads {
		there, err := s.git.Contains(ctx, s.tip, repo.Commit(b.Candidate))
		switch {
		case err != nil:
		case there:
			err = s.queue.record(ctx, []*bead.Bead{b}, []string{b.Candidate})
		default:
			err = s.queue.Store.Withdraw(ctx, []*bead.Bead{b})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
