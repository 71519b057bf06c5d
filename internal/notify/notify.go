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
	"railyard/internal/store"
	"railyard/internal/yard"
)

// Undelivered is the kind of alert for a target that keeps failing.
const Undelivered store.AlertKind = "notify"

const (
	poll = time.Second
	// lastCall is how long a yardmaster that is told to stop goes on delivering.
	lastCall = 5 * time.Second
)

// Serve delivers until ctx ends, and then what the last moments brought. latest
// is the number of the last event; while that stands still, nothing is read.
func Serve(ctx context.Context, y *yard.Yard, s *store.Store, latest func() int64, log *zap.SugaredLogger) {
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	context.AfterFunc(ctx, func() { time.AfterFunc(lastCall, cancel) })
	o := newOffice(y, s)
	for ctx.Err() == nil {
		if err := o.round(lasting, func(c *courier) bool { return c.due(latest()) }); err != nil {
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
	return newOffice(y, y.Store.As(store.Yardmaster)).round(ctx, always)
}

func always(*courier) bool { return true }

// office keeps a courier for each target in the config.
type office struct {
	yard     *yard.Yard
	store    *store.Store
	config   *config.Config // as of the last round
	couriers map[store.Scope]*courier
}

func newOffice(y *yard.Yard, s *store.Store) *office {
	return &office{yard: y, store: s, couriers: map[store.Scope]*courier{}}
}

// round sends out the couriers that are due, side by side.
func (o *office) round(ctx context.Context, due func(*courier) bool) error {
	if err := o.reconfigure(ctx); err != nil {
		return err
	}
	failures := make([]error, len(o.config.Notify))
	var out sync.WaitGroup
	for i, t := range o.config.Notify {
		key := keyOf(t)
		if o.couriers[key] == nil {
			o.couriers[key] = &courier{yard: o.yard, store: o.store}
		}
		if c := o.couriers[key]; due(c) {
			out.Go(func() { failures[i] = c.visit(ctx, t) })
		}
	}
	out.Wait()
	return errors.Join(failures...)
}

// reconfigure ends the alerts about targets that the config no longer has.
func (o *office) reconfigure(ctx context.Context) error {
	c := o.yard.Config()
	if c == o.config {
		return nil
	}
	err := clearAlerts(ctx, o.store, func(key store.Scope) bool {
		return !slices.ContainsFunc(c.Notify, func(t config.Target) bool { return keyOf(t) == key })
	})
	if err == nil {
		o.config = c
	}
	return err
}

// clearAlerts reads first, since a write would take a turn from the engines even if it changed nothing.
func clearAlerts(ctx context.Context, s *store.Store, over func(store.Scope) bool) error {
	alerts, err := s.Alerts(ctx)
	for _, a := range alerts {
		if a.Kind == Undelivered && over(a.Scope) {
			err = errors.Join(err, s.Clear(ctx, a.Scope))
		}
	}
	return err
}
