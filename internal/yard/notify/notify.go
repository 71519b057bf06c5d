// Package notify tells a person, by webhook or command, of what needs them and of finished epics.
//
// It reads the database's events behind a stored cursor for each target, so no
// work waits for a delivery, and one that fails is still due after a restart.
// A process that dies just after sending leaves that notice to be sent again.
package notify

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"railyard/internal/config"
	"railyard/internal/rules/alert"
	"railyard/internal/store"
	"railyard/internal/yard"
)

const (
	poll = time.Second
	// stopPatience is how long a yardmaster that is told to stop goes on delivering.
	stopPatience = 5 * time.Second
)

// Serve delivers notices until ctx ends, and then delivers any that arrived at the last moment. latest returns the
// number of the last event; while that number is unchanged, nothing is read.
func Serve(ctx context.Context, y *yard.Yard, s *store.Store, latest func() int64, log *zap.SugaredLogger) {
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	context.AfterFunc(ctx, func() { time.AfterFunc(stopPatience, cancel) })
	o := newNotifier(y, s)
	for ctx.Err() == nil {
		if err := o.round(lasting, func(c *sender) bool { return c.due(latest()) }); err != nil {
			log.Warn(err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(poll):
		}
	}
	if err := o.round(lasting, always); err != nil {
		log.Warn(err)
	}
}

// Flush tries once to deliver what is due. It is for a yard without a yardmaster.
func Flush(ctx context.Context, y *yard.Yard) error {
	return newNotifier(y, y.Store.As(store.Yardmaster)).round(ctx, always)
}

func always(*sender) bool { return true }

// notifier keeps a sender for each target in the config.
type notifier struct {
	yard    *yard.Yard
	store   *store.Store
	config  *config.Config // as of the last round
	senders map[alert.Scope]*sender
}

func newNotifier(y *yard.Yard, s *store.Store) *notifier {
	return &notifier{yard: y, store: s, senders: map[alert.Scope]*sender{}}
}

// round sends out the senders that are due, side by side.
func (o *notifier) round(ctx context.Context, due func(*sender) bool) error {
	if err := o.reconfigure(ctx); err != nil {
		return err
	}
	failures := make([]error, len(o.config.Notify))
	var out sync.WaitGroup
	for i, t := range o.config.Notify {
		key := keyOf(t)
		if o.senders[key] == nil {
			o.senders[key] = &sender{yard: o.yard, store: o.store}
		}
		if c := o.senders[key]; due(c) {
			out.Go(func() { failures[i] = c.deliverDue(ctx, t) })
		}
	}
	out.Wait()
	return errors.Join(failures...)
}

// reconfigure ends the alerts about targets that the config no longer has.
func (o *notifier) reconfigure(ctx context.Context) error {
	c := o.yard.Config()
	if c == o.config {
		return nil
	}
	err := clearAlerts(ctx, o.store, func(key alert.Scope) bool {
		return !slices.ContainsFunc(c.Notify, func(t config.Target) bool { return keyOf(t) == key })
	})
	if err == nil {
		o.config = c
	}
	return err
}

// clearAlerts reads first, since a write would take a turn from the engines even if it changed nothing.
func clearAlerts(ctx context.Context, s *store.Store, over func(alert.Scope) bool) error {
	alerts, err := s.Alerts(ctx)
	for _, a := range alerts {
		if a.Kind == alert.Undelivered && over(a.Scope) {
			err = errors.Join(err, s.Clear(ctx, a.Scope))
		}
	}
	return err
}
