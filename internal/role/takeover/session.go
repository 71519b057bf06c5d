package takeover

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"railyard/internal/agent"
	"railyard/internal/role/prompt"
	"railyard/internal/role/runner"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/ports"
	"railyard/internal/yard/ops"
)

// lastSession returns the last run that left a session in the bead's phase, if that can be opened on a terminal.
func (t *takeover) lastSession(runs []store.Run) *store.Run {
	for _, r := range slices.Backward(runs) {
		if r.Phase == t.bead.Phase && r.SessionID != "" && agent.Runtime(r.Runtime).Profile().ReopensSessions() {
			return &r
		}
	}
	return nil
}

// open gives the terminal to the agent's session, or else to a shell, until the person leaves it.
func (t *takeover) open(ctx context.Context) error {
	if t.session == nil {
		return t.openShell(ctx)
	}
	// The agent keeps the rights of a run, although this is none: the yard sees neither its text nor its cost.
	run := *t.session
	run.ID, run.Engine, run.ChargedUSD = "takeover-"+t.bead.ID, "", 0
	told, err := prompt.Takeover{Bead: t.bead}.Render()
	if err != nil {
		return err
	}
	t.say("Opening the session %s. Leave it when you are done.", run.SessionID)
	_, err = runner.Converse(ctx, runner.Job{
		Service: ops.For(t.yard, t.yard.Store.As(run.ID), &ops.Rights{Run: &run, Complete: t.takeCompletion}),
		Prompt:  told, Dir: t.workspace.Path(), Record: t.workspace.Record(), Resume: run.SessionID, BeadTitle: t.bead.Title,
	}, "")
	return err
}

// takeCompletion keeps the agent's `ry complete` until the person leaves, since they may go on editing.
func (t *takeover) takeCompletion(_ context.Context, c ops.Completion) (*bead.Bead, error) {
	if t.bead.Phase != bead.Implement {
		return nil, errors.New("a person has taken this bead over; the phase goes on when they hand it back")
	}
	t.completed = &c
	return t.bead, nil
}

// shellGrace is how long a shell has to end after a hang-up.
const shellGrace = 2 * time.Second

// openShell starts the person's own shell, with their own environment. What they start in it is theirs to end.
func (t *takeover) openShell(ctx context.Context) error {
	lease, err := ports.Take()
	if err != nil {
		return err
	}
	defer lease.Release()
	t.say("Opening a shell. Type `exit` when you are done.")
	shell := exec.CommandContext(ctx, cmp.Or(os.Getenv("SHELL"), "sh"))
	shell.Dir, shell.Stdin, shell.Stdout, shell.Stderr = t.workspace.Path(), os.Stdin, os.Stdout, os.Stderr
	shell.Env = slices.Concat(shell.Environ(), lease.Env(), []string{"RY_BEAD=" + t.bead.ID, "RY_CONFIG=" + t.yard.Config().Path})
	shell.Cancel, shell.WaitDelay = func() error { return shell.Process.Signal(syscall.SIGHUP) }, shellGrace
	// A shell exits with the status of the person's last command, which is no failure of the shell.
	if err := shell.Run(); shell.ProcessState == nil {
		return err
	}
	return nil
}
