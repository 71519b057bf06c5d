// Package engine claims beads on one track, and runs an agent on each.
package engine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"railyard/internal/config"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/loop"
	"railyard/internal/sys/wake"
	"railyard/internal/yard"
)

// Polling is the fallback for a lost wake-up signal. It slows while an engine
// has nothing to do, since a hundred of those may share a machine.
const (
	usualPoll = 5 * time.Second
	idlePoll  = 10 * time.Second
)

// ErrRestart means that an engine started by hand was told to restart, which is up to its caller.
var ErrRestart = errors.New("told to restart")

// Options say which engine to be.
type Options struct {
	Track string
	// ManagedAs is the id that the keeper chose; empty for an engine started by hand.
	ManagedAs string
	// Drain is how long a run may go on once the engine's context has ended.
	Drain      time.Duration
	Terminal   io.Writer
	Registered func(store.Engine)
}

type engine struct {
	id       string
	yard     *yard.Yard
	store    *store.Store
	log      *zap.SugaredLogger
	terminal io.Writer
	wakeups  *wake.Listener
	active   atomic.Int64 // when it last did something, in Unix nanoseconds
	busy     atomic.Bool  // it has a job

	duty store.Duty
	job  *job // nil while idle

	idleOn   string // the track on whose list of idle engines it is, if any
	takeDown func()
}

// Run works until the engine is told to leave. When ctx ends, it stops its agent and saves the work first.
func Run(ctx context.Context, y *yard.Yard, o Options) (err error) {
	track, err := chooseTrack(y.Config(), o.Track)
	if err != nil {
		return err
	}
	e := &engine{id: cmp.Or(o.ManagedAs, store.NewID("eng")), yard: y, terminal: o.Terminal}
	e.log = y.Logger(e.id, o.Terminal)
	e.wakeups, err = wake.Listen(y.State.Wake.Engine(e.id))
	if err != nil {
		return err
	}
	defer e.wakeups.Close()
	now := time.Now()
	self := store.Engine{ID: e.id, Track: track, Status: store.Idle, Process: y.State.Self(), Managed: o.ManagedAs != "", StartedAt: now, LastActivity: now}
	e.store, err = y.Store.Register(ctx, self)
	if err != nil {
		return err
	}
	e.touch()
	defer y.Fleet().KeepEngineHeartbeat(e.id, e.quiet, func() bool { return !e.busy.Load() })()
	o.Registered(self)
	e.log.Infof("%s is on track %s", e.id, track)

	if o.Drain > 0 {
		var cancel func()
		ctx, cancel = e.drainAfter(ctx, o.Drain)
		defer cancel()
	}
	err = e.serve(ctx)
	ctx, cancel := loop.CleanupContext(ctx)
	defer cancel()
	e.log.Infof("%s stops", e.id)
	err = errors.Join(err, store.RetryWhileUnavailable(ctx, func() error { return e.store.Retire(ctx, e.id, "stopped") }))
	if err == nil && e.duty.Wanted == store.WantRestart && !e.duty.Managed {
		return ErrRestart
	}
	return err
}

// drainAfter turns the end of ctx into an order to drain. The context that it returns ends a while later.
func (e *engine) drainAfter(ctx context.Context, patience time.Duration) (context.Context, func()) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	unhook := context.AfterFunc(ctx, func() {
		e.log.Infof("%s drains, for %s at most", e.id, patience)
		time.AfterFunc(patience, cancel)
		_ = store.RetryWhileUnavailable(later, func() error { _, err := e.store.Tell(later, store.WantDrain, e.id); return err })
	})
	return later, func() { unhook(); cancel() }
}

func chooseTrack(c *config.Config, typed string) (string, error) {
	if typed == "" && len(c.Tracks) == 1 {
		return c.Tracks[0].Name, nil
	}
	track, err := c.Track(typed)
	if err != nil {
		return "", bead.Invalidf("--track: %v", err)
	}
	return track.Name, nil
}

// serve is the engine's life: look at its duty, act on it, and wait for news.
func (e *engine) serve(ctx context.Context) error {
	defer e.endJob(errStopped)
	defer e.unlist()
	defer e.keepTidy(ctx)()
	for ctx.Err() == nil {
		var offer store.Offer
		err := e.obey(ctx)
		if e.paused() || e.duty.Track != e.idleOn {
			e.unlist()
		}
		switch {
		case err != nil:
		case e.job != nil:
			err = e.steer(ctx)
		case e.duty.Wanted.Leaving():
			return nil
		case !e.paused():
			// The engine lists itself as idle before it tries to claim, so that work which arrives in between wakes it.
			e.idleOn, e.takeDown = e.duty.Track, e.yard.State.Wake.Idle(e.duty.Track, e.id)
			offer, err = e.store.Claim(ctx, e.duty.Track, e.yard.Settings.ClaimRequest(e.duty.Track))
		}
		if errors.Is(err, store.ErrDead) {
			return err
		}
		if err != nil && ctx.Err() == nil {
			e.log.Warn(err)
			offer = store.Offer{Pending: true, RetryIn: time.Second}
		}
		if offer.Claim != nil {
			e.unlist()
			e.job = e.startJob(ctx, *offer.Claim)
		}
		e.busy.Store(e.job != nil)
		e.await(ctx, offer)
	}
	return nil
}

// unlist keeps new work from waking an engine that would not take it.
func (e *engine) unlist() {
	if e.idleOn != "" {
		e.idleOn = ""
		e.takeDown()
	}
}

func (e *engine) paused() bool { return e.duty.Wanted == store.WantPause || e.duty.Yard.Paused }

// await returns when there may be something to do. While nothing happens, a poll reads one number.
func (e *engine) await(ctx context.Context, offer store.Offer) {
	var jobDone <-chan struct{}
	if e.job != nil {
		jobDone = e.job.done
	}
	for {
		poll := e.pollInterval()
		select {
		case <-jobDone:
			e.job = nil
			return
		case <-ctx.Done():
			return
		case <-e.wakeups.C:
			return
		case <-time.After(min(poll, cmp.Or(offer.RetryIn, poll))):
		}
		if seq, err := e.store.Seq(ctx); offer.Pending || err == nil && seq != e.duty.Yard.Seq {
			return
		}
	}
}

func (e *engine) pollInterval() time.Duration {
	poll := usualPoll
	if e.job == nil && e.quiet() >= usualPoll {
		poll = idlePoll
	}
	return min(poll, e.yard.Config().Heartbeat.Interval.Duration)
}

func (e *engine) endJob(why error) {
	if e.job != nil {
		e.job.stop(why)
		<-e.job.done
	}
}

func (e *engine) touch()               { e.active.Store(time.Now().UnixNano()) }
func (e *engine) quiet() time.Duration { return time.Since(time.Unix(0, e.active.Load())) }
