package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"railyard/internal/agent"
	"railyard/internal/config"
	"railyard/internal/rules/alert"
	"railyard/internal/store"
)

const (
	// meterEvery bounds how often a run's usage is stored, and so what a kill can leave uncounted.
	meterEvery = time.Second
	rounding   = 1e-9 // ten times 0.1 must reach 1
)

var errOutOfMoney = errors.New("the budget leaves it no more")

var errLowered = errors.New("the budget was lowered, so it goes on under a new cap")

// keepToBudget keeps the agent within its dollars.
func (s *Session) keepToBudget() {
	limit, budget := cmp.Or(s.run.ChargedUSD, math.Inf(1)), s.run.Budget
	for ticker := time.NewTicker(meterEvery); ; {
		select {
		case <-s.ctx.Done():
			return
		case <-ticker.C:
		case <-s.spent:
		}
		o, was := s.agent.SoFar(), budget
		used := *cmp.Or(s.cost(o), new(0.0))
		budget = s.yard.Settings.Budget()
		switch capped, lowered := s.profile().Cost == agent.Capped, budget.Tighter(was); {
		case capped && lowered:
			s.cancel(errLowered)
		case capped: // it keeps to the cap that it was started with
		case lowered || used+rounding >= limit:
			limit = s.topUp(used)
		}
	}
}

// topUp asks for more budget, and stops the agent if there is none. The agent is paused until the answer is known.
func (s *Session) topUp(used float64) float64 {
	s.Pause(true)
	for {
		next, err := s.yard.Store.As(s.run.Engine).TopUp(s.ctx, s.run.ID, used, s.yard.Settings.Budget())
		switch {
		case err == nil && next.USD > used:
			s.Pause(false)
			return next.USD
		case !next.Wait && !store.IsUnavailable(err):
			s.cancel(cmp.Or(err, fmt.Errorf("the run cost $%.2f, and %w", used, errOutOfMoney)))
		}
		if !s.rest(meterEvery) {
			return used
		}
	}
}

// meter keeps the database up to date with what the agent uses.
func (s *Session) meter() {
	var stored agent.Outcome
	for s.rest(meterEvery) {
		o := s.agent.SoFar()
		s.noteExtraUsage(s.ctx, o)
		if (!sameUsage(o.Usage, stored.Usage) || o.Answered != stored.Answered) && s.yard.Store.Meter(s.ctx, s.run.ID, s.used(o)) == nil {
			stored = o
		}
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
	r := store.Result{
		Model: o.Model, InputTokens: o.Usage.Input, OutputTokens: o.Usage.Output, CachedTokens: o.Usage.Cached,
		CostUSD: s.cost(o), APIEquivalent: s.subscribed && !o.Metered, Minutes: s.stopwatch.Elapsed().Minutes(),
	}
	// A session in which the model never answered has nothing to resume.
	if o.Ending != agent.SessionGone && (o.Answered || s.job.Resume != "") {
		r.SessionID = o.Session
	}
	return r
}

// cost is what the runtime reported, else its tokens at the configured price, else unknown.
func (s *Session) cost(o agent.Outcome) *float64 {
	usd := priced(s.yard.Config(), s.run.Model, o.Usage)
	if usd == nil && !o.Answered && s.profile().Cost == agent.Capped {
		return new(0.0)
	}
	return usd
}

func priced(c *config.Config, model string, u agent.Usage) *float64 {
	if price, known := c.Prices[model]; u.CostUSD == nil && known && u.Input+u.Output+u.Cached > 0 {
		return new(price.Of(u.Input, u.Output, u.Cached))
	}
	return u.CostUSD
}

// noteExtraUsage tells the person, once, that a subscription has begun to charge for runs.
func (s *Session) noteExtraUsage(ctx context.Context, o agent.Outcome) {
	if o.ExtraUsage && !s.toldOfExtraUsage {
		message := s.run.Runtime + " has reached its subscription's limit and goes on with extra usage, so its runs cost real money"
		s.toldOfExtraUsage = s.yard.Store.As(s.run.Engine).Raise(ctx, alert.BillingScope(s.chosen.Spec.Provider()), alert.ExtraUsage, message) == nil
	}
}
