package runner

import (
	"errors"
	"fmt"
	"strings"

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
	agent.RateLimited:  {alert.RateLimit, "%s has reached a rate or usage limit, so its runs are paused: %s"},
	agent.ProviderDown: {alert.ProviderDown, "the provider of %s is down, so its runs are paused: %s"},
	agent.LoggedOut:    {alert.LoggedOut, "%s is not logged in, or its account was refused: %s"},
	agent.Missing:      {alert.NoProgram, "the program of the %s runtime is missing; install it or set agent.command: %s"},
	agent.NoModel:      {alert.NoModel, "the provider of %s does not know the model; correct agent.model: %s"},
}

func (s *Session) judge(o agent.Outcome, stoppedFor error) Ending {
	mask := s.yard.Secrets.Mask
	e := Ending{Result: s.used(o), Tail: mask(o.Tail), Final: mask(o.Final)}
	e.Status, e.Cause, e.ExitCode = bead.RunInterrupted, mask(o.Cause), &o.ExitCode
	e.Unbilled = e.CostUSD == nil && s.profile().Cost == agent.Capped
	if status, own := statuses[o.Ending]; own {
		e.Status = status
	}
	if t, ok := troubles[o.Ending]; ok {
		e.Trouble = &alert.Trouble{
			Scope: s.scopeOf(t.kind), Kind: t.kind, ResetAt: clock.Of(o.ResetAt),
			Message: fmt.Sprintf(t.format, s.run.Runtime, e.Cause),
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
	e.Modelless = s.profile().Shell
	e.Unanswered = e.Status == bead.RunFailed && (e.Modelless && o.Tail != "" || !e.Modelless && !o.Answered)
	return e
}

// scopeOf returns the scope of a hold, which covers only the runs that would meet the same trouble.
func (s *Session) scopeOf(kind alert.Kind) alert.Scope {
	switch kind {
	case alert.NoProgram:
		return alert.ProgramScope(s.agentSpec.Program)
	case alert.NoModel:
		return alert.ModelScope(s.agentSpec.Runtime, s.agentSpec.Model)
	}
	return alert.RuntimeScope(s.agentSpec.Runtime)
}

// withoutNUL makes text fit an environment variable.
func withoutNUL(s string) string { return strings.ReplaceAll(s, "\x00", "") }
