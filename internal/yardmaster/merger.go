package yardmaster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"railyard/internal/bead"
	"railyard/internal/config"
	"railyard/internal/merge"
	"railyard/internal/repo"
	"railyard/internal/store"
	"railyard/internal/train"
)

var (
	errPaused        = errors.New("the yard is paused")
	errConfigChanged = errors.New("the config has changed under the train")
)

// merger works through the merge queue, one train at a time.
type merger struct {
	*master
	only     string // the one bead to consider, for `ry switch`
	tester   *tester
	sizer    train.Sizer
	refusals refusals
	config   *config.Config // of the latest train
	red      *redBase       // nil while the base is not known to fail
	failing  string         // the digest of the suite that the base last failed

	fence    *repo.Fence
	tookOver bool

	// An obstacle is anything outside the beads that keeps them from landing.
	obstacles int
	gaveUp    bool // the beads are held until a person acts, or the obstacle goes
	retryAt   time.Time
	alerted   bool // an alert of the queue's may be standing
}

func newMerger(m *master, only string) *merger {
	return &merger{master: m, only: only, tester: newTester(m), fence: m.yard.Repo.Fence(m.row.Load().YardID), alerted: true,
		refusals: refusals{alone: map[int64]int{}}}
}

// drain runs trains until the queue is empty or must wait, and returns for how long.
func (m *merger) drain(ctx context.Context) (time.Duration, error) {
	defer m.tester.finish()
	m.takeOver(ctx)
	for ctx.Err() == nil && !m.paused() {
		queue, err := m.store.Queue(ctx)
		if err != nil {
			return 0, err
		}
		if m.only != "" {
			queue = slices.DeleteFunc(queue, func(b *bead.Bead) bool { return b.ID != m.only && b.Candidate == "" })
		}
		if len(queue) == 0 {
			return 0, m.allClear(ctx)
		}
		if wait := time.Until(m.retryAt); wait > 0 && !m.isNew(queue) {
			return wait, nil
		}
		switch wait, err := m.round(ctx, queue); {
		case errors.Is(err, store.ErrQueueChanged), errors.Is(err, repo.ErrBaseMoved), errors.Is(err, errPaused),
			errors.Is(err, errConfigChanged), errors.Is(err, errRefused):
		case ctx.Err() != nil, store.IsUnavailable(err), errors.Is(err, store.ErrDeposed):
			return 0, err
		case err != nil:
			if err := m.obstructed(ctx, err); err != nil {
				return 0, err
			}
		default:
			m.retryAt = time.Now().Add(wait)
		}
	}
	return 0, nil
}

// isNew reports whether a waiting queue has a bead that is not held: one that
// has just come, or that a person wants tried again.
func (m *merger) isNew(queue []*bead.Bead) bool {
	return (m.obstacles == 0 || m.gaveUp) && slices.ContainsFunc(queue, func(b *bead.Bead) bool { return !b.Held })
}

// round is one train, or one step on a red base.
func (m *merger) round(ctx context.Context, queue []*bead.Bead) (wait time.Duration, err error) {
	m.yard.Reload()
	clear(m.tester.failed)
	m.followConfig()
	batch := m.refusals.choose(queue)
	batch = batch[:min(len(batch), m.sizer.Size(m.config.Merge.Batch))]
	if m.proposes() {
		batch = queue[:1] // each pull request stands alone
	}
	if m.red != nil {
		batch = m.red.untried(queue)
	}
	if slices.ContainsFunc(queue, nominated) {
		if err := m.yard.Repo.AwaitLanding(ctx); err != nil {
			return 0, err
		}
		if err := m.raiseFence(ctx); err != nil {
			return 0, err
		}
	}
	s := &stack{merger: m, base: m.yard.Base(*m.row.Load())}
	branches := make([]string, len(batch))
	for i, b := range batch {
		branches[i] = b.Branch
	}
	if s.tip, err = m.yard.Repo.Fetch(ctx, s.base, branches...); err != nil {
		return 0, err
	}
	if s.git, err = merge.Open(m.yard.Repo); err != nil {
		return 0, err
	}
	defer func() { s.git.Close() }()
	switch {
	case slices.ContainsFunc(queue, nominated):
		return 0, s.recover(ctx, slices.DeleteFunc(queue, func(b *bead.Bead) bool { return !nominated(b) }))
	case m.red != nil:
		return s.onRedBase(ctx, queue, batch)
	}
	if err := s.build(ctx, batch); err != nil {
		return 0, err
	}
	return 0, s.drive(ctx)
}

// followConfig fixes the config for the next train.
func (m *merger) followConfig() {
	if c := m.yard.Config(); c != m.config {
		m.config = c
		m.tester.finish()
		if err := m.tester.removeUnused(c); err != nil {
			m.log.Warnf("remove the checkouts of former suites: %v", err)
		}
	}
}

func nominated(b *bead.Bead) bool { return b.Candidate != "" }

// obstructed backs off, and says why on every waiting bead. One failure may be a blip; the second raises the alert.
func (m *merger) obstructed(ctx context.Context, cause error) error {
	m.obstacles++
	m.retryAt = time.Now().Add(bead.Backoff(m.obstacles, 250*time.Millisecond, store.OutageWait))
	why := m.yard.Mask("nothing can land: " + cause.Error())
	m.log.Warn(why)
	if m.obstacles > 1 {
		m.alerted = true
		if err := m.store.Raise(ctx, store.LandingScope, store.CannotLand, why); err != nil {
			return err
		}
	}
	strikes := store.Strikes
	// An outage usually passes. Someone who has typed `ry switch` should not have to wait for that.
	if errors.As(cause, new(*repo.Unreachable)) && m.only == "" {
		strikes = store.OutageStrikes
	}
	m.gaveUp = m.obstacles >= strikes
	return m.delayAll(ctx, why, m.gaveUp)
}

func (m *merger) delayAll(ctx context.Context, why string, held bool) error {
	queue, err := m.store.Queue(ctx)
	if err = cmp.Or(err, m.store.Delay(ctx, queue, why, held)); errors.Is(err, store.ErrQueueChanged) {
		return m.delayAll(ctx, why, held)
	}
	return err
}

// unobstructed ends the back-off after a landing has worked.
func (m *merger) unobstructed(ctx context.Context) error {
	if m.obstacles == 0 && !m.alerted {
		return nil
	}
	if err := cmp.Or(m.store.Clear(ctx, store.LandingScope), m.delayAll(ctx, "", false)); err != nil {
		return err
	}
	m.obstacles = 0
	return nil
}

// allClear ends the queue's alerts once nothing waits behind them.
func (m *merger) allClear(ctx context.Context) error {
	m.red, m.obstacles, m.retryAt = nil, 0, time.Time{}
	m.refusals = refusals{alone: map[int64]int{}}
	if !m.alerted || m.only != "" {
		return nil
	}
	err := m.store.Clear(ctx, store.BaseScope, store.LandingScope)
	m.alerted = err != nil
	return err
}
