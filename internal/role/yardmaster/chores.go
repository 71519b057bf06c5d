package yardmaster

import (
	"cmp"
	"context"
	"errors"
	"time"

	"railyard/internal/rules/alert"
	"railyard/internal/store"
	"railyard/internal/sys/clock"
	"railyard/internal/yard/backup"
	"railyard/internal/yard/ops"
)

// chores keep history, and keep the yard's disk use bounded. Dolt collects its own garbage.
type chores struct {
	*master
	seq    int64 // at the last look at history
	tidied time.Time
}

func newChores(m *master) *chores { return &chores{master: m} }

func (c *chores) round(ctx context.Context) (time.Duration, error) {
	err := c.commitHistory(ctx)
	if time.Since(c.tidied) > ops.TidyEvery {
		service := ops.For(c.yard, c.store, nil)
		err = errors.Join(err, c.store.Expire(ctx, c.yard.Config().Logs.Retention.Duration), service.TidyMachine(ctx))
		// The first packing waits an hour, so that it does not slow a start.
		if !c.tidied.IsZero() {
			err = errors.Join(err, c.yard.Repo.Tidy(ctx))
		}
		c.tidied = time.Now()
	}
	return store.HistoryEvery, err
}

func (c *chores) commitHistory(ctx context.Context) error {
	seq := c.row.Load().Seq
	if seq == c.seq {
		return nil
	}
	last, err := c.store.LastHistoryCommit(ctx)
	if err != nil || clock.Since(last) < store.HistoryEvery {
		return err
	}
	if err := c.store.CommitHistory(ctx, "Record the yard's changes"); err != nil {
		return err
	}
	c.seq = seq
	return nil
}

// backUp makes the automatic backups, and keeps an alert active while they fail.
func (m *master) backUp(ctx context.Context) (time.Duration, error) {
	wait := min(cmp.Or(m.yard.Config().Backup.Every.Duration, time.Minute), time.Minute)
	warnings, err := backup.WriteIfDue(ctx, m.yard)
	for _, warning := range warnings {
		m.log.Warn(warning)
	}
	switch {
	case ctx.Err() != nil || store.IsUnavailable(err):
		return wait, err
	case err != nil:
		return wait, m.store.Raise(ctx, alert.BackupScope, alert.BackupFailed, m.yard.Secrets.Mask("the automatic backup failed: "+err.Error()))
	}
	return wait, m.store.Clear(ctx, alert.BackupScope)
}
