package runner

import (
	"errors"
	"fmt"
	"strings"

	"railyard/internal/agent"
	"railyard/internal/dbtime"
	"railyard/internal/store"
)

// Ending is how a run ended.
type Ending struct {
	store.Result
	Tail        string // the end of the transcript
	Final       string // the agent's last message
	SessionGone bool   // the session to resume no longer exists
}

// statuses holds the endings that are the task's own. Every other is an interruption, and spends no attempt.
var statuses = map[agent.Ending]store.RunStatus{
	agent.Finished: store.Unfinished,
	agent.Failed:   store.Failed,
	agent.Stalled:  store.RunStalled,
}

// troubles holds the endings that every run of the same agent would meet, and what to say of each.
var troubles = map[agent.Ending]struct {
	kind   store.AlertKind
	format string
}{
	agent.RateLimited:  {store.RateLimit, "%s has reached a rate or usage limit, so its runs are paused: %s"},
	agent.ProviderDown: {store.ProviderDown, "the provider of %s is down, so its runs are paused: %s"},
	agent.LoggedOut:    {store.LoggedOut, "%s is not logged in, or its account was refused: %s"},
	agent.Missing:      {store.NoProgram, "the program of the %s runtime is missing; install it or set agent.command: %s"},
	agent.NoModel:      {store.NoModel, "the provider of %s does not know the model; correct agent.model: %s"},
}

func (s *Session) judge(o agent.Outcome, stoppedFor error) Ending {
	mask := s.yard.Mask
	e := Ending{Result: s.used(o), Tail: mask(o.Tail), Final: mask(o.Final)}
	e.Status, e.Cause, e.ExitCode = store.Interrupted, mask(o.Cause), &o.ExitCode
	e.Unbilled = e.CostUSD == nil && agent.Capped(agent.Runtime(s.run.Runtime))
	if status, own := statuses[o.Ending]; own {
		e.Status = status
	}
	if t, ok := troubles[o.Ending]; ok {
		e.Trouble = &store.Trouble{
			Scope: s.scopeOf(t.kind), Kind: t.kind, ResetAt: dbtime.Of(o.ResetAt),
			Message: fmt.Sprintf(t.format, s.run.Runtime, e.Cause),
		}
	}
	if o.Ending == agent.Stopped && stoppedFor != nil {
		e.Cause = stoppedFor.Error()
	}
	if o.Ending == agent.Stopped && errors.Is(stoppedFor, errTimedOut) {
		e.Status = store.RunStalled
	}
	if full := s.yard.DiskTrouble(); full != "" && e.Status == store.Failed {
		e.Status, e.Cause = store.Interrupted, e.Cause+"; "+full
	}
	e.SessionGone = o.Ending == agent.SessionGone
	u := o.Usage
	e.Worked = s.usedTool.Load() || u.Input+u.Output+u.Cached > 0 || u.CostUSD != nil && *u.CostUSD > 0
	e.Stopped = o.Ending == agent.Stopped && !errors.Is(stoppedFor, errOutOfTime) && !errors.Is(stoppedFor, errOutOfMoney)
	// A command that fails without a word gives nothing by which to compare its failures.
	e.Unanswered = e.Status == store.Failed && !o.Answered && (s.run.Runtime != string(agent.Command) || o.Tail != "")
	return e
}

// scopeOf holds no more runs than would meet the same trouble.
func (s *Session) scopeOf(kind store.AlertKind) store.Scope {
	switch kind {
	case store.NoProgram:
		return store.ProgramScope(s.cast.Program)
	case store.NoModel:
		return store.ModelScope(s.cast.Runtime, s.cast.Model)
	}
	return store.RuntimeScope(s.cast.Runtime)
}

// withoutNUL makes text fit an environment variable.
func withoutNUL(s string) string { return strings.ReplaceAll(s, "\x00", "") }
