package store

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// AlertKind is a class of trouble.
type AlertKind string

// The kinds of alert.
const (
	RateLimit    AlertKind = "rate_limit"
	ProviderDown AlertKind = "provider_down"
	LoggedOut    AlertKind = "logged_out"
	NoProgram    AlertKind = "missing_program"
	NoModel      AlertKind = "missing_model"
	AgentRefuses AlertKind = "agent_refuses"
	SetupFailed  AlertKind = "setup"
	GitFailed    AlertKind = "git"
	RedBase      AlertKind = "red_base"
	CannotLand   AlertKind = "cannot_land"
	Flaky        AlertKind = "flaky_test"
	OverBudget   AlertKind = "budget"
	DiskFull     AlertKind = "disk_full"
	DiskUse      AlertKind = "workspace_disk_use"
	BadConfig    AlertKind = "config"
	Crashing     AlertKind = "crash"
	BackupFailed AlertKind = "backup"
)

// Scope is what an alert is about. There is at most one alert for each.
type Scope string

// The scopes that exist once.
const (
	DiskScope    Scope = "disk"
	DayScope     Scope = "budget/day"
	ConfigScope  Scope = "config"
	BaseScope    Scope = "merge/base"
	LandingScope Scope = "merge/landing"
	FlakeScope   Scope = "merge/flake"
	CrashScope   Scope = "crash"
	RepoScope    Scope = "repo" // it cannot be reached
	BackupScope  Scope = "backup"
)

// RuntimeScope is the scope of a pause of one runtime.
func RuntimeScope(runtime string) Scope { return Scope("runtime/" + runtime) }

// ProgramScope is the scope of an agent's program that is missing.
func ProgramScope(program string) Scope { return Scope(clip("program/"+program, maxScope)) }

// ModelScope is the scope of a model that its provider does not know.
func ModelScope(runtime, model string) Scope {
	return Scope(clip("model/"+runtime+"/"+model, maxScope))
}

const maxScope = 191 // the column's length

// TrackScope is the scope of trouble in preparing a track's workspaces.
func TrackScope(track string) Scope { return Scope("track/" + track) }

// AgentScope is the scope of an agent that fails before its model answers, in one role on one track.
func AgentScope(track, role string) Scope { return Scope("agent/" + track + "/" + role) }

// BeadBudgetScope is the scope of a bead that has spent its budget.
func BeadBudgetScope(id string) Scope { return Scope("budget/" + id) }

// Alert is a condition that lasts until its cause is gone. One on an agent or
// a track also holds runs: until RetryAt none starts, then one probes for the rest.
type Alert struct {
	Scope   Scope      `json:"scope" gorm:"primaryKey"`
	Kind    AlertKind  `json:"kind"`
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

// Alerts lists the standing alerts, oldest first.
func (s *Store) Alerts(ctx context.Context) ([]Alert, error) {
	return read(ctx, s, func(db *gorm.DB, alerts *[]Alert) error { return db.Order("since").Find(alerts).Error })
}

// Raise makes an alert stand. Only when it is new does it send a message.
func (s *Store) Raise(ctx context.Context, scope Scope, kind AlertKind, message string) error {
	return s.do(ctx, func(t *tx) error { return t.raise(Alert{Scope: scope, Kind: kind, Message: message}) })
}

// Clear ends the alerts of these scopes, where there are any.
func (s *Store) Clear(ctx context.Context, scopes ...Scope) error {
	return s.do(ctx, func(t *tx) error {
		return t.clearWhere(func(a Alert) bool { return slices.Contains(scopes, a.Scope) })
	})
}

// alerts reads the standing alerts once a transaction.
func (t *tx) alerts() (map[Scope]Alert, error) {
	if t.standing != nil {
		return t.standing, nil
	}
	var rows []Alert
	err := t.db.Find(&rows).Error
	t.standing = map[Scope]Alert{}
	for _, a := range rows {
		t.standing[a.Scope] = a
	}
	return t.standing, err
}

func (t *tx) raise(a Alert) error {
	standing, err := t.alerts()
	if err != nil {
		return err
	}
	old := standing[a.Scope]
	a.Message, a.Since = clip(a.Message, 8<<10), old.Since
	if old == a {
		return nil
	}
	if old.Kind != a.Kind {
		a.Since = t.now
		t.log(AlertRaised, "", "%s: %s", a.Kind, a.Message)
		if _, err := t.send(Message{From: Yardmaster, To: Human, Subject: "alert: " + string(a.Kind), Body: a.Message, Priority: 1}); err != nil {
			return err
		}
	} else {
		t.log(AlertChanged, "", "%s: %s", a.Kind, a.Message)
	}
	standing[a.Scope] = a
	return t.db.Clauses(clause.OnConflict{UpdateAll: true}).Create(&a).Error
}

func (t *tx) clearWhere(over func(Alert) bool) error {
	standing, err := t.alerts()
	if err != nil {
		return err
	}
	for scope, a := range standing {
		if !over(a) {
			continue
		}
		delete(standing, scope)
		t.log(AlertCleared, "", "%s (%s), after %s", a.Kind, scope, t.now.Sub(a.Since).Round(time.Second))
		t.change.AllEngines = true
		if err := t.db.Delete(&a).Error; err != nil {
			return err
		}
	}
	return nil
}
