// Package yardmaster is the one process that moves the base branch. It holds the lease, retires dead
// engines and keeps the yard tidy. It also runs the merge queue, the supervisor and the business with GitHub.
package yardmaster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"railyard/internal/config"
	"railyard/internal/role/forgesync"
	"railyard/internal/role/mergequeue"
	"railyard/internal/role/supervisor"
	"railyard/internal/store"
	"railyard/internal/sys/loop"
	"railyard/internal/sys/wake"
	"railyard/internal/yard"
	"railyard/internal/yard/notify"
	"railyard/internal/yard/regenerate"
	"railyard/internal/yard/suite"
)

// poll is the fallback for a lost wake-up signal.
const poll = time.Second

// Taken means that another yardmaster holds the lease.
type Taken struct{ By store.Process }

func (t *Taken) Error() string {
	return fmt.Sprintf("this yard has a yardmaster already: pid %d on %s", t.By.PID, t.By.Host)
}

// master is the holder of the lease.
type master struct {
	yard  *yard.Yard
	store *store.Store // refuses writes once the lease is lost
	log   *zap.SugaredLogger
	row   atomic.Pointer[store.Yard] // as last read
	forge *forgesync.Sync
}

// Run is the yardmaster, until it is told to stop or ctx ends.
func Run(ctx context.Context, y *yard.Yard, terminal io.Writer, leading func(store.Process)) error {
	return lead(ctx, y, terminal, func(m *master) error {
		wakeups, err := wake.Listen(y.State.Wake.Yardmaster())
		if err != nil {
			return err
		}
		defer wakeups.Close()
		leading(y.State.Self())
		m.log.Infof("the yardmaster lands on %s of %s", y.Settings.Base(*m.row.Load()), y.Repo)

		ctx, cancel := context.WithCancel(ctx)
		var services sync.WaitGroup
		defer services.Wait()
		defer cancel()
		merging, judging := make(chan struct{}, 1), make(chan struct{}, 1)
		services.Go(func() {
			queue := m.queue("", merging)
			defer queue.Close()
			loop.Repeat(ctx, merging, queue.Advance, m.log.Warn)
		})
		services.Go(func() { loop.Repeat(ctx, judging, m.supervisor().Round, m.log.Warn) })
		services.Go(func() { loop.Repeat(ctx, nil, newPatrol(m).round, m.log.Warn) })
		services.Go(func() { loop.Repeat(ctx, nil, newChores(m).round, m.log.Warn) })
		services.Go(func() { loop.Repeat(ctx, nil, m.backUp, m.log.Warn) })
		services.Go(func() { notify.Serve(ctx, y, m.store, func() int64 { return m.row.Load().Seq }, m.log) })
		services.Go(func() { m.forge.Run(ctx) })
		return m.listen(ctx, wakeups, merging, judging)
	})
}

// lead calls fn while holding the lease, which it takes only from a holder that is gone or silent.
func lead(ctx context.Context, y *yard.Yard, terminal io.Writer, fn func(*master) error) error {
	if _, err := y.CurrentBase(ctx); err != nil {
		return err
	}
	row, err := y.Store.Yard(ctx)
	if err != nil {
		return err
	}
	if !y.State.Gone(row.Master) {
		if overdue, err := y.Fleet().Overdue(ctx, row.MasterID); err != nil || !overdue {
			return errors.Join(err, &Taken{row.Master})
		}
	}
	m := &master{yard: y, log: y.Logger("yardmaster", terminal)}
	m.store, err = y.Store.Lead(ctx, row.MasterID, y.State.Self())
	if err != nil {
		return err
	}
	m.row.Store(&row)
	m.forge = &forgesync.Sync{Parts: m.parts()}
	stopHeartbeat := y.Fleet().KeepHeartbeat(m.store.Lease(), func() time.Duration { return 0 })
	err = fn(m)
	stopHeartbeat()
	ctx, cancel := loop.CleanupContext(ctx)
	defer cancel()
	if resignErr := m.store.Resign(ctx); !errors.Is(resignErr, store.ErrDeposed) {
		return errors.Join(err, resignErr)
	}
	return err
}

// listen passes news on to the services, and returns when this yardmaster should end.
func (m *master) listen(ctx context.Context, wakeups *wake.Listener, services ...chan<- struct{}) error {
	for seq := int64(-1); ; {
		rung := false
		select {
		case <-ctx.Done():
			return nil
		case <-wakeups.C:
			rung = true
		case <-time.After(poll):
		}
		reloaded := m.yard.Settings.Reload()
		row, err := m.store.Yard(ctx)
		switch {
		case err != nil:
			continue
		case row.MasterID != m.store.Lease():
			return store.ErrDeposed
		case row.MasterStop:
			return nil
		}
		m.row.Store(&row)
		if !rung && !reloaded && row.Seq == seq {
			continue
		}
		seq = row.Seq
		for _, news := range services {
			tell(news)
		}
	}
}

// tell leaves news for a service, unless some is waiting for it already.
func tell(news chan<- struct{}) {
	select {
	case news <- struct{}{}:
	default:
	}
}

func (m *master) paused() bool { return m.row.Load().Paused }

func (m *master) parts() mergequeue.Parts {
	y := m.yard
	return mergequeue.Parts{Store: m.store, Repo: y.Repo, Settings: y.Settings, Secrets: y.Secrets, Log: m.log, Row: func() store.Yard { return *m.row.Load() }}
}

// queue returns the merge queue, for all beads or only for the one named. The end of each test run is news.
func (m *master) queue(only string, news chan<- struct{}) *mergequeue.Queue {
	pusher := mergequeue.NewPusher(m.parts())
	return &mergequeue.Queue{
		Parts: m.parts(), Only: only, Settler: regenerate.For(m.yard),
		Tester: &mergequeue.Tester{
			Parts: m.parts(), Suites: suite.RunnerOf(m.yard), Ended: func() { tell(news) },
			Rosters: mergequeue.Rosters{Dir: m.yard.State.Path("rosters")},
		},
		Lander: func(mode config.MergeMode) mergequeue.Lander {
			if mode == config.ModePR {
				return forgesync.Proposer{Sync: m.forge}
			}
			return pusher
		},
	}
}

func (m *master) supervisor() *supervisor.Supervisor {
	return &supervisor.Supervisor{Yard: m.yard, Store: m.store, Log: m.log, Paused: m.paused}
}

// SettleIssues closes the issues that a yard left open when it stopped. A running yardmaster sees to that itself.
func SettleIssues(ctx context.Context, y *yard.Yard, terminal io.Writer) {
	if owed, _ := y.Store.OwedIssues(ctx); len(owed) == 0 {
		return
	}
	_ = lead(ctx, y, terminal, func(m *master) error {
		m.forge.SettleLastIssues(ctx)
		return nil
	})
}
