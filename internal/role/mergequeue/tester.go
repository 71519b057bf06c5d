package mergequeue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"railyard/internal/config"
	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/testreport"
	"railyard/internal/rules/train"
	"railyard/internal/store"
	"railyard/internal/sys/clock"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard/suite"
)

// Tester runs suites side by side, and remembers how they ended. Only one goroutine may call its methods.
type Tester struct {
	Parts
	Suites  suite.Runner
	Rosters Rosters
	// Ended is called from another goroutine whenever a run has a result.
	Ended func()

	trials  []*trial // those that run, and those whose result may still matter
	slots   []*trial // the latest in each slot
	started int
	flaky   []testreport.Test

	lastTrain time.Time     // when the newest whole run began
	usual     time.Duration // how long the latest whole pass took
}

// order is a run that the queue wants.
type order struct {
	train.Trial
	commit repo.Commit
	track  config.Track
	beads  []*bead.Bead // whose work the commit adds to the base
}

// trial is an order that has been started.
type trial struct {
	order
	run     train.Run
	id      string // of its record and its log
	slot    int    // from 1
	began   time.Time
	failure *suite.Failure

	stop    context.CancelFunc
	outcome chan outcome
	done    chan struct{} // closed once its record is stored and its checkout is free
}

// outcome is how a trial ended. Its error is nil for a pass, and a *suite.Failure for a failure.
type outcome struct {
	err        error
	remembered bool // nothing ran, since the tree had passed before
}

func (t *trial) running() bool { return t.run.Result == train.Running }

// follow stops the runs that are not among the orders, and starts the orders that do not run yet.
func (t *Tester) follow(ctx context.Context, orders []order) {
	t.forget(func(r train.Run) bool {
		return r.Result == train.Running && !slices.ContainsFunc(orders, func(o order) bool { return o.Same(r.Trial) })
	})
	for _, o := range orders {
		if !slices.ContainsFunc(t.trials, func(tr *trial) bool { return tr.running() && o.Same(tr.Trial) }) {
			t.start(ctx, o)
		}
	}
}

// start runs an order in the first slot that is free, as soon as the run before it there has cleared up.
func (t *Tester) start(ctx context.Context, o order) {
	i := slices.IndexFunc(t.slots, func(last *trial) bool { return !last.running() || !slices.Contains(t.trials, last) })
	var before <-chan struct{}
	if i < 0 {
		i, t.slots = len(t.slots), append(t.slots, nil)
	} else {
		before = t.slots[i].done
	}
	t.started++
	tr := &trial{
		order: o, run: train.Run{Trial: o.Trial, Number: t.started}, id: store.NewID("test"), slot: i + 1, began: time.Now(),
		outcome: make(chan outcome, 1), done: make(chan struct{}),
	}
	record := store.TestRun{ID: tr.id, Tree: string(o.Tree), Track: o.track.Name, Slot: tr.slot, NarrowedTo: o.Only, Result: store.Testing}
	for _, b := range o.beads {
		tr.run.Work, record.Beads = append(tr.run.Work, b.Commit), append(record.Beads, b.ID)
	}
	if o.Whole() {
		record.Suite, t.lastTrain = string(o.Suite), tr.began
	}
	wanted, stop := context.WithCancel(ctx)
	tr.stop, t.slots[i], t.trials = stop, tr, append(t.trials, tr)
	go func() {
		defer close(tr.done)
		defer stop()
		if before != nil {
			<-before
		}
		t.perform(ctx, wanted, tr, record)
	}()
}

// busy reports whether any run is under way.
func (t *Tester) busy() bool { return slices.ContainsFunc(t.trials, (*trial).running) }

// hasResult reports whether collect would return anything.
func (t *Tester) hasResult() bool {
	return slices.ContainsFunc(t.trials, func(tr *trial) bool { return len(tr.outcome) > 0 })
}

// collect returns the trials that have ended since the last call. One that could not be run is forgotten, and gives an error.
func (t *Tester) collect() (ended []*trial, err error) {
	for _, tr := range slices.Clone(t.trials) {
		if len(tr.outcome) == 0 {
			continue
		}
		o := <-tr.outcome
		switch {
		case o.remembered:
			tr.run.Result, tr.run.Number = train.Passed, 0
		case o.err == nil:
			tr.run.Result = train.Passed
			if tr.Whole() {
				t.usual = time.Since(tr.began)
			}
		case errors.As(o.err, &tr.failure):
			tr.run.Result = train.Failed
			if tr.failure.Narrowable {
				tr.run.Failures = tr.failure.Tests
			}
		default:
			t.trials, err = slices.DeleteFunc(t.trials, func(other *trial) bool { return other == tr }), errors.Join(err, o.err)
			continue
		}
		ended = append(ended, tr)
	}
	return ended, err
}

// forget drops runs, and stops those of them that are under way.
func (t *Tester) forget(unwanted func(train.Run) bool) {
	t.trials = slices.DeleteFunc(t.trials, func(tr *trial) bool {
		if !unwanted(tr.run) {
			return false
		}
		tr.stop()
		return true
	})
}

func (t *Tester) forgetAll() { t.forget(func(train.Run) bool { return true }) }

// finish stops every run, and waits until each has cleared up.
func (t *Tester) finish() {
	t.forgetAll()
	for _, last := range t.slots {
		<-last.done
	}
}

func (t *Tester) runs() []train.Run {
	runs := make([]train.Run, len(t.trials))
	for i, tr := range t.trials {
		runs[i] = tr.run
	}
	return runs
}

// trialOf returns the trial behind a failed run.
func (t *Tester) trialOf(r train.Run) *trial {
	return t.trials[slices.IndexFunc(t.trials, func(tr *trial) bool { return tr.run.Number == r.Number })]
}

// failedInFolder reports whether a suite has really run and failed.
func (t *Tester) failedInFolder(s train.Suite) bool {
	return slices.ContainsFunc(t.trials, func(tr *trial) bool { return tr.Suite == s && tr.failure != nil && !tr.failure.NoFolder })
}

// untilNextTrain spaces the trains evenly over the slots. Otherwise the first few beads would each take a slot, and the
// rest would wait for a whole run of the suite.
func (t *Tester) untilNextTrain(slots int) time.Duration {
	return t.usual/time.Duration(slots) - time.Since(t.lastTrain)
}

// flakeMemory is how long a test counts as flaky after its last flake.
const flakeMemory = 14 * 24 * time.Hour

// takeOver reads what earlier yardmasters have learned, and closes the records of their runs.
func (t *Tester) takeOver(ctx context.Context) error {
	known, err := t.Store.FlakyTests(ctx, clock.Now().Add(-flakeMemory))
	for _, f := range known {
		t.flaky = append(t.flaky, f.Test)
	}
	return errors.Join(err, t.Store.StopTestRuns(ctx))
}

// noteFlake records a flake if a pass is the first to contradict a failure.
func (t *Tester) noteFlake(ctx context.Context, pass *trial) error {
	i := slices.IndexFunc(t.trials, func(earlier *trial) bool {
		known := slices.ContainsFunc(t.trials, func(other *trial) bool { return other != pass && other.run.Contradicts(earlier.run) })
		// A narrow run that fails without naming a test may only show that the command for narrow runs is broken.
		return pass.run.Contradicts(earlier.run) && !known && (earlier.Whole() || len(earlier.run.Failures) > 0)
	})
	if i < 0 {
		return nil
	}
	failed, what := t.trials[i], "`"+pass.track.Test+"`"
	var tests []testreport.Test
	var names []string
	for _, f := range failed.failure.Tests[:min(len(failed.failure.Tests), mostNamedTests)] {
		if pass.Whole() || slices.Contains(pass.Only, f.Test) {
			tests, names = append(tests, f.Test), append(names, f.String())
		}
	}
	if len(names) > 0 {
		what = safetext.Short(strings.Join(names, ", "), 300)
	}
	message := fmt.Sprintf("the tests of track %s are flaky: %s failed and then passed on the same files (%s); nobody was charged", pass.track.Name, what, pass.commit.Short())
	t.Log.Warn(message)
	t.flaky = append(t.flaky, tests...)
	return t.Store.Flaked(ctx, message, pass.track.Name, tests)
}
