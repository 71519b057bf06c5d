package store

import (
	"context"
	"time"

	"railyard/internal/bead"
)

// Trouble is a failure that is not the task's fault.
type Trouble struct {
	Scope   Scope
	Kind    AlertKind
	Message string
	ResetAt time.Time // zero if the provider named none
}

// hold starts or prolongs a hold. Runs that were already under way when it began add no strike.
func (t *tx) hold(tr Trouble, run string) (Alert, error) {
	standing, err := t.alerts()
	if err != nil {
		return Alert{}, err
	}
	a, held := standing[tr.Scope]
	if held && a.Probe != run && a.RetryAt != nil && !tr.ResetAt.After(*a.RetryAt) {
		return a, nil
	}
	strikes := a.Strikes + 1
	longest := longestWait
	if tr.Scope == RepoScope {
		longest = OutageWait
	}
	retry := t.now.Add(bead.Backoff(strikes, firstWait[tr.Kind], longest))
	if tr.ResetAt.After(t.now) {
		retry = tr.ResetAt
	}
	a = Alert{Scope: tr.Scope, Kind: tr.Kind, Message: tr.Message, RetryAt: &retry, Strikes: strikes}
	err = t.raise(a)
	return standing[tr.Scope], err
}

// deferTroubled lets other beads probe a hold before this one and those that have
// met it already, since the fault may lie with a bead and not with all.
func (t *tx) deferTroubled(b *Bead, hold Alert) error {
	troubled, err := t.find(t.db.Where("ready = 1 AND not_before BETWEEN ? AND ?", hold.Since, hold.RetryAt))
	for _, b := range append(troubled, b) {
		b.NotBefore = new(hold.RetryAt.Add(200 * time.Millisecond))
	}
	return err
}

// retryGivenUp has everything that waits for a person tried again now, since one has acted, and also the holds of these kinds.
func (t *tx) retryGivenUp(also ...AlertKind) error {
	t.change.AllEngines = true
	holds := t.db.Exec("UPDATE alerts SET strikes = 0, retry_at = ? WHERE kind IN ?",
		t.now, append(also, LoggedOut, NoProgram, NoModel, SetupFailed, GitFailed, AgentRefuses))
	if holds.Error != nil {
		return holds.Error
	}
	if holds.RowsAffected > 0 {
		// The bead that met the trouble waits as long as the hold was to last.
		waiting, err := t.find(t.db.Where("ready = 1 AND not_before > ?", t.now))
		if err != nil {
			return err
		}
		for _, b := range waiting {
			b.NotBefore = nil
		}
	}
	if err := t.clearWhere(func(a Alert) bool { return a.Scope == CrashScope }); err != nil {
		return err
	}
	held, err := t.find(t.db.Where("status = ? AND held", bead.Merging))
	for _, b := range held {
		b.Held, t.change.Yardmaster = false, true
	}
	return err
}

// firstWait is how long a hold lasts at first; it doubles with each strike.
var firstWait = map[AlertKind]time.Duration{
	RateLimit: 5 * time.Second, ProviderDown: 2 * time.Second,
	LoggedOut: 15 * time.Second, NoProgram: 5 * time.Second, NoModel: 15 * time.Second,
	SetupFailed: 500 * time.Millisecond, GitFailed: 500 * time.Millisecond, AgentRefuses: 2 * time.Second,
}

const longestWait = 5 * time.Minute

// endProbe holds runs after trouble, and otherwise lets the holds that this run probed go.
func (t *tx) endProbe(r *Run, result Result) error {
	if result.Trouble != nil {
		if _, err := t.hold(*result.Trouble, r.ID); err != nil {
			return err
		}
	}
	standing, err := t.alerts()
	if err != nil {
		return err
	}
	if result.Status != Interrupted && result.Status != Lost {
		return t.clearWhere(func(a Alert) bool { return a.Probe == r.ID })
	}
	for _, a := range standing {
		if a.Probe == r.ID {
			a.Probe, t.change.AllEngines = "", true
			if err := t.raise(a); err != nil {
				return err
			}
		}
	}
	return nil
}

// Answered says that a probing run's model has answered, so that the rest may go.
func (s *Store) Answered(ctx context.Context, runID string) error {
	return s.do(ctx, func(t *tx) error {
		return t.clearWhere(func(a Alert) bool { return a.Probe == runID })
	})
}
