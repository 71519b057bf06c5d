package mergequeue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"railyard/internal/config"
	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/train"
	"railyard/internal/store"
	"railyard/internal/sys/clock"
	"railyard/internal/sys/loop"
	"railyard/internal/sys/proc"
	"railyard/internal/yard/suite"
	"railyard/internal/yard/transcript"
)

// trial is a commit to test.
type trial struct {
	freshness train.Freshness
	commit    repo.Commit
	tree      string
	tracks    []config.Track
	beads     []*bead.Bead // whose work the commit adds to the base
	// waiting holds the beads that wait for the result. The trial is stopped if one of them leaves the queue.
	waiting []*bead.Bead
}

// Tester runs suites, each track's in a checkout of its own, so that no suite's files decide another's result.
type Tester struct {
	Parts
	Suites suite.Runner

	// failed holds the trees and suites that have failed in this train. A later pass counts as a flake only for these: after
	// a longer time, someone may have fixed the machine.
	failed map[[2]string]bool
	// records are written beside the landing, and awaited before the next run.
	records sync.WaitGroup
}

func (t *Tester) finish() { t.records.Wait() }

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
func (t *Tester) run(ctx context.Context, tr trial) (*suite.Failure, error) {
	for _, track := range tr.tracks {
		t.finish()
		earlier, err := t.Store.TestResults(ctx, tr.tree, suite.Digest(track))
		if err != nil {
			return nil, err
		}
		if tr.freshness == train.Remembered && slices.Contains(earlier, store.TestPassed) {
			continue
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
	}
	return nil, nil
}

const scratchPrefix = "merge"

// scratchFor names a suite's checkout by its digest, so that a changed command starts without the caches of the old one.
func (t *Tester) scratchFor(track config.Track) *repo.Scratch {
	return t.Repo.Scratch(scratchPrefix + "-" + suite.Digest(track)[:8])
}

// removeUnused removes the checkouts of suites that the config no longer has.
func (t *Tester) removeUnused(c *config.Config) (err error) {
	for _, scratch := range t.Repo.Scratches(scratchPrefix) {
		if !slices.ContainsFunc(c.Tracks, func(track config.Track) bool { return t.scratchFor(track).Path() == scratch.Path() }) {
			err = errors.Join(err, proc.Sweep(scratch.Record()), scratch.Remove())
		}
	}
	return err
}

// watch returns a context that ends once a run's result is no longer wanted, so that a hung test delays nobody.
func (t *Tester) watch(ctx context.Context, tr trial, track config.Track) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	var seen int64
	stopLooking := loop.Every(ctx, func() time.Duration { return time.Second }, func(ctx context.Context) {
		if !slices.ContainsFunc(t.Settings.Config().Tracks, func(now config.Track) bool { return suite.Digest(now) == suite.Digest(track) }) {
			cancel(errConfigChanged)
		}
		seq := t.Row().Seq
		if seq == seen {
			return
		}
		switch err := t.Store.StillQueued(ctx, tr.waiting); {
		case err == nil:
			seen = seq
		case errors.Is(err, store.ErrQueueChanged):
			cancel(err)
		}
	})
	return ctx, func() { stopLooking(); cancel(nil) }
}

func (t *Tester) runSuite(ctx context.Context, tr trial, track config.Track) error {
	record := store.TestRun{
		ID: store.NewID("test"), Tree: tr.tree, Suite: suite.Digest(track), Track: track.Name,
		Beads: []string{}, Result: store.Testing, StartedAt: clock.Now().UTC(),
	}
	for _, b := range tr.beads {
		record.Beads = append(record.Beads, b.ID)
	}
	t.Log.Infof("testing %s on %s %v", track.Name, tr.commit.Short(), record.Beads)
	output := transcript.New(t.Store, t.Secrets, t.Settings.Config().Logs, record.ID)
	ended := make(chan error, 1)
	t.records.Go(func() { t.keepRecord(ctx, record, output, ended) })
	wanted, stopWatching := t.watch(ctx, tr, track)
	defer stopWatching()
	err := t.Suites.Run(wanted, t.scratchFor(track), tr.commit, track, suite.Options{
		Cold: tr.freshness == train.Cold || t.Settings.Config().Merge.Clean, Output: output, Passed: t.records.Go,
	})
	if err != nil && wanted.Err() != nil {
		err = context.Cause(wanted)
	}
	ended <- err
	return err
}

// announceAfter is how long a suite runs before it is shown in `ry queue`, which saves a write if it ends at once.
const announceAfter = 50 * time.Millisecond

func (t *Tester) keepRecord(ctx context.Context, r store.TestRun, output *transcript.Writer, ended <-chan error) {
	ctx, cancel := loop.CleanupContext(ctx)
	defer cancel()
	var outcome, err error
	select {
	case outcome = <-ended:
	case <-time.After(announceAfter):
		err = t.Store.SaveTestRun(ctx, new(r))
		outcome = <-ended
	}
	r.Seconds, r.Result = clock.Since(r.StartedAt).Seconds(), store.TestStopped
	if _, failed := errors.AsType[*suite.Failure](outcome); failed {
		r.Result = store.TestFailed
	} else if outcome == nil {
		r.Result = store.TestPassed
	}
	if err := errors.Join(err, output.Close(ctx), t.Store.SaveTestRun(ctx, &r)); err != nil {
		t.Log.Warnf("record the test run: %v", err)
	}
}

func (t *Tester) flaked(ctx context.Context, tr trial, track config.Track) error {
	message := fmt.Sprintf("the tests of track %s are flaky: `%s` failed and then passed on the same files (%s); nobody was charged",
		track.Name, track.Test, tr.commit.Short())
	t.Log.Warn(message)
	return t.Store.Flaked(ctx, message)
}
