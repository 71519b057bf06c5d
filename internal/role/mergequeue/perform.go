package mergequeue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"railyard/internal/config"
	"railyard/internal/git/repo"
	"railyard/internal/rules/testreport"
	"railyard/internal/rules/train"
	"railyard/internal/store"
	"railyard/internal/sys/clock"
	"railyard/internal/sys/loop"
	"railyard/internal/sys/proc"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard/suite"
	"railyard/internal/yard/transcript"
)

// perform runs one trial in its slot, for as long as wanted lasts. It runs beside the queue, and hands in the outcome
// before it clears up, so that a landing need not wait for that. Only exit statuses decide.
func (t *Tester) perform(ctx, wanted context.Context, tr *trial, record store.TestRun) {
	report := func(o outcome) {
		tr.outcome <- o
		t.Ended()
	}
	if tr.Freshness == train.Remembered {
		earlier, err := t.Store.TestResults(wanted, record.Tree, record.Suite)
		if err != nil || slices.Contains(earlier, store.TestPassed) {
			report(outcome{err: err, remembered: err == nil})
			return
		}
	}
	t.Log.Infof("testing %s on %s %v%s", record.Track, tr.commit.Short(), record.Beads, describeNarrowing(tr.Only))
	record.StartedAt = clock.Now().UTC()
	output := transcript.New(t.Store, t.Secrets, t.Settings.Config().Logs, record.ID)
	ended, recorded := make(chan error, 1), make(chan struct{})
	go func() {
		defer close(recorded)
		t.keepRecord(ctx, record, output, ended)
	}()
	keepCaches := func() {}
	var ran []testreport.Test
	err := t.Suites.Run(wanted, t.scratchFor(tr.track, tr.slot), tr.commit, tr.track, suite.Options{
		Cold: tr.Freshness == train.Cold || t.Settings.Config().Merge.Clean, Only: tr.Only, Output: output,
		Passed: func(keep func()) { keepCaches = keep },
		Ran:    func(tests []testreport.Test) { ran = append([]testreport.Test{}, tests...) },
	})
	t.Rosters.note(tr.Trial, ran, err)
	ended <- err
	report(outcome{err: err})
	keepCaches()
	<-recorded
}

func describeNarrowing(only []testreport.Test) string {
	if only == nil {
		return ""
	}
	return fmt.Sprintf(", only %s", safetext.Short(fmt.Sprint(only), 200))
}

// announceAfter is how long a suite runs before it is shown in `ry queue`, which saves a write if it ends at once.
const announceAfter = 50 * time.Millisecond

// A test run's record holds this many of its failed tests, and this much of each one's output. Its log has the rest.
const (
	mostRecordedTests = 50
	recordedBytes     = 8 << 10
)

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
	if failure, failed := errors.AsType[*suite.Failure](outcome); failed {
		r.Result = store.TestFailed
		for _, test := range failure.Tests[:min(len(failure.Tests), mostRecordedTests)] {
			test.Output = safetext.Tail(test.Output, recordedBytes)
			r.Failed = append(r.Failed, test)
		}
	} else if outcome == nil {
		r.Result = store.TestPassed
	}
	if err := errors.Join(err, output.Close(ctx), t.Store.SaveTestRun(ctx, &r)); err != nil {
		t.Log.Warnf("record the test run: %v", err)
	}
}

const scratchPrefix = "merge"

// scratchFor gives each suite a checkout of its own in each slot, so that no run's files decide another's result.
// It is named by the suite's commands, so that a changed command starts without the caches of the old one.
func (t *Tester) scratchFor(track config.Track, slot int) *repo.Scratch {
	return t.Repo.Scratch(fmt.Sprintf("%s-%.8s-%d", scratchPrefix, suiteOf(track), slot))
}

// removeUnused removes the checkouts of suites and slots that the config no longer has, after stopping the runs in them.
func (t *Tester) removeUnused(c *config.Config) (err error) {
	unused := func(tr *trial) bool {
		_, known := trackOf(c, tr.Suite)
		return !known || tr.slot > c.Merge.Slots
	}
	for _, last := range t.slots {
		if unused(last) {
			t.forget(func(r train.Run) bool { return r.Number == last.run.Number })
			<-last.done
		}
	}
	t.slots = t.slots[:min(len(t.slots), c.Merge.Slots)]
	t.forget(func(r train.Run) bool { _, known := trackOf(c, r.Suite); return !known })
	used := map[string]bool{}
	for _, track := range c.Tracks {
		for slot := range c.Merge.Slots {
			used[t.scratchFor(track, slot+1).Path()] = true
		}
	}
	for _, scratch := range t.Repo.Scratches(scratchPrefix) {
		if !used[scratch.Path()] {
			err = errors.Join(err, proc.Sweep(scratch.Record()), scratch.Remove())
		}
	}
	return err
}
