// Package alert names the troubles that a yard can have, and says how long it waits for each. It does no I/O.
package alert

import (
	"strconv"
	"strings"
	"time"
)

// Kind is a class of trouble.
type Kind string

// The kinds of alert.
const (
	RateLimit    Kind = "rate_limit"
	ProviderDown Kind = "provider_down"
	LoggedOut    Kind = "logged_out"
	NoProgram    Kind = "missing_program"
	NoModel      Kind = "missing_model"
	AgentRefuses Kind = "agent_refuses"
	SetupFailed  Kind = "setup"
	GitFailed    Kind = "git"
	RedBase      Kind = "red_base"
	CannotLand   Kind = "cannot_land"
	Flaky        Kind = "flaky_test"
	OverBudget   Kind = "budget"
	DiskFull     Kind = "disk_full"
	DiskUse      Kind = "workspace_disk_use"
	BadConfig    Kind = "config"
	Crashing     Kind = "crash"
	BackupFailed Kind = "backup"
	GitHubFailed Kind = "github"
	Undelivered  Kind = "notify"
	ExtraUsage   Kind = "extra_usage"
)

// Scope is what an alert is about. There is at most one alert for each.
type Scope string

// The scopes that exist once.
const (
	DiskScope    Scope = "disk"
	DayScope     Scope = "budget/day"
	IssuesScope  Scope = "github/issues"
	PullsScope   Scope = "github/pulls"
	ConfigScope  Scope = "config"
	BaseScope    Scope = "merge/base"
	LandingScope Scope = "merge/landing"
	FlakeScope   Scope = "merge/flake"
	CrashScope   Scope = "crash"
	RepoScope    Scope = "repo" // it cannot be reached
	BackupScope  Scope = "backup"
)

// RuntimeScope is the scope of a pause of one runtime.
func RuntimeScope(runtime string) Scope { return fitted("runtime/" + runtime) }

// BillingScope is the scope of a subscription whose runs have begun to cost money.
func BillingScope(runtime string) Scope { return fitted("billing/" + runtime) }

// ProgramScope is the scope of an agent's program that is missing.
func ProgramScope(program string) Scope { return fitted("program/" + program) }

// ModelScope is the scope of a model that its provider does not know, or that has reached a limit of its own.
func ModelScope(runtime, model string) Scope {
	return fitted("model/" + runtime + "/" + model)
}

// fitted cuts a scope that holds a user's text to the length of its column.
func fitted(scope string) Scope { return Scope(strings.ToValidUTF8(scope[:min(len(scope), 191)], "")) }

// TrackScope is the scope of trouble in preparing a track's workspaces.
func TrackScope(track string) Scope { return Scope("track/" + track) }

// AgentScope is the scope of an agent that fails before its model answers, in one role on one track.
func AgentScope(track, role string) Scope { return Scope("agent/" + track + "/" + role) }

// OfFallback is the same scope for the agent at this place in a list of fallbacks. The first choice has place 0.
func (s Scope) OfFallback(place int) Scope {
	if place == 0 {
		return s
	}
	return s + Scope("/fallback-"+strconv.Itoa(place))
}

// BeadBudgetScope is the scope of a bead that has spent its budget.
func BeadBudgetScope(id string) Scope { return Scope("budget/" + id) }

// Alert is a condition that lasts until its cause is gone. An alert about an agent or a track is also
// a hold: no such run starts until RetryAt, and then one run, the probe, finds out for the others.
type Alert struct {
	Scope   Scope      `json:"scope" gorm:"primaryKey"`
	Kind    Kind       `json:"kind"`
	Message string     `json:"message"`
	Since   time.Time  `json:"since"`
	RetryAt *time.Time `json:"retry_at"`
	Strikes int        `json:"-"`
	Probe   string     `json:"-"`
}

// Strikes is how often in a row trouble is tried before it counts as needing a person.
const Strikes = 3

// A repo that cannot be reached is tried every OutageWait, and needs a person after OutageStrikes tries: half an hour.
const (
	OutageWait    = 15 * time.Second
	OutageStrikes = 120
)

// NeedsPerson reports whether waiting is unlikely to end the alert.
func (a Alert) NeedsPerson() bool {
	switch a.Kind {
	case RateLimit, ProviderDown:
		return false
	case LoggedOut, NoProgram, NoModel:
		return a.Strikes > 0
	case SetupFailed, GitFailed, AgentRefuses:
		if a.Scope == RepoScope {
			return a.Strikes >= OutageStrikes
		}
		return a.Strikes >= Strikes
	}
	return true
}
