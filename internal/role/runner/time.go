package runner

import (
	"errors"
	"fmt"
	"time"

	"railyard/internal/config"
	"railyard/internal/rules/budget"
	"railyard/internal/store"
	"railyard/internal/sys/clock"
)

var (
	errOutOfTime = errors.New("today's agent minutes are spent (budget.day_minutes)")
	errTimedOut  = errors.New("it timed out")
)

// keepTime stops the agent when its role's time is up.
func (s *Session) keepTime() {
	var waited time.Duration // for the yard, as in an outage of the database
	for s.rest(clock.Tick) {
		if s.answering.Load() {
			waited += clock.Tick
		}
		if limit := s.yard.Config().Timeout(config.Role(s.run.Role)); s.stopwatch.Elapsed()-waited > limit.Duration {
			s.cancel(fmt.Errorf("%w after %s (roles.%s.timeout)", errTimedOut, limit, s.run.Role))
		}
	}
}

// keepToMinutes renews the run's slice of the day's minutes, and stops the agent when none is left.
func (s *Session) keepToMinutes() {
	allowed, spare, limit := s.run.ChargedMinutes, s.run.SpareMinutes, s.run.Budget.DayMinutes
	for s.rest(clock.Tick) {
		budget, used := s.yard.Settings.Budget(), s.stopwatch.Elapsed().Minutes()
		lowered := budget.DayMinutes < limit
		limit = budget.DayMinutes
		if limit == 0 || used < allowed && !lowered {
			continue
		}
		more, err := s.extend(used, spare, budget)
		allowed, spare = used+more.Minutes, more.Spare
		if err == nil && more.Minutes == 0 {
			s.cancel(errOutOfTime)
		}
	}
}

// extend asks for more minutes, and retries while the database is unavailable. Meanwhile the agent carries on, using its
// spare minutes.
func (s *Session) extend(used, spare float64, budget budget.Limits) (more budget.Grant, err error) {
	overdrawn := time.AfterFunc(time.Duration(min(spare, 24*60)*float64(time.Minute)), func() { s.Pause(true) })
	err = store.RetryWhileUnavailable(s.ctx, func() (err error) {
		more, err = s.yard.Store.As(s.run.Engine).Extend(s.ctx, s.run.ID, used, budget)
		return err
	})
	if !overdrawn.Stop() {
		s.Pause(false)
	}
	return more, err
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
