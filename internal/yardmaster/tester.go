package yardmaster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"railyard/internal/bead"
	"railyard/internal/config"
	"railyard/internal/dbtime"
	"railyard/internal/proc"
	"railyard/internal/repo"
	"railyard/internal/runner"
	"railyard/internal/store"
	"railyard/internal/suite"
	"railyard/internal/transcript"
)

// freshness says how much of earlier runs a test may rest on.
type freshness int

const (
	warm  freshness = iota // an earlier pass of the tree stands, and build caches stay
	again                  // run it whatever happened before
	cold                   // and without the caches, so that no other candidate's files decide
)

// trial is a commit to test.
type trial struct {
	freshness
	commit repo.Commit
	tree   string
	tracks []config.Track
	beads  []*bead.Bead
}

// tester runs suites in the yardmaster's own warm checkout.
type tester struct {
	*master
	scratch *repo.Scratch
	// suspect is the bead that was blamed last, if no suite has passed since.
	suspect string
	// failed holds the trees and suites that have failed in this train. Only their passing
	// is a flake: after a longer time, someone may have mended the machine.
	failed map[[2]string]bool
	// records are written beside the landing, and awaited before the next run.
	records sync.WaitGroup
}

func newTester(m *master) *tester {
	return &tester{master: m, scratch: m.yard.Repo.Scratch("merge"), failed: map[[2]string]bool{}}
}

func (t *tester) finish() { t.records.Wait() }

// distinctSuites keeps one track for each set of commands, and none that has no tests.
func distinctSuites(tracks []config.Track) []config.Track {
	seen := map[string]bool{}
	return slices.DeleteFunc(tracks, func(track config.Track) bool {
		repeat := seen[suite.Digest(track)]
		seen[suite.Digest(track)] = true
		return repeat || track.Test == config.NoTest
	})
}

// run returns the first suite that fails, or nil if all pass. Only exit statuses decide.
func (t *tester) run(ctx context.Context, tr trial) (*suite.Failure, error) {
	t.finish()
	checkedOut := false
	for _, track := range tr.tracks {
		earlier, err := t.store.TestResults(ctx, tr.tree, suite.Digest(track))
		if err != nil {
			return nil, err
		}
		if tr.freshness == warm && slices.Contains(earlier, store.TestPassed) {
			continue
		}
		if !checkedOut {
			if err := checkOut(ctx, t.scratch, tr.commit, tr.freshness == cold || t.yard.Config().Merge.Clean); err != nil {
				return nil, err
			}
			checkedOut = true
		}
		err = t.runSuite(ctx, tr, track)
		tried := [2]string{tr.tree, suite.Digest(track)}
		if failure, ok := errors.AsType[*suite.Failure](err); ok {
			t.failed[tried] = true
			return failure, nil
		}
		if err == nil && t.failed[tried] {
			err = t.flaked(ctx, tr, track)
		}
		if err != nil {
			return nil, err
		}
		t.suspect = ""
	}
	if checkedOut {
		// Without this the next build is merely cold.
		t.records.Go(func() { _ = t.scratch.Keep(ctx) })
	}
	return nil, nil
}

func checkOut(ctx context.Context, scratch *repo.Scratch, c repo.Commit, cold bool) error {
	if err := proc.Sweep(scratch.Record()); err != nil {
		return err
	}
	return scratch.Checkout(ctx, c, cold)
}

func (t *tester) runSuite(ctx context.Context, tr trial, track config.Track) error {
	record := store.TestRun{
		ID: store.NewID("test"), Tree: tr.tree, Suite: suite.Digest(track), Track: track.Name,
		Beads: []string{}, Result: store.Testing, StartedAt: dbtime.Now().UTC(),
	}
	for _, b := range tr.beads {
		record.Beads = append(record.Beads, b.ID)
	}
	t.log.Infof("testing %s on %s %v", track.Name, tr.commit.Short(), record.Beads)
	output := transcript.New(t.yard, record.ID)
	ended := make(chan error, 1)
	t.records.Go(func() { t.keepRecord(ctx, record, output, ended) })
	err := suite.Run(ctx, suite.Place{Yard: t.yard, Path: t.scratch.Path(), Record: t.scratch.Record(), Output: output}, track)
	ended <- err
	return err
}

// announceAfter spares a suite that ends at once the write that shows it in `ry queue`.
const announceAfter = 50 * time.Millisecond

func (t *tester) keepRecord(ctx context.Context, r store.TestRun, output *transcript.Writer, ended <-chan error) {
	ctx, cancel := runner.Afterwards(ctx)
	defer cancel()
	var outcome, err error
	select {
	case outcome = <-ended:
	case <-time.After(announceAfter):
		err = t.store.SaveTestRun(ctx, new(r))
		outcome = <-ended
	}
	r.Seconds, r.Result = dbtime.Since(r.StartedAt).Seconds(), store.TestStopped
	if _, failed := errors.AsType[*suite.Failure](outcome); failed {
		r.Result = store.TestFailed
	} else if outcome == nil {
		r.Result = store.TestPassed
	}
	if err := errors.Join(err, output.Close(ctx), t.store.SaveTestRun(ctx, &r)); err != nil {
		t.log.Warnf("record the test run: %v", err)
	}
}

func (t *tester) flaked(ctx context.Context, tr trial, track config.Track) error {
	message := fmt.Sprintf("the tests of track %s are flaky: `%s` failed and then passed on the same files (%s); nobody was charged",
		track.Name, track.Test, tr.commit.Short())
	t.log.Warn(message)
	return t.store.Flaked(ctx, message)
}
