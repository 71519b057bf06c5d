package mergequeue

import (
	"context"
	"fmt"
	"slices"
	"time"

	"railyard/internal/git/repo"
	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/train"
	"railyard/internal/store"
)

// redPoll is how often a red base is asked whether it has moved.
const redPoll = 3 * time.Second

// redBase is a base whose own tests fail. No bead is charged an attempt on it, and each waiting bead is tried alone
// once, since that bead may be the one that fixes the base.
type redBase struct {
	tip       repo.Commit
	suite     train.Suite
	why       string
	tried     map[int64]bool // by place in the queue
	failures  int
	retestAt  time.Time
	retesting bool
}

// backOff keeps a slow suite from running all night on a base that nobody mends.
func (r *redBase) backOff() {
	r.failures++
	r.retesting, r.retestAt = false, time.Now().Add(bead.Backoff(r.failures, 5*time.Second, 30*time.Minute))
}

func (l *line) turnRed(ctx context.Context, t *trial) error {
	q := l.queue
	why := fmt.Sprintf("the base branch %s fails its own tests, so only a bead that passes them can land: %s", l.base, t.failure.Evidence(2<<10))
	q.Log.Warn(why)
	q.red, q.cleared, q.failing = &redBase{tip: l.tip, suite: t.Suite, why: why, tried: map[int64]bool{}}, false, t.Suite
	q.red.backOff()
	// A bead that has already failed alone is not tried again.
	q.Tester.forget(func(r train.Run) bool { return r.Tree == l.tree || r.Result == train.Running })
	return q.Store.Raise(ctx, alert.BaseScope, alert.RedBase, why)
}

// turnGreen ends the alert once a landing has passed the suite that failed.
func (l *line) turnGreen(ctx context.Context, passed []train.Suite) error {
	if l.queue.cleared || l.queue.failing != "" && !slices.Contains(passed, l.queue.failing) {
		return nil
	}
	err := l.queue.Store.Clear(ctx, alert.BaseScope)
	l.queue.cleared = err == nil
	return err
}

// onRedBase takes one step: it tries the next bead alone, or tests the base again if that is due.
func (l *line) onRedBase(ctx context.Context, lineup store.Lineup) (wait time.Duration, err error) {
	q := l.queue
	if _, known := trackOf(q.config, q.red.suite); !known || l.tip != q.red.tip {
		if l.tip == q.red.tip {
			q.failing = ""
		}
		return 0, l.leaveRed(ctx)
	}
	if err := l.fetch(ctx, nil); err != nil {
		return 0, err
	}
	l.trim(lineup)
	if err := l.takeResults(ctx); err != nil {
		return 0, err
	}
	untried := func(b *bead.Bead) bool { return !q.red.tried[b.QueueSeq] && len(lineup.Blockers[b.ID]) == 0 }
	if i := slices.IndexFunc(lineup.Beads, untried); i >= 0 {
		return l.tryAlone(ctx, lineup.Beads[i])
	}
	// Every bead that was tried has been held, so one that is not held now was released by a person.
	asked := slices.ContainsFunc(lineup.Beads, func(b *bead.Bead) bool { return q.red.tried[b.QueueSeq] && !b.Held })
	if asked || q.red.retesting || time.Now().After(q.red.retestAt) {
		if wait, err := l.retestBase(ctx); wait > 0 || err != nil || q.red == nil {
			return wait, err
		}
	}
	l.test(ctx, nil)
	q.retryAt = time.Now().Add(redPoll)
	return redPoll, q.Store.Delay(ctx, lineup.Beads, q.red.why, true)
}

// leaveRed starts afresh. The failures so far were the base's, and say nothing about the beads.
func (l *line) leaveRed(ctx context.Context) error {
	l.queue.red = nil
	l.queue.Tester.forgetAll()
	return l.queue.delayAll(ctx, "", false)
}

// retestBase returns a time to wait until the base's run has ended.
func (l *line) retestBase(ctx context.Context) (time.Duration, error) {
	q := l.queue
	if !q.red.retesting {
		q.Tester.forgetAll()
		q.red.retesting = true
	}
	switch l.verdict(ctx, 0, []train.Suite{q.red.suite}, train.Rerun) {
	case train.Running:
		return lookAgain, nil
	case train.Failed:
		q.red.backOff()
		return 0, nil
	}
	if err := q.Store.Clear(ctx, alert.BaseScope); err != nil {
		return 0, err
	}
	return 0, l.leaveRed(ctx)
}

// tryAlone lands a bead if it passes on the red base, and holds it otherwise.
func (l *line) tryAlone(ctx context.Context, b *bead.Bead) (time.Duration, error) {
	q := l.queue
	l.cars = l.cars[:min(len(l.cars), 1)]
	if !holds(l.cars, b.ID) {
		l.cars = nil
		if stays, err := l.inspect(ctx, b, []*bead.Bead{b}); !stays || err != nil {
			return 0, err
		}
		if stays, err := l.addCar(ctx, b); !stays || err != nil {
			return 0, err
		}
	}
	// A bead that needs the base's failing suite only because an earlier train failed it did not break it.
	suites := slices.DeleteFunc(suitesOf(l.tracksOf(l.cars[0])), func(s train.Suite) bool { return s == q.red.suite && !l.touches(l.cars[0], s) })
	switch l.verdict(ctx, 1, suites, train.Remembered) {
	case train.Running:
		return lookAgain, nil
	case train.Passed:
		return 0, l.land(ctx, 1, suites)
	}
	q.red.tried[b.QueueSeq] = true
	return 0, q.Store.Delay(ctx, []*bead.Bead{b}, q.red.why, true)
}

// verdict runs whole suites on a prefix, one after another, and says how that stands.
func (l *line) verdict(ctx context.Context, k int, suites []train.Suite, how train.Freshness) train.Result {
	for _, s := range suites {
		trial := train.Trial{Tree: l.plan().TreeAt(k), Suite: s, Freshness: how}
		result := train.Running
		for _, r := range l.queue.Tester.runs() {
			if r.Same(trial) {
				result = r.Result
			}
		}
		if result == train.Running {
			l.test(ctx, []train.Job{{Prefix: k, Trial: trial}})
		}
		if result != train.Passed {
			return result
		}
	}
	return train.Passed
}
