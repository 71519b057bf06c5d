package store

import (
	"context"
	"time"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
)

// hold starts or prolongs a hold.
func (t *tx) hold(trouble alert.Trouble, run string) (alert.Alert, error) {
	standing, err := t.alerts()
	if err != nil {
		return alert.Alert{}, err
	}
	err = t.raise(standing[trouble.Scope].After(trouble, run, t.now))
	return standing[trouble.Scope], err
}

// deferTroubled lets other beads probe a hold before this bead and the beads that have already run into it, since the
// fault may lie with one bead and not with all of them.
func (t *tx) deferTroubled(b *Bead, hold alert.Alert) error {
	troubled, err := t.find(t.db.Where("ready = 1 AND not_before BETWEEN ? AND ?", hold.Since, hold.RetryAt))
	for _, b := range append(troubled, b) {
		b.NotBefore = new(hold.RetryAt.Add(200 * time.Millisecond))
	}
	return err
}

// retryGivenUp is called when a person has acted. It retries at once everything that was waiting for a person, and also
// the holds of the given kinds.
func (t *tx) retryGivenUp(also ...alert.Kind) error {
	t.change.AllEngines = true
	holds := t.db.Exec("UPDATE alerts SET strikes = 0, retry_at = ? WHERE kind IN ?",
		t.now, append(also, alert.LoggedOut, alert.NoProgram, alert.NoModel, alert.SetupFailed, alert.GitFailed, alert.AgentRefuses))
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
	if err := t.clearWhere(func(a alert.Alert) bool { return a.Scope == alert.CrashScope }); err != nil {
		return err
	}
	held, err := t.find(t.db.Where("status = ? AND held", bead.Merging))
	if err != nil {
		return err
	}
	t.change.Yardmaster = t.change.Yardmaster || len(held) > 0
	return t.applyAll(held, lifecycle.Move{On: lifecycle.Released})
}

// endProbe puts runs on hold if this run met trouble. Otherwise it lifts the holds that this run was probing.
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
	if result.Status != bead.RunInterrupted && result.Status != bead.RunLost {
		return t.clearWhere(func(a alert.Alert) bool { return a.Probe == r.ID })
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

// Answered records that a probing run's model has answered, so that the other runs may start.
func (s *Store) Answered(ctx context.Context, runID string) error {
	return s.do(ctx, func(t *tx) error {
		return t.clearWhere(func(a alert.Alert) bool { return a.Probe == runID })
	})
}
