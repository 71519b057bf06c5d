package keeper

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"railyard/internal/rules/alert"
	"railyard/internal/yard"
	"railyard/internal/yard/ops"
	"railyard/internal/yard/statedir"
)

// The windows beside those of the yardmaster and the engines.
const (
	dispatchName = "dispatch"
	keeperName   = "keeper"
)

// startPatience is how long `ry start` waits for everything to register.
const startPatience = 2 * time.Minute

// Start brings the yard up in tmux, and returns once every engine has
// registered. Starting a yard that runs already changes nothing.
func Start(ctx context.Context, y *yard.Yard, o Options) (Started, error) {
	done, err := takeTurn(ctx, y)
	if err != nil {
		return Started{}, err
	}
	defer done()
	t := tmuxOf(y)
	if _, err := t.run(ctx, "-V"); err != nil {
		return Started{}, err
	}
	var started Started
	if y.State.Kept() {
		started, err = describeRunning(ctx, y, o)
	} else {
		started, err = bringUp(ctx, y, t, o)
	}
	started.Tmux = ops.Tmux{Socket: t.socket, Session: statedir.TmuxSession}
	return started, err
}

func describeRunning(ctx context.Context, y *yard.Yard, o Options) (Started, error) {
	if row, err := y.Store.Yard(ctx); err == nil && !row.Started {
		return Started{}, errors.New("the yard is draining; start it again once it has stopped, or end it now with `ry stop --timeout 0`")
	}
	s, err := describe(ctx, y)
	s.Already, s.Dashboard = true, runningLink(y)
	if err == nil && o.Base != "" && o.Base != s.Base {
		return s, fmt.Errorf("the yard is running already and lands on %s; `ry stop` it before starting on %s", s.Base, o.Base)
	}
	if o.Engines != 0 && o.Engines != sum(s.Engines) || !o.Until.IsZero() {
		s.Warnings = append(s.Warnings, "--engines and --until do not change a running yard; use `ry engine scale`, or `ry stop` first")
	}
	return s, err
}

func bringUp(ctx context.Context, y *yard.Yard, t tmux, o Options) (Started, error) {
	// Processes left from an earlier start have that start's environment, not this one's.
	awaitGone(t.kill(ctx))
	if err := t.prepare(); err != nil {
		return Started{}, err
	}
	forgetErrors(y)
	started, err := begin(ctx, y, o)
	if err != nil {
		return started, err
	}
	if _, err := startProgram(ctx, y, t, dispatchName, "ry-dispatch", "--window"); err != nil {
		started.Warnings = append(started.Warnings, "the planner's window did not open: "+err.Error())
	}
	awaitDashboard := openDashboard(ctx, y, t)
	_, err = startProgram(ctx, y, t, keeperName, "ry", "keeper")
	if err == nil {
		err = awaitRegistered(ctx, y)
	}
	if err != nil {
		_, stopErr := stop(context.WithoutCancel(ctx), y, 0, func(string) {})
		awaitGone(t.kill(context.WithoutCancel(ctx)))
		return started, errors.Join(err, stopErr)
	}
	awaitDashboard(&started)
	return started, nil
}

func errorFiles(y *yard.Yard) []string {
	entries, _ := os.ReadDir(y.State.Path("logs"))
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), filepath.Ext(errorFile(y, ""))); ok {
			names = append(names, name)
		}
	}
	return names
}

func forgetErrors(y *yard.Yard) {
	for _, name := range errorFiles(y) {
		_ = os.Remove(errorFile(y, name))
	}
}

// startFailure quotes the first process that has written an error, among those that the yard needs.
func startFailure(y *yard.Yard) error {
	for _, name := range errorFiles(y) {
		if said := lastWords(y, name); said != "" && name != webName {
			return fmt.Errorf("%s failed to start: %s", name, said)
		}
	}
	return nil
}

func awaitRegistered(ctx context.Context, y *yard.Yard) error {
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	err := until(ctx, eagerPoll, func() (bool, error) {
		fleet, err := y.Store.Fleet(ctx)
		registered := 0
		for _, e := range fleet.Engines {
			if e.Managed && !e.Wanted.Leaving() && !y.State.Elsewhere(e.Machine) {
				registered++
			}
		}
		up := registered >= sum(fleet.Wanted) && !y.State.Gone(fleet.Yard.Master) && y.State.Kept()
		// A yard whose time ran out while it was starting has nothing more to register.
		if err == nil && (up || !fleet.Yard.Started) {
			return true, nil
		}
		return false, errors.Join(err, startFailure(y), crashAlert(ctx, y))
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the yard's processes did not all register within %s; see the logs in %s", startPatience, y.State.Path("logs"))
	}
	return err
}

// crashAlert returns the keeper's alert that it cannot get processes to run.
func crashAlert(ctx context.Context, y *yard.Yard) error {
	alerts, err := y.Store.Alerts(ctx)
	for _, a := range alerts {
		if a.Scope == alert.CrashScope {
			return errors.New(a.Message)
		}
	}
	return err
}

// Keep is the keeper of a yard in tmux. When the yard's time is up, it drains it and closes the session.
func Keep(ctx context.Context, y *yard.Yard, terminal io.Writer) error {
	t := tmuxOf(y)
	k, err := newKeeper(y, t, terminal)
	if err != nil {
		return err
	}
	defer k.close()
	// Only the keeper that counted the crashes can tell when they are over.
	if err := k.store.Clear(ctx, alert.CrashScope); err != nil {
		return err
	}
	k.run(ctx)
	switch {
	case ctx.Err() != nil && k.fleet.Yard.Started:
		return errors.New("the keeper was interrupted; `ry stop` is what stops a yard")
	case ctx.Err() != nil || !k.timeIsUp():
		return nil
	}
	k.log.Info("time is up: draining")
	if _, err := stop(ctx, y, y.Config().Limits.Tool.Duration, func(step string) { k.log.Info(step) }); err != nil {
		return err
	}
	t.kill(ctx)
	return nil
}
