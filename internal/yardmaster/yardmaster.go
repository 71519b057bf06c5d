// Package yardmaster is the one process that moves the base branch. It also
// patrols the yard, and calls the supervisor where judgment is needed.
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

	"railyard/internal/notify"
	"railyard/internal/runner"
	"railyard/internal/store"
	"railyard/internal/wake"
	"railyard/internal/yard"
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
	hub   hub
}

// Run is the yardmaster, until it is told to stop or ctx ends.
func Run(ctx context.Context, y *yard.Yard, terminal io.Writer, leading func(store.Process)) error {
	return lead(ctx, y, terminal, func(m *master) error {
		bell, err := wake.Listen(y.Wake.Yardmaster())
		if err != nil {
			return err
		}
		defer bell.Close()
		leading(y.Self())
		m.log.Infof("the yardmaster lands on %s of %s", y.Base(*m.row.Load()), y.Repo)

		ctx, cancel := context.WithCancel(ctx)
		var services sync.WaitGroup
		defer services.Wait()
		defer cancel()
		merging, judging := make(chan struct{}, 1), make(chan struct{}, 1)
		services.Go(func() { m.repeat(ctx, merging, newMerger(m, "").drain) })
		services.Go(func() { m.repeat(ctx, judging, m.judge) })
		services.Go(func() { m.repeat(ctx, nil, newPatrol(m).round) })
		services.Go(func() { m.repeat(ctx, nil, newChores(m).round) })
		services.Go(func() { m.repeat(ctx, nil, m.backUp) })
		services.Go(func() { notify.Serve(ctx, y, m.store, func() int64 { return m.row.Load().Seq }, m.log) })
		services.Go(func() { m.followGitHub(ctx) })
		return m.listen(ctx, bell, merging, judging)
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
	if !y.Gone(row.Master) {
		if overdue, err := y.Overdue(ctx, row.MasterID); err != nil || !overdue {
			return errors.Join(err, &Taken{row.Master})
		}
	}
	m := &master{yard: y, log: y.Logger("yardmaster", terminal)}
	if m.store, err = y.Store.Lead(ctx, row.MasterID, y.Self()); err != nil {
		return err
	}
	m.row.Store(&row)
	stopPulse := y.Pulse(m.store.Lease(), func() time.Duration { return 0 })
	err = fn(m)
	stopPulse()
	ctx, cancel := runner.Afterwards(ctx)
	defer cancel()
	if resignErr := m.store.Resign(ctx); !errors.Is(resignErr, store.ErrDeposed) {
		return errors.Join(err, resignErr)
	}
	return err
}

// listen passes news on to the services, and returns when this yardmaster should end.
func (m *master) listen(ctx context.Context, bell *wake.Listener, services ...chan<- struct{}) error {
	for seq := int64(-1); ; {
		rung := false
		select {
		case <-ctx.Done():
			return nil
		case <-bell.C:
			rung = true
		case <-time.After(poll):
		}
		reloaded := m.yard.Reload()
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
			select {
			case news <- struct{}{}:
			default:
			}
		}
	}
}

// repeat runs a service's round at once, then on news, and after the wait that it asks for; 0 asks for none.
func (m *master) repeat(ctx context.Context, news <-chan struct{}, round func(context.Context) (time.Duration, error)) {
	for {
		wait, err := round(ctx)
		if err != nil && ctx.Err() == nil {
			m.log.Warn(err)
			wait = max(wait, poll)
		}
		var due <-chan time.Time
		if wait > 0 {
			due = time.After(wait)
		}
		select {
		case <-ctx.Done():
			return
		case <-news:
		case <-due:
		}
	}
}

func (m *master) paused() bool { return m.row.Load().Paused }
