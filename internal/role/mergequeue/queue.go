// Package mergequeue merges finished beads onto the base, has the result tested, and lands what passes.
//
// Package train decides what to test and whom to blame. A Tester runs the suites, and a Lander
// either pushes the tested commit or opens a pull request.
package mergequeue

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.uber.org/zap"

	"railyard/internal/config"
	"railyard/internal/git/repo"
	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/train"
	"railyard/internal/store"
	"railyard/internal/yard/secrets"
	"railyard/internal/yard/settings"
)

var (
	// ErrPaused means that nothing may land until `ry resume`.
	ErrPaused        = errors.New("the yard is paused")
	errConfigChanged = errors.New("the config has changed under the train")
)

// Parts are what the merge queue uses of a yard.
type Parts struct {
	Store    *store.Store // the yardmaster's, which refuses writes once the lease is lost
	Repo     *repo.Repo
	Settings *settings.Live
	Secrets  *secrets.Secrets
	Log      *zap.SugaredLogger
	// Row returns the yard's row as the yardmaster has last read it.
	Row func() store.Yard
}

// Queue works through the beads that wait to be merged.
type Queue struct {
	Parts
	Tester *Tester
	// Lander returns the lander for a merge mode.
	Lander func(config.MergeMode) Lander
	// Settler regenerates the files of a conflict, where the config says how.
	Settler *repo.Settler
	// Only names the one bead to consider, for `ry switch`.
	Only string

	config   *config.Config // under which the line was built
	line     *line          // nil if it must be built anew
	sentBack []string       // the latest beads that have gone back to an agent
	sizer    train.Sizer
	refusals refusals
	red      *redBase    // nil while the base is not known to fail
	failing  train.Suite // the suite that the base last failed
	tookOver bool
	examined examined

	// An obstacle is anything outside the beads that keeps them from landing.
	obstacles int
	gaveUp    bool // the beads are held until a person acts, or the obstacle goes
	retryAt   time.Time
	cleared   bool // no alert of the queue's is standing
}

// lookAgain is how long a queue that waits for a run or an agent goes without news before it looks by itself.
const lookAgain = 5 * time.Second

func (q *Queue) lander() Lander { return q.Lander(q.Settings.Config().Merge.Mode) }

// takeOver shuts out a predecessor as soon as the lease is won. If that fails, the first landing tries again and says why.
func (q *Queue) takeOver(ctx context.Context) {
	if q.tookOver {
		return
	}
	q.tookOver = true
	_ = q.lander().ShutOutEarlier(ctx)
	if err := q.Tester.takeOver(ctx); err != nil {
		q.Log.Warnf("read the earlier test runs: %v", err)
	}
}

// Advance does all that can be done now, and returns how long to wait for news before the next call. That is 0 once the
// queue is empty. The suites that it has started run on meanwhile, until ctx ends or Close is called.
func (q *Queue) Advance(ctx context.Context) (time.Duration, error) {
	q.takeOver(ctx)
	for ctx.Err() == nil && !q.Row().Paused {
		lineup, err := q.lineup(ctx)
		if err != nil {
			return 0, err
		}
		if len(lineup.Beads) == 0 {
			return 0, q.allClear(ctx)
		}
		if wait := time.Until(q.retryAt); wait > 0 && !q.isNew(lineup.Beads) {
			return wait, nil
		}
		q.retryAt = time.Time{}
		switch wait, err := q.round(ctx, lineup); {
		case err == nil && wait > 0:
			return wait, nil
		case errors.Is(err, errRollCall):
			return lookAgain, nil
		case err == nil, errors.Is(err, store.ErrQueueChanged), errors.Is(err, ErrPaused):
		case errors.Is(err, repo.ErrBaseMoved), errors.Is(err, errConfigChanged), errors.Is(err, errRefused):
			q.dropLine()
		case ctx.Err() != nil, store.IsUnavailable(err), errors.Is(err, store.ErrDeposed):
			return 0, err
		default:
			q.dropLine()
			if err := q.obstructed(ctx, err); err != nil {
				return 0, err
			}
		}
	}
	return 0, nil
}

// Close stops the suites that still run, and waits for them.
func (q *Queue) Close() {
	q.Tester.finish()
	q.dropLine()
}

func (q *Queue) dropLine() {
	if q.line != nil {
		q.line.git.Close()
		q.line = nil
	}
}

// lineup reads the beads that this queue is to consider.
func (q *Queue) lineup(ctx context.Context) (store.Lineup, error) {
	lineup, err := q.Store.Lineup(ctx, q.sentBack)
	if len(lineup.Beads) > 0 {
		q.sentBack = slices.DeleteFunc(q.sentBack, func(id string) bool {
			return slices.ContainsFunc(lineup.Beads, func(b *bead.Bead) bool { return b.ID == id })
		})
	}
	if q.Only != "" {
		lineup.Away = nil
		lineup.Beads = slices.DeleteFunc(lineup.Beads, func(b *bead.Bead) bool {
			return (b.ID != q.Only || len(lineup.Blockers[b.ID]) > 0) && !hasCandidate(b)
		})
	}
	return lineup, err
}

// noteSentBack has the queue look out for a bead, so that others can stay behind it.
func (q *Queue) noteSentBack(b *bead.Bead) {
	const most = 50
	q.sentBack = append(q.sentBack[max(len(q.sentBack)-most, 0):], b.ID)
}

// isNew reports whether a waiting queue has a bead that is not held: one that
// has just come, or that a person wants tried again.
func (q *Queue) isNew(queue []*bead.Bead) bool {
	return (q.obstacles == 0 || q.gaveUp) && slices.ContainsFunc(queue, func(b *bead.Bead) bool { return !b.Held })
}

// round takes one step. It returns how long to wait if there is nothing more to do for now.
func (q *Queue) round(ctx context.Context, lineup store.Lineup) (wait time.Duration, err error) {
	q.followConfig()
	if pushed := slices.DeleteFunc(slices.Clone(lineup.Beads), func(b *bead.Bead) bool { return !hasCandidate(b) }); len(pushed) > 0 {
		return 0, q.recover(ctx, pushed)
	}
	if q.line == nil {
		if q.line, err = q.openLine(ctx); err != nil {
			return 0, err
		}
	} else {
		q.line.fetched = false
	}
	if q.red != nil {
		return q.line.onRedBase(ctx, lineup)
	}
	return q.line.advance(ctx, lineup)
}

// recover makes sure that an earlier push is over, and then settles its beads.
func (q *Queue) recover(ctx context.Context, pushed []*bead.Bead) (err error) {
	q.dropLine()
	if err := q.Repo.AwaitLanding(ctx); err != nil {
		return err
	}
	if err := q.Lander(config.ModePush).ShutOutEarlier(ctx); err != nil {
		return err
	}
	if q.line, err = q.openLine(ctx); err != nil {
		return err
	}
	return q.line.recover(ctx, pushed)
}

// followConfig fixes the config for the next line.
func (q *Queue) followConfig() {
	q.Settings.Reload()
	if c := q.Settings.Config(); c != q.config {
		q.config = c
		q.dropLine()
		if err := q.Tester.removeUnused(c); err != nil {
			q.Log.Warnf("remove the checkouts of former suites: %v", err)
		}
	}
}

func hasCandidate(b *bead.Bead) bool { return b.Candidate != "" }

// obstructed backs off, and records the cause on every waiting bead. One failure may be temporary; the second raises the alert.
func (q *Queue) obstructed(ctx context.Context, cause error) error {
	q.obstacles++
	q.retryAt = time.Now().Add(bead.Backoff(q.obstacles, 250*time.Millisecond, alert.OutageWait))
	why := q.Secrets.Mask("nothing can land: " + cause.Error())
	q.Log.Warn(why)
	if q.obstacles > 1 {
		q.cleared = false
		if err := q.Store.Raise(ctx, alert.LandingScope, alert.CannotLand, why); err != nil {
			return err
		}
	}
	strikes := alert.Strikes
	// An outage usually passes. Someone who has typed `ry switch` should not have to wait for that.
	if errors.As(cause, new(*repo.Unreachable)) && q.Only == "" {
		strikes = alert.OutageStrikes
	}
	q.gaveUp = q.obstacles >= strikes
	return q.delayAll(ctx, why, q.gaveUp)
}

func (q *Queue) delayAll(ctx context.Context, why string, held bool) error {
	queue, err := q.Store.Queue(ctx)
	if err == nil {
		err = q.Store.Delay(ctx, queue, why, held)
	}
	if errors.Is(err, store.ErrQueueChanged) {
		return q.delayAll(ctx, why, held)
	}
	return err
}

// unobstructed ends the back-off after a landing has worked.
func (q *Queue) unobstructed(ctx context.Context) error {
	if q.obstacles == 0 && q.cleared {
		return nil
	}
	if err := q.Store.Clear(ctx, alert.LandingScope); err != nil {
		return err
	}
	if err := q.delayAll(ctx, "", false); err != nil {
		return err
	}
	q.obstacles = 0
	return nil
}

// allClear ends the queue's alerts once nothing waits behind them.
func (q *Queue) allClear(ctx context.Context) error {
	q.Tester.forgetAll()
	q.dropLine()
	q.red, q.obstacles, q.retryAt = nil, 0, time.Time{}
	q.refusals = refusals{named: q.refusals.named}
	if q.cleared || q.Only != "" {
		return nil
	}
	err := q.Store.Clear(ctx, alert.BaseScope, alert.LandingScope)
	q.cleared = err == nil
	return err
}
