package yardmaster

import (
	"context"
	"errors"
	"slices"
	"time"

	"railyard/internal/config"
	"railyard/internal/rules/alert"
	"railyard/internal/rules/claim"
	"railyard/internal/store"
	"railyard/internal/sys/clock"
	"railyard/internal/yard/fleet"
	"railyard/internal/yard/ops"
	"railyard/internal/yard/settings"
)

const (
	// alertMemory is how long an alert about a flaky suite, extra usage, or another host's disk use, stays active.
	alertMemory = 24 * time.Hour
	// healthEvery bounds how often a hundred heartbeats are read.
	healthEvery = 5 * time.Second
)

// patrol looks for engines that have died, and keeps up to date the alerts that simply reflect a condition.
type patrol struct {
	*master
	observer   fleet.Observation
	nextHealth time.Time
	seeded     *config.Config
	kept       time.Time // when it last saw a keeper on this machine, unless it has reported its loss since
}

func newPatrol(m *master) *patrol { return &patrol{master: m} }

func (p *patrol) round(ctx context.Context) (time.Duration, error) {
	beat := p.yard.Config().Heartbeat
	slack := (beat.Stale.Duration - beat.Interval.Duration) / 2
	period := min(slack/2, healthEvery)
	err := errors.Join(p.seed(ctx), p.conditions(ctx))
	if !time.Now().Before(p.nextHealth) {
		err = errors.Join(err, p.health(ctx, period+slack), p.missKeeper(ctx))
		p.nextHealth = time.Now().Add(period)
	}
	return min(period, poll), err
}

// seed stores each good edit of the config, and has engines look at what it may allow now.
func (p *patrol) seed(ctx context.Context) error {
	c := p.yard.Config()
	if c == p.seeded {
		return nil
	}
	if err := p.yard.Seed(ctx); err != nil {
		return err
	}
	if p.seeded != nil {
		p.log.Info("the config was reloaded")
		if err := p.store.Reconsider(ctx); err != nil {
			return err
		}
	}
	p.seeded = c
	return nil
}

// health gives up engines and planners that are gone or silent.
func (p *patrol) health(ctx context.Context, longestGap time.Duration) error {
	stale := p.yard.Config().Heartbeat.Stale
	engines, err := p.yard.Fleet().Reap(ctx, p.store)
	if err != nil {
		return err
	}
	if p.observer.ObservedFor(time.Now(), longestGap) < stale.Duration {
		return nil
	}
	for _, e := range engines {
		if e.Status != store.Stalled {
			continue
		}
		p.log.Warnf("%s is dead: no heartbeat for %s", e.ID, stale)
		if err := p.store.Retire(ctx, e.ID, "gave no heartbeat for "+stale.String()); err != nil {
			return err
		}
	}
	return p.store.LosePlanners(ctx, stale.Duration)
}

// missKeeper reports that the keeper is gone. It is the one process that nothing here can replace.
func (p *patrol) missKeeper(ctx context.Context) error {
	if p.yard.State.Kept() {
		p.kept = time.Now()
	}
	if p.kept.IsZero() || !p.row.Load().Started || time.Since(p.kept) < p.yard.Config().Heartbeat.Stale.Duration {
		return nil
	}
	err := p.store.Raise(ctx, alert.CrashScope, alert.Crashing, "the keeper has ended, so no process that dies is replaced; `ry start` brings the yard up again")
	if err == nil {
		p.kept = time.Time{}
	}
	return err
}

func (p *patrol) conditions(ctx context.Context) error {
	standing, err := p.store.Alerts(ctx)
	if err != nil {
		return err
	}
	// set keeps an alert active exactly as long as there is a message for it.
	set := func(scope alert.Scope, kind alert.Kind, message string) error {
		i := slices.IndexFunc(standing, func(a alert.Alert) bool { return a.Scope == scope })
		switch {
		case message == "" && i >= 0:
			return p.store.Clear(ctx, scope)
		case message != "" && (i < 0 || standing[i].Message != message):
			p.log.Warn(message)
			return p.store.Raise(ctx, scope, kind, message)
		}
		return nil
	}
	err = errors.Join(set(alert.ConfigScope, alert.BadConfig, p.yard.Settings.Trouble()), set(alert.DiskScope, alert.DiskFull, p.yard.State.DiskTrouble()))
	for _, a := range standing {
		switch {
		// A host that is still over its limit raises the alert again within the hour. A host that has left cannot.
		case a.Kind == alert.DiskUse && a.Scope != p.yard.State.WorkspacesScope() && clock.Since(a.Since) > alertMemory,
			(a.Scope == alert.FlakeScope || a.Kind == alert.ExtraUsage) && clock.Since(a.Since) > alertMemory, p.lapsed(a), p.outdated(a):
			err = errors.Join(err, p.store.Clear(ctx, a.Scope))
		case a.Scope == alert.DayScope:
			spend, readErr := p.store.Spend(ctx, p.yard.Settings.Today())
			err = errors.Join(err, readErr)
			if readErr == nil {
				err = errors.Join(err, set(a.Scope, a.Kind, spend.Exhausted(p.yard.Settings.Budget())))
			}
		}
	}
	return err
}

// lapsed reports whether a hold has expired and no run has probed it. No run ever would if there is no work left, or if
// the hold's runtime or track is gone from the config.
func (p *patrol) lapsed(a alert.Alert) bool {
	return a.RetryAt != nil && a.Probe == "" && !a.NeedsPerson() && clock.Since(*a.RetryAt) > p.yard.Config().Heartbeat.Stale.Duration
}

// outdated reports whether an alert is about a program or a model that the config no longer names.
func (p *patrol) outdated(a alert.Alert) bool {
	return (a.Kind == alert.NoProgram || a.Kind == alert.NoModel) && !slices.ContainsFunc(ops.FirstChoices(p.yard.Config()), func(agent config.Agent) bool {
		return slices.ContainsFunc(settings.AgentSpecOf("", agent).InOrder(), func(spec claim.AgentSpec) bool { return slices.Contains(spec.Scopes(), a.Scope) })
	})
}
