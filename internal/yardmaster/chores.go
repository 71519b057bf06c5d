package yardmaster

import (
	"context"
	"errors"
	"time"

	"railyard/internal/dbtime"
	"railyard/internal/ops"
	"railyard/internal/store"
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
		desk := &ops.Desk{Yard: c.yard, Store: c.store}
		err = errors.Join(err, c.store.Expire(ctx, c.yard.Config().Logs.Retention.Duration), desk.TidyMachine(ctx))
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
	if err != nil || dbtime.Since(last) < store.HistoryEvery {
		return err
	}
	if err := c.store.CommitHistory(ctx, "Record the yard's changes"); err != nil {
		return err
	}
	c.seq = seq
	return nil
}
