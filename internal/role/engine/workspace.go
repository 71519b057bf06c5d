package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"railyard/internal/git/repo"
	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/proc"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard/regenerate"
	"railyard/internal/yard/settings"
	"railyard/internal/yard/suite"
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
		j.base, err = j.yard.DefaultBase(ctx)
		if err != nil {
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
	j.workspace.Settle = regenerate.For(j.yard)
	work := repo.Work{Base: j.base, Branch: j.Bead.Branch, BuiltOn: repo.Commit(j.Bead.Flow.Base), Proposed: j.Bead.PullRequest != ""}
	for _, layer := range j.Bead.Flow.Stack {
		work.Stack = append(work.Stack, repo.Layer{Bead: layer.Bead, Branch: layer.Branch, From: repo.Commit(layer.Base), Tip: repo.Commit(layer.Commit)})
	}
	return j.workspace.Prepare(ctx, work)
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
	place := suite.Place{Path: j.workspace.Path(), Record: j.workspace.Record(), Output: j.transcript}
	err = j.workspace.RunSetup(ctx, func() error { return suite.RunnerOf(j.yard).Setup(ctx, place, track) })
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
	saved, err := j.workspace.Save(ctx, safetext.Line(j.Bead.Title))
	if err != nil {
		return err
	}
	if saved.SetAside != "" {
		note := fmt.Sprintf("The %s phase is read-only, so the files that its run changed were set aside in %s of the yard's mirror.", j.Run.Phase, saved.SetAside)
		_, _ = j.ownStore().Note(ctx, j.Bead.ID, note) // a run that has lost its claim may not
	}
	if j.readOnly() {
		return nil
	}
	if saved.Undone != "" {
		note := fmt.Sprintf("After `ry complete` the agent undid some of its work. What it had completed stands, and its later state is in %s of the yard's mirror.", saved.Undone)
		_, _ = j.ownStore().Note(ctx, j.Bead.ID, note) // a run that has lost its claim may not
	}
	end.Worked = end.Worked || saved.Worked
	return j.deliver(ctx, saved, end)
}

// deliver pushes saved work, and notes in the settlement what is to land, or why it cannot.
func (j *job) deliver(ctx context.Context, saved repo.Saved, end *store.Settlement) (err error) {
	if len(saved.Markers) > 0 {
		end.Unfit = (&repo.MarkersError{Paths: saved.Markers}).Error()
		return nil
	}
	if saved.LeftOut != nil {
		end.Unfit = saved.LeftOut.Error()
	}
	if saved.Changed || j.workspace.Checkpointed() {
		saved.Commit, err = j.push(ctx, saved)
	}
	if refused, ok := errors.AsType[*repo.RefusedContent](err); ok {
		end.Unfit, err = j.yard.Secrets.Mask("the repository refuses this work; change the files so that it is accepted, and leave the history to the yard: "+refused.Words), nil
	}
	if saved.Changed && err == nil {
		end.Work, end.Files = bead.Work{Commit: string(saved.Commit), Base: string(saved.Base)}, saved.Files
		end.Policy.Stack = end.Policy.Stack && len(j.yard.Config().ProtectedAmong(saved.Files)) == 0
	}
	return err
}

// interrupt settles a run that was cut short by the machine and not by the task. Unless the run was stopped on purpose,
// other runs that would meet the same trouble wait until the trouble is over.
func (j *job) interrupt(end *store.Settlement, err, stoppedFor error) {
	end.Status, end.Cause, end.SessionID = bead.RunInterrupted, j.yard.Secrets.Mask(err.Error()), j.Bead.Session
	end.Unsaved, end.Unanswered = true, false
	if stoppedFor != nil || errors.Is(err, store.ErrClaimLost) || errors.Is(err, settings.ErrAgentGone) {
		return
	}
	j.log.Warnf("%s: %v", j.Bead.ID, err)
	trouble := alert.Trouble{
		Scope: alert.TrackScope(j.Bead.Track), Kind: alert.GitFailed,
		Message: fmt.Sprintf("a workspace on track %s cannot be used: %s", j.Bead.Track, end.Cause),
	}
	var (
		setup *suite.Failure
		own   *repo.WorkspaceError
	)
	switch {
	case errors.As(err, &setup):
		trouble.Kind, trouble.Message = alert.SetupFailed, "setup fails on the base branch, so no bead can start: "+setup.Evidence(2<<10)
	case errors.As(err, new(*repo.Unreachable)):
		trouble.Scope, trouble.Message = alert.RepoScope, "no bead can start: "+end.Cause
	case errors.As(err, &own) && j.yard.State.DiskTrouble() == "":
		end.Unusable = own.Path
		return
	}
	end.Trouble = &trouble
}
