package runner

import (
	"context"
	"errors"
	"time"

	"railyard/internal/bead"
	"railyard/internal/proc"
	"railyard/internal/repo"
	"railyard/internal/store"
	"railyard/internal/transcript"
	"railyard/internal/yard"
)

// Consult runs a read-only agent to its end, and records that. It is for the
// runs that hold no claim: a planner's and the supervisor's.
func Consult(ctx context.Context, job Job) (Ending, error) {
	y, run := job.Desk.Yard, job.Desk.Scope.Run
	job.ReadOnly, job.Log = true, transcript.New(y, run.ID)
	session, err := Start(ctx, job)
	var end Ending
	if err != nil {
		end.Status, end.Cause = store.Interrupted, err.Error()
	} else if end = session.Wait(); end.Status == store.Unfinished {
		end.Status = store.Completed
	}
	// Whoever waits for a plan is told at once, and must be able to try again as soon as that is mended.
	if t := end.Trouble; t != nil && run.Phase == bead.Dispatch && (t.Kind == store.NoProgram || t.Kind == store.NoModel || t.Kind == store.LoggedOut) {
		end.Trouble = nil
	}
	ctx, cancel := Afterwards(ctx)
	defer cancel()
	return end, errors.Join(err, job.Log.Close(ctx), yard.Persist(ctx, func() error { return y.Store.As(run.Engine).End(ctx, run.ID, end.Result) }))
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

// afterwardsPatience is within the time that `ry stop` allows before it kills.
const afterwardsPatience = 15 * time.Second

// Afterwards is the context for saving and recording a run: it outlasts ctx by a little.
func Afterwards(ctx context.Context) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	unhook := context.AfterFunc(ctx, func() { time.AfterFunc(afterwardsPatience, cancel) })
	return later, func() { unhook(); cancel() }
}
