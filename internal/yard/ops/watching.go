package ops

import (
	"context"
	"slices"
	"strings"
	"time"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
)

// Feed is what a surface needs to follow a yard as it changes. None of it writes.
type Feed interface {
	Yard(context.Context) (store.Yard, error)
	Seq(context.Context) (int64, error)
	Fingerprint(context.Context) (store.Fingerprint, error)
	Events(context.Context, store.EventFilter) ([]store.Event, error)
	EventsAfter(ctx context.Context, seq int64, limit int) ([]store.Event, error)
	RunningRuns(context.Context) ([]string, error)
	RunsPast(ctx context.Context, lines map[string]int64) ([]string, error)
	Logs(ctx context.Context, run string, after int64, limit int) ([]store.AgentLog, error)
	LogsBefore(ctx context.Context, run string, before int64, limit int) ([]store.AgentLog, error)
	TestRun(ctx context.Context, id string) (*store.TestRun, error)
	RecentTestRuns(ctx context.Context, limit int) ([]store.TestRun, error)
}

// Feed returns the yard's events, logs and test runs.
func (d *Service) Feed() Feed { return d.store }

// Bead reads one bead by its id or a unique prefix.
func (d *Service) Bead(ctx context.Context, id string) (*bead.Bead, error) {
	return d.store.Bead(ctx, id)
}

// RedBase returns the last failed run of a whole suite on the base alone, while the yard has an alert for that. It is nil otherwise.
func (d *Service) RedBase(ctx context.Context, yard YardStatus) (*store.TestRun, error) {
	if !slices.ContainsFunc(yard.Alerts, func(a alert.Alert) bool { return a.Kind == alert.RedBase }) {
		return nil, nil
	}
	// Each waiting bead is tried once on a red base, so that many runs can have followed.
	recent, err := d.store.RecentTestRuns(ctx, 20+len(yard.Tracks)*yard.Queue)
	for _, r := range recent {
		if r.Result == store.TestFailed && len(r.Beads)+len(r.NarrowedTo) == 0 {
			return &r, nil
		}
	}
	return nil, err
}

// Run reads one run by its id or a unique prefix.
func (d *Service) Run(ctx context.Context, id string) (*store.Run, error) {
	return d.store.Run(ctx, id)
}

// RunWithPrompt is Run with what the agent was told.
func (d *Service) RunWithPrompt(ctx context.Context, id string) (*store.Run, error) {
	run, err := d.store.Run(ctx, id)
	if err == nil {
		run.Prompt, err = d.store.Prompt(ctx, run.ID)
	}
	return run, err
}

// Titles reads the titles of beads, by id.
func (d *Service) Titles(ctx context.Context, ids []string) (map[string]string, error) {
	return d.store.Titles(ctx, ids)
}

// Completions lists the ids and titles that a shell may offer for what has been typed.
func (d *Service) Completions(ctx context.Context, typed string) ([]*bead.Bead, error) {
	return d.store.Completions(ctx, strings.ToLower(typed))
}

// Totals holds everything that the yard's metrics are summed from.
type Totals struct {
	Runs     []store.Run
	Landings []time.Time
	Tests    []store.TestRun
}

// Totals reads all runs, landings and test runs.
func (d *Service) Totals(ctx context.Context) (t Totals, err error) {
	t.Runs, err = d.runs(ctx, "")
	if err != nil {
		return t, err
	}
	t.Landings, err = d.store.LandingTimes(ctx, time.Unix(0, 0))
	if err != nil {
		return t, err
	}
	t.Tests, err = d.store.RecentTestRuns(ctx, -1)
	return t, err
}
