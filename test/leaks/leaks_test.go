// Package leaks checks that the long loops leave no goroutine behind when they are stopped.
package leaks

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"golang.org/x/sync/errgroup"

	"railyard/internal/role/engine"
	"railyard/internal/role/keeper"
	"railyard/internal/role/yardmaster"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/proc"
	"railyard/internal/ui/web"
	"railyard/internal/yard"
	"railyard/internal/yard/statedir"
	"railyard/test/rig"
)

func TestMain(m *testing.M) {
	proc.Guard()
	// lumberjack gives no way to end the one goroutine of a log, and a process opens its log once.
	goleak.VerifyTestMain(m, goleak.IgnoreTopFunction("gopkg.in/natefinch/lumberjack%2ev2.(*Logger).millRun"))
}

// newYard makes a yard with one bead, which this process can open.
func newYard(t *testing.T) (r *rig.Yard, id string) {
	r = rig.New(t, rig.Options{})
	for _, variable := range r.Env {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	return r, r.Create("Work")
}

func TestTheKeeperEndsWithItsWork(t *testing.T) {
	r, id := newYard(t)
	y, err := yard.Open(t.Context(), r.Dir)
	require.NoError(t, err)
	defer y.Close()
	require.NoError(t, keeper.Work(t.Context(), y, keeper.Options{Engines: 1}, 0, keeper.Observer{Started: func(keeper.Started) {}, Changed: func() {}}))
	r.RequireBead(id, bead.Done, 0)
}

func TestAnEngineAYardmasterAndTheDashboardEndWithTheirContext(t *testing.T) {
	r, id := newYard(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var loops errgroup.Group
	for _, loop := range []func(*yard.Yard) error{
		func(y *yard.Yard) error {
			return engine.Run(ctx, y, engine.Options{Terminal: io.Discard, Registered: func(store.Engine) {}})
		},
		func(y *yard.Yard) error { return yardmaster.Run(ctx, y, io.Discard, func(store.Process) {}) },
		func(y *yard.Yard) error {
			return web.Serve(ctx, y, web.Options{Host: web.Loopback, Listening: func(statedir.Dashboard) {}})
		},
	} {
		y, err := yard.Open(t.Context(), r.Dir)
		require.NoError(t, err)
		t.Cleanup(y.Close)
		loops.Go(func() error { return loop(y) })
	}
	r.AwaitStatus(id, bead.Done)
	stop()
	require.NoError(t, loops.Wait())
}
