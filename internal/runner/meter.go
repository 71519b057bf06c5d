package runner

import (
	"errors"
	"fmt"
	"time"

	"railyard/internal/agent"
	"railyard/internal/awake"
	"railyard/internal/config"
	"railyard/internal/store"
)

// meterEvery bounds how often a run's usage is stored, and so what a kill can leave uncounted.
const meterEvery = time.Second

var (
	errOutOfTime = errors.New("today's agent minutes are spent (budget.day_minutes)")
	errTimedOut  = errors.New("it timed out")
)

// meter keeps the database up to date with what the agent uses. It stops one
// that reports only tokens once their price reaches the run's reservation.
func (s *Session) meter() {
	var stored agent.Usage
	for s.rest(meterEvery) {
		o := s.agent.SoFar()
		used := s.used(o)
		if limit := s.run.ChargedUSD; limit > 0 && o.Usage.CostUSD == nil && used.CostUSD != nil && *used.CostUSD >= limit {
			s.cancel(fmt.Errorf("the run cost $%.2f, and its cap is $%.2f", *used.CostUSD, limit))
		}
		if !sameUsage(o.Usage, stored) && s.yard.Store.Meter(s.ctx, s.run.ID, used) == nil {
			stored = o.Usage
		}
	}
}

// keepTime renews the run's slice of the day's minutes, and stops the agent when none is left or its role's time is up.
func (s *Session) keepTime() {
	allowed := time.Duration(s.run.ChargedMinutes * float64(time.Minute))
	var waited time.Duration // for the yard, as in an outage of the database
	for s.rest(awake.Tick) {
		if s.answering.Load() {
			waited += awake.Tick
		}
		if limit := s.yard.Config().Timeout(config.Role(s.run.Role)); s.clock.Elapsed()-waited > limit.Duration {
			s.cancel(fmt.Errorf("%w after %s (roles.%s.timeout)", errTimedOut, limit, s.run.Role))
		}
		budget := s.yard.Budget()
		if s.clock.Elapsed() < allowed || budget.DayMinutes == 0 {
			continue
		}
		more, err := s.yard.Store.As(s.run.Engine).Extend(s.ctx, s.run.ID, budget)
		if allowed += more; err == nil && more == 0 {
			s.cancel(errOutOfTime)
		}
	}
}

// rest waits, and reports whether the session is still on.
func (s *Session) rest(d time.Duration) bool {
	select {
	case <-s.ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

func sameUsage(a, b agent.Usage) bool {
	if a.CostUSD != nil && b.CostUSD != nil && *a.CostUSD == *b.CostUSD {
		a.CostUSD = b.CostUSD
	}
	return a == b
}

// used is the part of a result that says what a run has used.
func (s *Session) used(o agent.Outcome) store.Result {
	return store.Result{
		Model: o.Model, InputTokens: o.Usage.Input, OutputTokens: o.Usage.Output, CachedTokens: o.Usage.Cached,
		CostUSD: s.cost(o), APIEquivalent: s.subscribed, Minutes: s.clock.Elapsed().Minutes(),
	}
}

// cost is what the runtime reported, else its tokens at the configured price, else unknown.
func (s *Session) cost(o agent.Outcome) *float64 {
	u := o.Usage
	price, priced := s.yard.Config().Prices[s.run.Model]
	switch {
	case u.CostUSD != nil:
		return u.CostUSD
	case priced && u.Input+u.Output+u.Cached > 0:
		return new((float64(u.Input)*price.Input + float64(u.Output)*price.Output + float64(u.Cached)*price.Cached) / 1e6)
	case !o.Answered && agent.Capped(agent.Runtime(s.run.Runtime)):
		return new(0.0)
	}
	return nil
}
