package yardmaster

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"railyard/internal/ops"
	"railyard/internal/store"
)

const tidyEvery = time.Hour

// chores keep history, and keep the yard's disk use bounded. Dolt collects its own garbage.
type chores struct {
	*master
	seq    int64 // at the last look at history
	tidied time.Time
}

func newChores(m *master) *chores { return &chores{master: m} }

func (c *chores) round(ctx context.Context) (time.Duration, error) {
	err := c.commitHistory(ctx)
	if time.Since(c.tidied) > tidyEvery {
		retention := c.yard.Config().Logs.Retention.Duration
		err = errors.Join(err, c.store.Expire(ctx, retention), c.removeWorkspaces(ctx), c.removeLinks(ctx))
		c.removeOld(c.yard.Path("logs"), retention)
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
	if err != nil || time.Since(last) < store.HistoryEvery {
		return err
	}
	if err := c.store.CommitHistory(ctx, "Record the yard's changes"); err != nil {
		return err
	}
	c.seq = seq
	return nil
}

func (c *chores) removeWorkspaces(ctx context.Context) error {
	_, err := (&ops.Desk{Yard: c.yard, Store: c.store}).CleanWorkspaces(ctx, nil, false)
	return err
}

// removeLinks removes the link folders of runs whose owner was killed.
func (c *chores) removeLinks(ctx context.Context) (err error) {
	links, _ := os.ReadDir(c.yard.Path("links"))
	for _, link := range links {
		if r, readErr := c.store.Run(ctx, link.Name()); readErr == nil && r.Status != store.Running {
			err = errors.Join(err, os.RemoveAll(c.yard.Path("links", link.Name())))
		}
	}
	return err
}

func (c *chores) removeOld(dir string, age time.Duration) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > age {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
