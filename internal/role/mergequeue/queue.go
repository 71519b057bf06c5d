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
	"railyard/internal/git/merge"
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

// Queue works through the beads that wait to be merged, one train at a time.
type Queue struct {
	Parts
	Tester *Tester
	// Lander returns the lander for a merge mode.
	Lander func(config.MergeMode) Lander
	// Only names the one bead to consider, for `ry switch`.
	Only string

	config   *config.Config // of the latest train
	sizer    train.Sizer
	refusals refusals
	red      *redBase // nil while the base is not known to fail
	failing  string   // the digest of the suite that the base last failed
	tookOver bool

	// An obstacle is anything outside the beads that keeps them from landing.
	obstacles int
	gaveUp    bool // the beads are held until a person acts, or the obstacle goes
	retryAt   time.Time
	cleared   bool // no alert of the queue's is standing
}

func (q *Queue) lander() Lander { return q.Lander(q.Settings.Config().Merge.Mode) }

// takeOver shuts out a predecessor as soon as the lease is won. If that fails, the first landing tries again and says why.
func (q *Queue) takeOver(ctx context.Context) {
	if !q.tookOver {
		_ = q.lander().ShutOutEarlier(ctx)
	}
	q.tookOver = true
}

// Drain runs trains until the queue is empty or must wait, and returns for how long.
func (q *Queue) Drain(ctx context.Context) (time.Duration, error) {
	defer q.Tester.finish()
	q.takeOver(ctx)
	for ctx.Err() == nil && !q.Row().Paused {
		queue, err := q.Store.Landable(ctx)
		if err != nil {
			return 0, err
		}
		if q.Only != "" {
			queue = slices.DeleteFunc(queue, func(b *bead.Bead) bool { return b.ID != q.Only && b.Candidate == "" })
		}
		if len(queue) == 0 {
			return 0, q.allClear(ctx)
		}
		if wait := time.Until(q.retryAt); wait > 0 && !q.isNew(queue) {
			return wait, nil
		}
		switch wait, err := q.round(ctx, queue); {
		case errors.Is(err, store.ErrQueueChanged), errors.Is(err, repo.ErrBaseMoved), errors.Is(err, ErrPaused),
			errors.Is(err, errConfigChanged), errors.Is(err, errRefused):
		case ctx.Err() != nil, store.IsUnavailable(err), errors.Is(err, store.ErrDeposed):
			return 0, err
		case err != nil:
			if err := q.obstructed(ctx, err); err != nil {
				return 0, err
			}
		default:
			q.retryAt = time.Now().Add(wait)
		}
	}
	return 0, nil
}

// isNew reports whether a waiting queue has a bead that is not held: one that
// has just come, or that a person wants tried again.
func (q *Queue) isNew(queue []*bead.Bead) bool {
	return (q.obstacles == 0 || q.gaveUp) && slices.ContainsFunc(queue, func(b *bead.Bead) bool { return !b.Held })
}

// round is one train, or one step on a red base.
func (q *Queue) round(ctx context.Context, queue []*bead.Bead) (wait time.Duration, err error) {
	q.Settings.Reload()
	q.Tester.failed = map[[2]string]bool{}
	q.followConfig()
	batch := q.refusals.choose(queue)
	batch = batch[:min(len(batch), q.sizer.Size(q.config.Merge.Batch))]
	batch = batch[:min(len(batch), q.lander().MostBeads())]
	if q.red != nil {
		batch = q.red.untried(queue)
	}
	if slices.ContainsFunc(queue, hasCandidate) {
		if err := q.Repo.AwaitLanding(ctx); err != nil {
			return 0, err
		}
		if err := q.Lander(config.ModePush).ShutOutEarlier(ctx); err != nil {
			return 0, err
		}
	}
	s := &stack{queue: q, base: q.Settings.Base(q.Row())}
	branches := make([]string, len(batch))
	for i, b := range batch {
		branches[i] = b.Branch
	}
	s.tip, err = q.Repo.Fetch(ctx, s.base, branches...)
	if err != nil {
		return 0, err
	}
	s.git, err = merge.Open(q.Repo)
	if err != nil {
		return 0, err
	}
	defer func() { s.git.Close() }()
	switch {
	case slices.ContainsFunc(queue, hasCandidate):
		return 0, s.recover(ctx, slices.DeleteFunc(queue, func(b *bead.Bead) bool { return !hasCandidate(b) }))
	case q.red != nil:
		return s.onRedBase(ctx, queue, batch)
	}
	if err := s.build(ctx, batch); err != nil {
		return 0, err
	}
	return 0, s.drive(ctx)
}

// followConfig fixes the config for the next train.
func (q *Queue) followConfig() {
	if c := q.Settings.Config(); c != q.config {
		q.config = c
		q.Tester.finish()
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
	q.red, q.obstacles, q.retryAt = nil, 0, time.Time{}
	q.refusals = refusals{named: q.refusals.named}
	if q.cleared || q.Only != "" {
		return nil
	}
	err := q.Store.Clear(ctx, alert.BaseScope, alert.LandingScope)
	q.cleared = err == nil
	return err
}
