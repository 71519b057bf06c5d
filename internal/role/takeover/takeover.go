// Package takeover lets a person take a bead from its agent, work on it in a terminal, and then complete it or hand it back.
//
// The bead is held by hand, and not by this process. So if the terminal dies, no engine touches the workspace, and the
// person carries on where they were.
package takeover

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
	"railyard/internal/store"
	"railyard/internal/sys/loop"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard"
	"railyard/internal/yard/ops"
)

// Options say which bead to take over, and where the person is.
type Options struct {
	ID    string
	Shell bool // open a shell even if there is a session
	In    io.Reader
	Out   io.Writer
}

type takeover struct {
	yard      *yard.Yard
	bead      *bead.Bead
	workspace *repo.Workspace
	session   *store.Run      // the last run of the session to open; nil for a shell
	completed *ops.Completion // what the person has had the agent hand in, if anything
	answers   *bufio.Reader
	out       io.Writer
}

// Run holds a takeover from start to end, and returns the bead as the person leaves it.
func Run(ctx context.Context, y *yard.Yard, o Options) (*bead.Bead, error) {
	b, err := y.Store.Bead(ctx, o.ID)
	if err != nil {
		return nil, err
	}
	t := &takeover{yard: y, workspace: y.Repo.Workspace(b.ID), answers: bufio.NewReader(o.In), out: o.Out}
	t.bead, err = y.Store.TakeOver(ctx, b.ID)
	if err != nil {
		return nil, err
	}
	unlock, err := t.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	err = t.work(ctx, o.Shell)

	ctx, cancel := loop.CleanupContext(context.WithoutCancel(ctx))
	defer cancel()
	b, readErr := y.Store.Bead(ctx, b.ID)
	if readErr != nil {
		return nil, errors.Join(err, readErr)
	}
	if heldByHand(b) {
		t.say("%s stays yours. `ry takeover %[1]s` goes on, `ry complete %[1]s \"summary\"` finishes it, and `ry continue %[1]s \"…\"` hands it back.", b.ID)
	} else {
		t.say("%s is %s.", b.ID, b.Status)
	}
	return b, err
}

// lock keeps a second terminal from preparing the workspace under the person's hands.
func (t *takeover) lock() (unlock func(), err error) {
	dir := filepath.Dir(t.workspace.Record())
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "takeover.lock"))
	if got, err := lock.TryLock(); !got {
		return nil, cmp.Or(err, fmt.Errorf("%s is being taken over in another terminal; leave that one first", t.bead.ID))
	}
	return func() { _ = lock.Close() }, nil
}

// work is the person's time with the bead, until they have decided what becomes of it.
func (t *takeover) work(ctx context.Context, shell bool) error {
	runs, err := t.awaitRuns(ctx)
	if err != nil {
		return err
	}
	if !shell {
		t.session = t.lastSession(runs)
	}
	if err := t.prepare(ctx); err != nil {
		return err
	}
	for open := t.open; open != nil; {
		if err := open(ctx); err != nil && ctx.Err() == nil {
			t.say("%v", err)
		}
		if held, err := t.save(ctx); !held || err != nil {
			return err
		}
		open = t.decide(ctx)
	}
	return nil
}

const runPoll = 100 * time.Millisecond

// awaitRuns waits until the bead's engine has stopped its agent and saved the work. It returns the bead's runs.
func (t *takeover) awaitRuns(ctx context.Context) ([]store.Run, error) {
	for told := false; ; told = true {
		if _, err := t.yard.Fleet().Reap(ctx, t.yard.Store); err != nil {
			return nil, err
		}
		runs, err := t.yard.Store.Runs(ctx, store.RunFilter{Bead: t.bead.ID})
		i := slices.IndexFunc(runs, func(r store.Run) bool { return r.Status == bead.RunRunning && r.Phase.Claims() })
		if i < 0 {
			return runs, err
		}
		if !told {
			t.say("Waiting for %s to stop its run and save the work.", runs[i].Engine)
		}
		time.Sleep(runPoll) // once ctx has ended, the next read fails
	}
}

func heldByHand(b *bead.Bead) bool { return lifecycle.StateOf(b) == lifecycle.StartedByHand }

func (t *takeover) say(format string, args ...any) {
	fmt.Fprintln(t.out, safetext.Text(fmt.Sprintf(format, args...)))
}
