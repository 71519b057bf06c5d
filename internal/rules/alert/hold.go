package alert

import (
	"time"

	"railyard/internal/rules/bead"
)

// Trouble is a failure that is not the task's fault.
type Trouble struct {
	Scope   Scope
	Kind    Kind
	Message string
	ResetAt time.Time // zero if the provider named none
}

// firstWait is how long a hold lasts at first; it doubles with each strike.
var firstWait = map[Kind]time.Duration{
	RateLimit: 5 * time.Second, ProviderDown: 2 * time.Second,
	LoggedOut: 15 * time.Second, NoProgram: 5 * time.Second, NoModel: 15 * time.Second,
	SetupFailed: 500 * time.Millisecond, GitFailed: 500 * time.Millisecond, AgentRefuses: 2 * time.Second,
}

const longestWait = 5 * time.Minute

// After returns the hold that stands once a run has met trouble. a is the zero Alert if there was none.
// A run that was already under way when the hold began tells nothing new, and so adds no strike.
func (a Alert) After(trouble Trouble, run string, now time.Time) Alert {
	if a.Probe != run && a.RetryAt != nil && !trouble.ResetAt.After(*a.RetryAt) {
		return a
	}
	strikes, longest := a.Strikes+1, longestWait
	if trouble.Scope == RepoScope {
		longest = OutageWait
	}
	retry := now.Add(bead.Backoff(strikes, firstWait[trouble.Kind], longest))
	if trouble.ResetAt.After(now) {
		retry = trouble.ResetAt
	}
	return Alert{Scope: trouble.Scope, Kind: trouble.Kind, Message: trouble.Message, RetryAt: &retry, Strikes: strikes}
}
