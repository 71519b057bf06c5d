package proc

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// terminalGrace is how long a person's programs get to end by themselves. A development server may have containers to stop.
const terminalGrace = 10 * time.Second

// RunOnTerminal runs a tree with this process's own streams and terminal, and ends what is left of the tree afterwards.
// A non-zero exit is not an error. If ctx ends, the tree is asked to stop.
//
// There is no guard, whose own session would take the terminal away. So if this process is killed, the tree lasts until
// its terminal hangs up or its Record is swept.
func RunOnTerminal(ctx context.Context, spec Spec) (Exit, error) {
	o, err := newOrder(spec)
	if err == nil {
		err = note(spec.Record, o.Family)
	}
	if err != nil {
		return Exit{}, fmt.Errorf("start %s: %w", spec.Argv[0], err)
	}
	cmd := exec.CommandContext(ctx, o.Path)
	cmd.Args, cmd.Dir, cmd.Env = o.Argv, o.Dir, o.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, terminalGrace
	if err := cmd.Run(); cmd.ProcessState == nil {
		return Exit{}, fmt.Errorf("start %s: %w", spec.Argv[0], err)
	}
	left, _ := o.Family.signal(syscall.SIGTERM) // kill reports a failure to list them
	for deadline := time.Now().Add(terminalGrace); len(left) > 0 && time.Now().Before(deadline); left, _ = o.Family.members() {
		time.Sleep(50 * time.Millisecond)
	}
	defer forget(spec.Record, o.Family)
	return exitOf(cmd.ProcessState.Sys().(syscall.WaitStatus)), o.Family.kill()
}
