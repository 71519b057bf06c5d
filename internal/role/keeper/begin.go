// Package keeper starts, keeps, scales and stops a yard's processes, in
// tmux or in the foreground. Either way one keeper makes what runs match the
// wanted state in the database.
package keeper

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/proc"
	"railyard/internal/yard"
	"railyard/internal/yard/ops"
)

// MaxEngines is the most engines that one machine is asked to run.
const MaxEngines = 1000

// Options say how a yard is to run. The zero value fills every slot, on the configured base, without end.
type Options struct {
	Engines int
	Base    string    // an integration branch to land on, made if need be
	Until   time.Time // when to drain
}

// Started describes a yard that runs.
type Started struct {
	Already bool           `json:"already_running"`
	Engines map[string]int `json:"engines"` // by track
	Repo    string         `json:"repo"`
	Base    string         `json:"base"`
	DrainAt *time.Time     `json:"drain_at"`
	Tmux    ops.Tmux       `json:"tmux"`
	// Dashboard is the link that signs a browser in; empty if none is served.
	Dashboard string        `json:"dashboard"`
	Billing   []ops.Billing `json:"billing"`
	Warnings  []string      `json:"warnings"`
}

// begin checks what would make a start pointless, and stores the wanted state.
func begin(ctx context.Context, y *yard.Yard, o Options) (Started, error) {
	if o.Engines < 0 || o.Engines > MaxEngines {
		return Started{}, bead.Invalidf("--engines takes 1 to %d", MaxEngines)
	}
	if err := errors.Join(y.Secrets.Check(), y.Sandbox.Check(ctx)); err != nil {
		return Started{}, err
	}
	base, baseWarnings, err := prepareBase(ctx, y, o.Base)
	if err != nil {
		return Started{}, err
	}
	if err := y.Seed(ctx); err != nil {
		return Started{}, err
	}
	if _, err := y.Fleet().Reap(ctx, y.Store); err != nil {
		return Started{}, err
	}
	warnings, err := y.LeaveBase(ctx, base)
	if err != nil {
		return Started{}, err
	}
	counts, err := y.Store.Counts(ctx)
	if err != nil {
		return Started{}, err
	}
	want := store.Start{Base: o.Base}
	if o.Engines == 0 {
		o.Engines = y.Config().Slots()
	}
	want.Engines, want.Roaming = share(y.Config().Tracks, counts, o.Engines)
	if !o.Until.IsZero() {
		want.DrainAt = &o.Until
	}
	if err := y.Store.Start(ctx, want); err != nil {
		return Started{}, err
	}
	started, err := describe(ctx, y)
	started.Warnings = append(started.Warnings, append(baseWarnings, warnings...)...)
	return started, err
}

func describe(ctx context.Context, y *yard.Yard) (Started, error) {
	c := y.Config()
	row, err := y.Store.Yard(ctx)
	if err != nil {
		return Started{}, err
	}
	s := Started{Repo: y.Repo.String(), Base: y.Settings.Base(row), DrainAt: row.DrainAt, Billing: ops.Billings(y), Warnings: []string{}}
	warn := func(format string, args ...any) { s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...)) }
	s.Engines, err = y.Store.Wanted(ctx)
	if err != nil {
		return s, err
	}
	if n := sum(s.Engines); n > c.Slots() {
		warn("%d engines are more than the %d engine_slots in the config", n, c.Slots())
	}
	if row.Paused {
		warn("the yard is paused; `ry resume` lets it work")
	}
	alerts, err := y.Store.Alerts(ctx)
	if err != nil {
		return s, err
	}
	for _, a := range alerts {
		if !a.NeedsPerson() && a.RetryAt != nil && a.RetryAt.After(row.Now) {
			warn("%s (%s)", a.Message, ops.Remedy(a))
		}
	}
	checked := map[string]bool{}
	for _, a := range ops.Agents(c) {
		program := a.Runtime.Profile().Program(a.Command)
		if _, err := proc.LookPath(program, c.Dir(), os.Environ()); err != nil && !checked[program] {
			warn("the agent's program %q was not found, so its runs cannot start; install it or set agent.command", program)
		}
		checked[program] = true
	}
	return s, nil
}

// takeTurn makes starts and stops of one yard wait for each other.
func takeTurn(ctx context.Context, y *yard.Yard) (done func(), err error) {
	lock := flock.New(y.State.Path("start.lock"))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, fmt.Errorf("wait for another `ry start` or `ry stop`: %w", err)
	}
	return func() { _ = lock.Unlock() }, nil
}

// until polls a condition, and gives up when ctx ends.
func until(ctx context.Context, every time.Duration, met func() (bool, error)) error {
	for {
		if ok, err := met(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(every):
		}
	}
}

func sum(counts map[string]int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}
