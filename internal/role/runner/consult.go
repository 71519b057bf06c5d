package runner

import (
	"context"
	"errors"

	"railyard/internal/git/repo"
	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/loop"
	"railyard/internal/sys/proc"
	"railyard/internal/yard"
	"railyard/internal/yard/transcript"
)

// Consult runs a read-only agent to its end, and records that. It is for the
// runs that hold no claim: a planner's and the supervisor's.
func Consult(ctx context.Context, job Job) (Ending, error) {
	y, run := job.Service.Yard, job.Service.Rights.Run
	job.ReadOnly, job.Log = true, transcript.New(y.Store, y.Secrets, y.Config().Logs, run.ID)
	session, err := Start(ctx, job)
	var end Ending
	if err != nil {
		end.Status, end.Cause = bead.RunInterrupted, err.Error()
	} else {
		end = session.Wait()
	}
	if end.Status == bead.RunUnfinished {
		end.Status = bead.RunCompleted
	}
	// The person who waits for a plan is told of the trouble at once, and must be able to try again as soon as it is fixed.
	// With a fallback, the hold is what gets them their plan.
	if t := end.Trouble; t != nil && run.Phase == bead.Dispatch && !end.HasFallback && (t.Kind == alert.NoProgram || t.Kind == alert.NoModel || t.Kind == alert.LoggedOut) {
		end.Trouble = nil
	}
	ctx, cancel := loop.CleanupContext(ctx)
	defer cancel()
	return end, errors.Join(err, job.Log.Close(ctx), store.RetryWhileUnavailable(ctx, func() error { return y.Store.As(run.Engine).End(ctx, run.ID, end.Result) }))
}

// Checkout makes a scratch checkout show the current base, and nothing else.
func Checkout(ctx context.Context, y *yard.Yard, scratch *repo.Scratch) error {
	base, err := y.CurrentBase(ctx)
	if err != nil {
		return err
	}
	tip, err := y.Repo.Fetch(ctx, base)
	if err != nil {
		return err
	}
	if err := proc.Sweep(scratch.Record()); err != nil {
		return err
	}
	return scratch.Checkout(ctx, tip, true)
}
