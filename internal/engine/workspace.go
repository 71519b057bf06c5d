package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"railyard/internal/plain"
	"railyard/internal/proc"
	"railyard/internal/repo"
	"railyard/internal/store"
	"railyard/internal/suite"
)

// lock takes the workspace, unless a later claim has made it another engine's.
func (j *job) lock(ctx context.Context) (unlock func(), err error) {
	unlock = j.workspace.Lock(ctx)
	if j.workspace.Exists() {
		err = j.owns(ctx)
	}
	if err != nil {
		unlock()
	}
	return unlock, err
}

// prepare ends whatever an earlier run left running, and brings its files onto a fresh base.
func (j *job) prepare(ctx context.Context) (_ repo.Prepared, err error) {
	if j.base == "" {
		if j.base, err = j.yard.DefaultBase(ctx); err != nil {
			return repo.Prepared{}, err
		}
	}
	unlock, err := j.lock(ctx)
	if err != nil {
		return repo.Prepared{}, err
	}
	defer unlock()
	if err := proc.Sweep(j.workspace.Record()); err != nil {
		return repo.Prepared{}, err
	}
	if err := j.follow(ctx); err != nil {
		return repo.Prepared{}, err
	}
	return j.workspace.Prepare(ctx, j.base, j.Bead.Branch)
}

// setUp runs the track's setup. Where the bead's own work may have broken it,
// the failure is returned as evidence for the agent, and not as an error.
func (j *job) setUp(ctx context.Context, prepared repo.Prepared) (evidence string, err error) {
	track, err := j.yard.Config().Track(j.Bead.Track)
	if err != nil || track.Setup == "" {
		return "", err
	}
	// The track's first bead may be the one that creates its folder.
	if _, err := os.Stat(filepath.Join(j.workspace.Path(), track.Dir)); err != nil {
		return "", nil
	}
	place := suite.Place{Yard: j.yard, Path: j.workspace.Path(), Record: j.workspace.Record(), Output: j.transcript}
	err = j.workspace.ExcludeUntracked(ctx, func() error { return suite.Setup(ctx, place, track) })
	if failure, ok := errors.AsType[*suite.Failure](err); ok && (prepared.HasWork || len(prepared.Conflicts) > 0) {
		return failure.Evidence(8 << 10), nil
	}
	return "", err
}

// save commits and pushes what the agent left, and notes it in the settlement.
func (j *job) save(ctx context.Context, end *store.Settlement) error {
	unlock, err := j.lock(ctx)
	if errors.Is(err, store.ErrClaimLost) {
		return nil // its successor has saved the files, or on another host has no use for them
	}
	if err != nil {
		return err
	}
	defer unlock()
	saved, err := j.workspace.Save(ctx, plain.Line(j.Bead.Title))
	if err != nil {
		return err
	}
	if saved.SetAside != "" {
		note := fmt.Sprintf("The %s phase is read-only, so the files that its run changed were set aside in %s of the yard's mirror.", j.Run.Phase, saved.SetAside)
		_, _ = j.desk().Store.Note(ctx, j.Bead.ID, note) // a run that has lost its claim may not
	}
	if j.readOnly() {
		return nil
	}
	if len(saved.Markers) > 0 {
		end.Unfit = (&repo.MarkersError{Paths: saved.Markers}).Error()
		return nil
	}
	if saved.Changed || j.workspace.Checkpointed() {
		err = j.push(ctx, saved.Commit)
	}
	if saved.Changed && err == nil {
		end.Commit, end.Files = string(saved.Commit), saved.Files
	}
	return err
}

// interrupt settles a run that the machine, and not the task, cut short.
// Unless it was stopped on purpose, the whole track waits until that works again.
func (j *job) interrupt(end *store.Settlement, err, stoppedFor error) {
	end.Status, end.Cause, end.SessionID = store.Interrupted, j.yard.Mask(err.Error()), j.Bead.Session
	end.Unsaved = true
	if stoppedFor != nil || errors.Is(err, store.ErrClaimLost) {
		return
	}
	j.log.Warnf("%s: %v", j.Bead.ID, err)
	end.Trouble = &store.Trouble{
		Scope: store.TrackScope(j.Bead.Track), Kind: store.GitFailed,
		Message: fmt.Sprintf("a workspace on track %s cannot be used: %s", j.Bead.Track, end.Cause),
	}
	if failure, ok := errors.AsType[*suite.Failure](err); ok {
		end.Trouble.Kind, end.Trouble.Message = store.SetupFailed, "setup fails on the base branch, so no bead can start: "+failure.Evidence(2<<10)
	}
}
