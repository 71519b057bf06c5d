// Package proc starts a process and ends its whole tree.
//
// Each tree runs under a guard: this same program, executed again in a session
// of its own. The guard holds a pipe from its parent and ends the tree when
// that pipe closes, so the tree cannot outlive a parent killed with SIGKILL.
// Every program that starts trees must therefore call Guard first.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// Spec describes the top process of a tree.
type Spec struct {
	Argv []string
	Dir  string
	// Env is the whole environment; nil means this process's own.
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Record optionally names a file that identifies the tree, for Sweep,
	// for as long as the tree runs.
	Record string
	// Wrapper optionally starts the program in its turn.
	Wrapper Wrapper
}

// Exit is how the top process ended.
type Exit struct {
	// Code is the exit status, or 128 plus the number of the fatal signal.
	Code int
}

func exitOf(status syscall.WaitStatus) Exit {
	if status.Signaled() {
		return Exit{Code: 128 + int(status.Signal())}
	}
	return Exit{Code: status.ExitStatus()}
}

// Tree is a running process and all its descendants. Its methods may be called
// concurrently, repeatedly and after it has ended.
type Tree struct {
	guard   *guardian
	streams *streams
	family  family
	record  string
	exit    Exit
	pausing sync.Mutex
	gone    chan struct{} // closed when no process is left
	done    chan struct{} // closed when the output has been delivered too
}

// Start starts a tree. The program is looked up on the PATH in spec.Env, and
// the error for a missing one matches exec.ErrNotFound.
func Start(spec Spec) (*Tree, error) {
	if len(spec.Argv) == 0 {
		return nil, errors.New("start a process: no program was named")
	}
	if !guarded.Load() {
		return nil, fmt.Errorf("start %s: call proc.Guard first in main or TestMain", spec.Argv[0])
	}
	t := &Tree{record: spec.Record, streams: &streams{}, gone: make(chan struct{}), done: make(chan struct{})}
	if err := t.start(spec); err != nil {
		t.streams.drain()
		return nil, fmt.Errorf("start %s: %w", spec.Argv[0], err)
	}
	go t.await()
	return t, nil
}

func (t *Tree) start(spec Spec) error {
	o, err := newOrder(spec)
	if err != nil {
		return err
	}
	stdio, err := t.streams.open(spec)
	if err == nil {
		t.guard, err = startGuard(stdio)
	}
	t.streams.handedOver()
	if err != nil {
		return err
	}
	o.Family.Guard, _ = Identify(t.guard.cmd.Process.Pid)
	t.family = o.Family
	if err := t.launch(o); err != nil {
		t.guard.dismiss()
		t.guard.wait()
		forget(t.record, t.family)
		return err
	}
	t.streams.feed()
	return nil
}

// launch writes the record before the program starts, so that no instant has
// a process that Sweep could not find.
func (t *Tree) launch(o order) error {
	if err := note(t.record, t.family); err != nil {
		return err
	}
	top, err := t.guard.launch(o)
	if err != nil {
		return err
	}
	t.family.Known = []Identity{top}
	return note(t.record, t.family)
}

func (t *Tree) await() {
	exit, reported := t.guard.wait()
	// A guard that was itself killed has left its work undone.
	if reported || t.family.orphaned(t.record).kill() == nil {
		forget(t.record, t.family)
	}
	t.exit = exit
	close(t.gone)
	t.streams.drain()
	close(t.done)
}

// Wait returns once the top process has ended, its descendants are gone and
// its output has been written.
func (t *Tree) Wait() Exit {
	<-t.done
	return t.exit
}

// Stop sends SIGTERM to the top process alone, gives it a short grace to end
// its own children, and kills what is left. It returns when the tree is gone.
func (t *Tree) Stop() {
	t.guard.dismiss()
	<-t.gone
}

// Freeze suspends every process of the tree.
func (t *Tree) Freeze() { t.whileRunning(t.family.freeze) }

// Thaw lets a frozen tree continue.
func (t *Tree) Thaw() { t.whileRunning(t.family.thaw) }

func (t *Tree) whileRunning(act func()) {
	t.pausing.Lock()
	defer t.pausing.Unlock()
	select {
	case <-t.gone:
	default:
		act()
	}
}

// Run starts a tree and waits for it. A non-zero exit is not an error. If ctx
// ends first, Run stops the tree and returns ctx's error with the exit.
func Run(ctx context.Context, spec Spec) (Exit, error) {
	if err := ctx.Err(); err != nil {
		return Exit{Code: -1}, err
	}
	t, err := Start(spec)
	if err != nil {
		return Exit{Code: -1}, err
	}
	select {
	case <-t.gone:
		return t.Wait(), nil
	case <-ctx.Done():
		t.Stop()
		return t.Wait(), ctx.Err()
	}
}

// environment resolves nil and lets the last of two settings win, as os/exec does.
func environment(spec Spec) []string {
	return (&exec.Cmd{Env: spec.Env, Dir: spec.Dir}).Environ()
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		f.Close()
	}
}
