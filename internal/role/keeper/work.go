package keeper

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"railyard/internal/store"
	"railyard/internal/sys/proc"
	"railyard/internal/yard"
	"railyard/internal/yard/ops"
)

// foreground runs processes as children that leave when this one dies.
type foreground struct {
	// Each child reads lifeline. Nothing is ever written to its other end, which closes with this process.
	lifeline *os.File
	children sync.WaitGroup
	started  []proc.Identity
}

func (f *foreground) launch(ctx context.Context, _ string, argv []string, errorFile string) (int, error) {
	stderr, err := os.OpenFile(errorFile, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return 0, err
	}
	defer stderr.Close()
	cmd := exec.CommandContext(context.WithoutCancel(ctx), argv[0], append(argv[1:], "--lifeline")...)
	// In a session of its own it gets no Ctrl-C, and is stopped in good order instead.
	cmd.Stdin, cmd.Stderr, cmd.SysProcAttr = f.lifeline, stderr, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	if id, alive := proc.Identify(cmd.Process.Pid); alive {
		f.started = append(f.started, id)
	}
	f.children.Go(func() { _ = cmd.Wait() })
	return cmd.Process.Pid, nil
}

// Observer hears how a yard in the foreground is getting on.
type Observer struct {
	Started func(Started)
	Changed func() // something has happened in the database
}

// Work runs the yard in the foreground until nothing more can move. It returns
// nil if all is finished, ops.ErrWorkLeft if not, and ErrBusy if the yard runs
// already. When ctx ends it stops at once, saving what is unfinished. A limit
// other than 0 bounds the beads that it takes.
func Work(ctx context.Context, y *yard.Yard, o Options, limit int, observer Observer) error {
	lifeline, held, err := os.Pipe()
	if err != nil {
		return err
	}
	defer lifeline.Close()
	defer held.Close()
	f := &foreground{lifeline: lifeline}
	k, started, err := takeOver(ctx, y, f, o)
	if err != nil {
		return err
	}
	defer k.close()
	observer.Started(started)

	failure := ops.Person(y).Limit(ctx, limit)
	if failure == nil {
		failure = keepWhileMoving(ctx, k, &ops.Watch{Service: ops.Person(y), Changed: observer.Changed})
	}
	patience := time.Duration(0)
	if ctx.Err() == nil && (k.timeIsUp() || !k.fleet.Yard.Started) {
		patience = y.Config().Limits.Tool.Duration
	}
	_, err = stop(ctx, y, patience, func(string) {})
	held.Close()
	end(f.started) // a process that was given up on while frozen is no longer in the database
	f.children.Wait()
	if err := errors.Join(failure, err); err != nil {
		return err
	}
	observer.Changed()
	prospect, err := ops.Person(y).Prospect(context.WithoutCancel(ctx), nil)
	if err == nil && prospect != ops.Finished {
		return ops.ErrWorkLeft
	}
	return err
}

// takeOver makes this process the yard's keeper, once any start or stop under way is over.
func takeOver(ctx context.Context, y *yard.Yard, l launcher, o Options) (*keeper, Started, error) {
	done, err := takeTurn(ctx, y)
	if err != nil {
		return nil, Started{}, err
	}
	defer done()
	k, err := newKeeper(y, l, io.Discard)
	if err != nil {
		return nil, Started{}, err
	}
	forgetErrors(y)
	started, err := begin(ctx, y, o)
	if err != nil {
		k.close()
	}
	return k, started, err
}

// keepWhileMoving runs the keeper until the work is finished or stuck, or the keeper ends by itself.
func keepWhileMoving(ctx context.Context, k *keeper, watch *ops.Watch) error {
	if prospect, err := watch.Look(ctx); err != nil || prospect != ops.Moving {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	var keeping sync.WaitGroup
	defer keeping.Wait()
	defer cancel()
	keeping.Go(func() { k.run(ctx); cancel() })
	err := awaitRegistered(ctx, k.yard)
	if err == nil {
		err = until(ctx, ops.WatchInterval, func() (bool, error) {
			prospect, err := watch.Look(ctx)
			if store.IsUnavailable(err) {
				return false, nil
			}
			return prospect != ops.Moving, err
		})
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}
