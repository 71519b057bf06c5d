package engine

import (
	"context"
	"errors"
	"time"

	"railyard/internal/git/repo"
	"railyard/internal/store"
	"railyard/internal/sys/loop"
	"railyard/internal/sys/safetext"
)

// follow allows for earlier runs on other machines, whose sessions and unpushed files are out of reach.
func (j *job) follow(ctx context.Context) error {
	if j.Bead.Claims == 1 && j.Bead.Session == "" {
		return nil
	}
	var at store.Whereabouts
	err := store.RetryWhileUnavailable(ctx, func() (err error) {
		at, err = j.yard.YieldWorkspace(ctx, j.Bead)
		return err
	})
	j.moved = j.yard.State.Elsewhere(at.Work)
	if err == nil && j.yard.State.Elsewhere(at.Session) {
		j.Bead.Session = ""
		_, _ = j.ownStore().Note(ctx, j.Bead.ID, "The earlier session is on another host, so this run starts afresh with the notes.")
	}
	return err
}

// owns fails once a later claim has taken the bead.
func (j *job) owns(ctx context.Context) error {
	return store.RetryWhileUnavailable(ctx, func() error {
		superseded, err := j.store.Superseded(ctx, j.Claim)
		if err == nil && superseded {
			return store.ErrClaimLost
		}
		return err
	})
}

// keepPushing pushes the agent's unfinished work at intervals, until stop is called.
func (j *job) keepPushing(ctx context.Context) (stop func()) {
	period := j.yard.Config().Workspaces.PushEvery.Duration
	if period == 0 || j.readOnly() {
		return func() {}
	}
	return loop.Every(ctx, func() time.Duration { return period }, func(ctx context.Context) {
		if err := j.checkpoint(ctx); err != nil && ctx.Err() == nil {
			j.log.Warnf("%s: push the unfinished work: %v", j.Bead.ID, err)
		}
	})
}

func (j *job) checkpoint(ctx context.Context) error {
	if !j.judging.files.TryLock() {
		return nil
	}
	defer j.judging.files.Unlock()
	unlock, err := j.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return j.workspace.Checkpoint(ctx, "Unfinished: "+safetext.Line(j.Bead.Title), j.owns)
}

// push returns the commit that holds the work. It fails if the repo refuses the work's files, or if someone who needs
// the commit cannot reach it. On a single machine the mirror keeps the commit, and the yardmaster raises an alert if the
// repo refuses the landing too.
func (j *job) push(ctx context.Context, saved repo.Saved) (repo.Commit, error) {
	c, failure := j.workspace.Deliver(ctx, saved, safetext.Line(j.Bead.Title), j.owns)
	if failure == nil || errors.As(failure, new(*repo.RefusedContent)) {
		return c, failure
	}
	j.log.Warnf("%s: %v", j.Bead.ID, failure)
	var spread bool
	err := store.RetryWhileUnavailable(ctx, func() (err error) {
		spread, err = j.yard.Fleet().Spread(ctx)
		return err
	})
	if withheld, ok := errors.AsType[*repo.Withheld](failure); ok && spread {
		return c, &repo.RefusedContent{Words: withheld.Error() + ". This yard has several hosts, so only pushed work can be reviewed"}
	}
	if err != nil || spread {
		return c, errors.Join(failure, err)
	}
	return c, nil
}
