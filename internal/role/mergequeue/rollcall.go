package mergequeue

import (
	"context"
	"errors"
	"slices"

	"railyard/internal/config"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/guard"
	"railyard/internal/rules/testreport"
	"railyard/internal/rules/train"
	"railyard/internal/store"
)

// A roll call comes before each landing. It compares the names of the tests that ran with the cars and without them, and
// so finds a test that no longer runs, however that was brought about. It rarely needs a run of its own.

// errRollCall means that a landing waits for a run that the roll call has started.
var errRollCall = errors.New("the roll call waits for a run of the tests")

// rollCall is the roll call of one suite.
type rollCall struct {
	*line
	suite   train.Suite
	track   config.Track
	guarded bool // with the guard off, it holds nobody and starts no run
}

// callRoll returns nil if the first k cars may land. If it has sent one to review, it returns store.ErrQueueChanged.
func (l *line) callRoll(ctx context.Context, k int, suites []train.Suite) error {
	rosters := &l.queue.Tester.Rosters
	rosters.keepOnly(func(tree train.Tree) bool {
		return tree == l.tree || slices.ContainsFunc(l.cars, func(c car) bool { return train.Tree(c.Tree) == tree })
	})
	for _, s := range suites {
		track, _ := trackOf(l.queue.config, s) // the suites come from this config
		call := rollCall{l, s, track, slices.Contains(l.queue.config.Merge.Guard, bead.GuardTests)}
		if err := call.begin(ctx, k); err != nil {
			return err
		}
	}
	return nil
}

func (c rollCall) begin(ctx context.Context, k int) error {
	after, known := c.roster(k)
	if known && !after.whole {
		return nil // the suite does not name its tests
	}
	if _, baseKnown := c.roster(0); !baseKnown || !known {
		// The names from the last landing stand in for the base's, unless some of them are missing now.
		landed := c.queue.Tester.Rosters.landed(c.suite)
		if !known && landed == nil {
			return nil // its pass is remembered from an earlier time, and nothing says that it names its tests
		}
		if known && landed != nil {
			if gone, err := c.vanished(ctx, landed, after.tests, 0, k); len(gone) == 0 || err != nil {
				return err
			}
		}
	}
	return c.compare(ctx, 0, k)
}

// compare looks for tests that vanish between two prefixes, and halves the range until it has the car that is the cause.
func (c rollCall) compare(ctx context.Context, from, to int) error {
	suspects := slices.DeleteFunc(slices.Clone(c.cars[from:to]), func(car car) bool { return mayDropTests(car.bead) })
	if len(suspects) == 0 {
		return nil
	}
	before, knownBefore := c.roster(from)
	after, knownAfter := c.roster(to)
	switch {
	case !knownAfter:
		return c.run(ctx, to)
	case !after.whole:
		return nil
	case !knownBefore:
		return c.run(ctx, from)
	}
	gone, err := c.vanished(ctx, before.tests, after.tests, from, to)
	if len(gone) == 0 || err != nil {
		return err
	}
	if to-from == 1 {
		return c.hold(ctx, suspects, gone)
	}
	middle := (from + to) / 2
	switch between, known := c.roster(middle); {
	case !known:
		return c.run(ctx, middle)
	case !between.whole: // the cars pass only together
		return c.hold(ctx, suspects, gone)
	}
	if err := c.compare(ctx, from, middle); err != nil {
		return err
	}
	return c.compare(ctx, middle, to)
}

// mayDropTests reports whether a person has agreed that a bead weakens the tests.
func mayDropTests(b *bead.Bead) bool {
	return isPlainRevert(b) || b.Approved == b.Commit && len(b.Flow.Findings.Of([]bead.Guard{bead.GuardTests})) > 0
}

func (c rollCall) roster(k int) (roster, bool) {
	return c.queue.Tester.Rosters.of(c.plan().TreeAt(k), c.suite)
}

// run has the suite run on a prefix, to learn the names of its tests.
func (c rollCall) run(ctx context.Context, k int) error {
	if !c.guarded {
		return nil
	}
	c.test(ctx, []train.Job{{Prefix: k, Trial: train.Trial{Tree: c.plan().TreeAt(k), Suite: c.suite, Freshness: train.Rerun}}})
	return errRollCall
}

// vanished leaves out the tests that the cars rename or delete in plain sight, since the guard has judged that already.
func (c rollCall) vanished(ctx context.Context, before, after []testreport.Test, from, to int) ([]testreport.Test, error) {
	gone := guard.Vanished(before, after)
	if len(gone) == 0 {
		return nil, nil
	}
	change, err := c.queue.inspector().Read(ctx, c.commitAt(from), c.commitAt(to))
	return guard.Unexplained(gone, change), err
}

func (c rollCall) hold(ctx context.Context, cars []car, gone []testreport.Test) error {
	q := c.queue
	finding := guard.NoLongerRun(c.track.Name, gone)
	finding.Message = q.Secrets.Mask(finding.Message)
	for _, b := range beadsOf(cars) {
		if err := q.recordFindings(ctx, b, append(b.Flow.Findings.Without(bead.Findings{finding}), finding)); err != nil {
			return err
		}
		if !c.guarded {
			continue
		}
		why := heldByGuards(q.config, b)
		q.Log.Infof("%s waits for review: %s", b.ID, why)
		if err := q.Store.AskReview(ctx, b, why); err != nil {
			return err
		}
	}
	if c.guarded {
		return store.ErrQueueChanged
	}
	return nil
}

// noteLanded keeps the names of the tests that ran on the base's new tip.
func (l *line) noteLanded(suites []train.Suite) {
	for _, s := range suites {
		if err := l.queue.Tester.Rosters.land(l.tree, s); err != nil {
			l.queue.Log.Warnf("keep the names of the tests: %v", err)
		}
	}
}
