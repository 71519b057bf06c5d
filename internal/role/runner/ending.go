package runner

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"railyard/internal/agent"
	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/clock"
)

// Ending is how a run ended.
type Ending struct {
	store.Result
	Tail        string // the end of the transcript
	Final       string // the agent's last message
	SessionGone bool   // the session to resume no longer exists
}

// statuses holds the endings that the task itself causes. Any other ending is an interruption, and costs no attempt.
var statuses = map[agent.Ending]bead.RunStatus{
	agent.Finished: bead.RunUnfinished,
	agent.Failed:   bead.RunFailed,
	agent.Stalled:  bead.RunStalled,
}

// troubles holds the endings that every run of the same agent would meet, and what to say of each.
var troubles = map[agent.Ending]struct {
	kind   alert.Kind
	format string
}{
	agent.RateLimited:  {alert.RateLimit, "%s has reached a rate or usage limit"},
	agent.ProviderDown: {alert.ProviderDown, "the provider of %s is down"},
	agent.LoggedOut:    {alert.LoggedOut, "%s is not logged in, or its account was refused"},
	agent.Missing:      {alert.NoProgram, "the program of the %s runtime is missing"},
	agent.NoModel:      {alert.NoModel, "the provider of %s does not know the model; correct agent.model"},
}

func (s *Session) judge(o agent.Outcome, stoppedFor error) Ending {
	mask := s.yard.Secrets.Mask
	// A role's time may be up before limits.model_silence is. If most of it went on waiting for one answer, the stream has hung.
	if o.Ending == agent.Stopped && errors.Is(stoppedFor, errTimedOut) && !s.profile().Shell && o.Session != "" && o.Waited > s.stopwatch.Elapsed()/2 {
		o.Ending, o.Cause = agent.ProviderDown, fmt.Sprintf("the model gave no answer for %s, and %v", o.Waited.Round(time.Second), stoppedFor)
	}
	e := Ending{Result: s.used(o), Tail: mask(o.Tail), Final: mask(o.Final)}
	e.Status, e.Cause, e.ExitCode = bead.RunInterrupted, mask(o.Cause), &o.ExitCode
	e.Unbilled = e.CostUSD == nil && s.profile().Cost == agent.Capped
	if status, own := statuses[o.Ending]; own {
		e.Status = status
	}
	if t, ok := troubles[o.Ending]; ok {
		e.Trouble = &alert.Trouble{
			Scope: s.scopeOf(t.kind, o), Kind: t.kind, ResetAt: clock.Of(o.ResetAt),
			Message: fmt.Sprintf(t.format, s.nameOfHeld(o)) + s.consequence(t.kind) + ": " + e.Cause,
		}
	}
	if o.Ending == agent.Stopped && stoppedFor != nil {
		e.Cause = stoppedFor.Error()
	}
	if o.Ending == agent.Stopped && errors.Is(stoppedFor, errTimedOut) {
		e.Status = bead.RunStalled
	}
	if full := s.yard.State.DiskTrouble(); full != "" && e.Status == bead.RunFailed {
		e.Status, e.Cause = bead.RunInterrupted, e.Cause+"; "+full
	}
	e.SessionGone = o.Ending == agent.SessionGone
	u := o.Usage
	e.Worked = s.usedTool.Load() || u.Input+u.Output+u.Cached > 0 || u.CostUSD != nil && *u.CostUSD > 0
	e.Stopped = o.Ending == agent.Stopped && !errors.Is(stoppedFor, errOutOfTime) && !errors.Is(stoppedFor, errOutOfMoney)
	// A command that fails without output gives nothing by which to compare its failures.
	e.Modelless, e.HasFallback = s.profile().Shell, s.chosen.HasFallback
	e.Unanswered = e.Status == bead.RunFailed && (e.Modelless && o.Tail != "" || !e.Modelless && !o.Answered)
	return e
}

// scopeOf returns the scope of a hold, which covers only the runs that would meet the same trouble.
func (s *Session) scopeOf(kind alert.Kind, o agent.Outcome) alert.Scope {
	spec := s.chosen.Spec
	switch {
	case kind == alert.NoProgram:
		return alert.ProgramScope(spec.Program)
	case kind == alert.NoModel, o.OneModel:
		return alert.ModelScope(spec.Provider(), spec.Model)
	}
	return alert.RuntimeScope(spec.Provider())
}

// nameOfHeld names the agent that has met trouble as closely as the hold does.
func (s *Session) nameOfHeld(o agent.Outcome) string {
	name := s.run.Runtime
	if o.OneModel {
		name = fmt.Sprintf("the model %s of %s", cmp.Or(s.run.Model, o.Model), name)
	}
	if s.run.Fallback > 0 {
		name += fmt.Sprintf(" (fallback %d)", s.run.Fallback)
	}
	return name
}

// consequence says what the yard does about trouble that needs no person.
func (s *Session) consequence(kind alert.Kind) string {
	switch {
	case kind != alert.RateLimit && kind != alert.ProviderDown:
		return ""
	case s.chosen.HasFallback:
		return ", so its runs are paused, and go to the first agent that is free (agent.fallback)"
	}
	return ", so its runs are paused"
}

// withoutNUL makes text fit an environment variable.
func withoutNUL(s string) string { return strings.ReplaceAll(s, "\x00", "") }
