package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"railyard/internal/store"
)

// simulated is an engine without an agent. Like one alone on its host, it has its own connections and no hostLock.
type simulated struct {
	*store.Store
	seq   int64      // the last event that it has seen
	run   *store.Run // the one that it has claimed
	lines int64      // in its log
}

// crowd is many simulated engines around one server.
type crowd struct {
	*rig
	engines []*simulated
}

func (c *crowd) join(ctx context.Context) error {
	at := c.yard.Database()
	s, _, err := store.Open(ctx, store.Options{
		User: at.User, Password: at.Password, Database: c.yard.Config().Database(), Shared: true,
		Dial: func(ctx context.Context) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(at.Host, strconv.Itoa(at.Port)))
		},
	})
	if err != nil {
		return err
	}
	id := store.NewID("eng")
	s, err = s.Register(ctx, store.Engine{ID: id, Track: track, Process: store.Process{PID: 1, Host: id, Machine: id}})
	c.engines = append(c.engines, &simulated{Store: s})
	return err
}

func (c *crowd) leave() {
	for _, e := range c.engines {
		e.Close()
	}
}

// load is one thing that some engines do again and again, and how long it took them.
type load struct {
	engines int
	every   time.Duration // 0 is without a pause
	do      func(context.Context, *simulated) error

	mu   sync.Mutex
	took []time.Duration
}

// bear runs loads side by side for a window, and returns the share of one core that Dolt used.
func (c *crowd) bear(ctx context.Context, window time.Duration, loads ...*load) (cpu float64, err error) {
	dolt := []int{c.yard.Database().PID}
	before, beforeErr := cpuTime(dolt)
	open, closeWindow := context.WithTimeout(ctx, window)
	defer closeWindow()
	open, fail := context.WithCancelCause(open)
	defer fail(nil)
	var all sync.WaitGroup
	for _, l := range loads {
		for _, e := range c.engines[:l.engines] {
			all.Go(func() { fail(l.repeat(open, e)) })
		}
	}
	<-open.Done()
	after, afterErr := cpuTime(dolt)
	all.Wait()
	err = context.Cause(open)
	if errors.Is(err, context.DeadlineExceeded) {
		err = nil
	}
	return ratio(after-before, window), errors.Join(err, beforeErr, afterErr)
}

// repeat counts only what ends inside the window. What is under way then gets a moment to finish, so as not to run into the next window.
func (l *load) repeat(open context.Context, e *simulated) error {
	ctx, cancel := context.WithCancel(context.WithoutCancel(open))
	defer cancel()
	defer context.AfterFunc(open, func() { time.AfterFunc(3*time.Second, cancel) })()
	for wait := rand.N(l.every + 1); pause(open, wait) == nil && open.Err() == nil; wait = l.every {
		took, err := timed(func() error { return l.do(ctx, e) })
		if open.Err() != nil {
			break
		}
		if err != nil {
			return err
		}
		l.mu.Lock()
		l.took = append(l.took, took)
		l.mu.Unlock()
	}
	return open.Err()
}

// over describes the load's rate in a window, and its latency.
func (l *load) over(window time.Duration) string {
	if len(l.took) == 0 {
		return "none"
	}
	slices.Sort(l.took)
	return fmt.Sprintf("%.1f a second, median %s, 99%% within %s", float64(len(l.took))/window.Seconds(), brief(median(l.took)), brief(l.took[len(l.took)*99/100]))
}
