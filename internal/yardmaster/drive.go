package yardmaster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"railyard/internal/bead"
	"railyard/internal/config"
	"railyard/internal/repo"
	"railyard/internal/runner"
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
	s.sizer = s.sizer.After(blamed, len(s.cars))
	return nil
}

// test runs suites on the first k cars. If one fails, the beads that would not otherwise need it
// owe it from then on, so that they do not land without it in a later train either.
func (s *stack) test(ctx context.Context, k int, tracks []config.Track, how train.Freshness) (*suite.Failure, error) {
	cars := s.cars[s.landed:k]
	failure, err := s.tester.run(ctx, trial{
		commit: s.commitAt(k), tree: s.cars[k-1].Tree, tracks: tracks, beads: beadsOf(cars), waiting: beadsOf(cars), freshness: how,
	})
	if failure == nil {
		return nil, err
	}
	owing := slices.DeleteFunc(slices.Clone(cars), func(c car) bool { return slices.Contains(s.suitesOf(c), train.Suite(failure.Track)) })
	if len(owing) == 0 {
		return failure, nil
	}
	return failure, s.store.Owe(ctx, beadsOf(owing), failure.Track)
}

// checkBase runs on the base what has just failed on top of it.
func (s *stack) checkBase(ctx context.Context, track config.Track, failed *suite.Failure, how train.Freshness) (*suite.Failure, error) {
	next := beadsOf(s.cars[s.landed : s.landed+1])
	failure, err := s.testBase(ctx, track, how, next)
	// A bead that brings a track's folder answers for the first tests in it.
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
	return s.tester.run(ctx, trial{commit: s.tip, tree: tree, tracks: []config.Track{track}, freshness: how, waiting: waiting})
}

// blame sends back a bead that fails a suite which the base passes.
func (s *stack) blame(ctx context.Context, b *bead.Bead, failure *suite.Failure) error {
	if err := s.checkConfig(); err != nil {
		return err
	}
	s.log.Infof("%s goes back: %v", b.ID, failure)
	evidence := fmt.Sprintf("The work was finished, but its tests failed once it was merged with the latest %s, which is now in your branch. %s",
		s.base, failure.Evidence(16<<10))
	return s.store.Bounce(ctx, b, s.yard.Policy(), "merge test failed: "+failure.Error(), evidence)
}

// checkConfig ends a train that was built under an earlier config. The next train reruns only the suites that have changed.
func (s *stack) checkConfig() error {
	s.yard.Reload()
	if s.yard.Config() != s.config {
		return errConfigChanged
	}
	return nil
}

// land lands the first k cars, which have passed the tests of these tracks.
func (s *stack) land(ctx context.Context, k int, passed []config.Track) error {
	if s.paused() {
		return errPaused
	}
	if err := s.checkConfig(); err != nil {
		return err
	}
	cars := s.cars[s.landed:k]
	if s.proposes() {
		return s.propose(ctx, cars)
	}
	ctx, cancel := runner.Afterwards(ctx)
	defer cancel()
	tip, err := s.push(ctx, cars)
	if refusal, ok := errors.AsType[*repo.Obstacle](err); ok && refusal.Refused {
		tip, err = s.refused(ctx, cars, refusal)
	}
	if err != nil {
		return err
	}
	s.refusals.landed(beadsOf(cars))
	if err := errors.Join(s.unobstructed(ctx), s.turnGreen(ctx, passed)); err != nil {
		return err
	}
	if tip != s.commitAt(k) {
		return repo.ErrBaseMoved // the cars behind were built on another commit
	}
	s.tip, s.landed = tip, k
	return nil
}

// push moves the base to exactly the last car's commit, and returns that. The beads carry their
// commits first, so that whoever comes after a crash can ask git what happened.
func (s *stack) push(ctx context.Context, cars []car) (repo.Commit, error) {
	beads, commits, tip := beadsOf(cars), make([]string, len(cars)), cars[len(cars)-1].Commit
	for i, c := range cars {
		commits[i] = string(c.Commit)
	}
	land, err := s.lander(ctx)
	if err != nil {
		return "", err
	}
	if err := s.store.Nominate(ctx, beads, commits); err != nil {
		return "", err
	}
	err = land(ctx, s.base, s.tip, tip)
	if errors.As(err, new(*repo.Obstacle)) || errors.Is(err, repo.ErrBaseMoved) {
		return "", cmp.Or(s.store.Withdraw(ctx, beads), err)
	}
	if err != nil {
		return "", err
	}
	return tip, s.record(ctx, beads, commits)
}

// record makes landed beads done, and then tidies up after them.
func (s *stack) record(ctx context.Context, beads []*bead.Bead, commits []string) error {
	if err := yard.Persist(ctx, func() error { return s.store.Landed(ctx, beads, commits) }); err != nil {
		return err
	}
	s.tidyAfter(ctx, beads, commits)
	return nil
}

// tidyAfter deletes the branches of landed beads, and records the landing in the database's history.
func (s *stack) tidyAfter(ctx context.Context, beads []*bead.Bead, commits []string) {
	branches, ids := map[string]repo.Commit{}, make([]string, len(beads))
	for i, b := range beads {
		s.log.Infof("%s landed as %s", b.ID, repo.Commit(commits[i]).Short())
		branches[b.Branch], ids[i] = repo.Commit(b.Commit), b.ID
	}
	if err := errors.Join(s.yard.Repo.DeleteBranches(ctx, branches), s.store.CommitHistory(ctx, "Land "+strings.Join(ids, ", "))); err != nil {
		s.log.Warnf("tidy up after the landing: %v", err)
	}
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
