package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"railyard/internal/sys/proc"
)

// Interactive holds a conversation on this terminal, starting with request.
// spec.Prompt is the system prompt. A missing program is exec.ErrNotFound.
//
// The agent runs without a guard, whose own session would take the terminal
// away from it. The terminal's hang-up ends it instead.
func Interactive(ctx context.Context, spec Spec, request string) error {
	a, err := profileOf(spec.Runtime)
	if err != nil {
		return err
	}
	if a.interactive == nil {
		return fmt.Errorf("runtime %s cannot hold a conversation; give the request as an argument, or choose another runtime under roles.dispatch", spec.Runtime)
	}
	promptFile, err := savePrompt(spec.Link, spec.Prompt)
	defer os.Remove(promptFile)
	if err != nil {
		return fmt.Errorf("save the agent's prompt: %w", err)
	}
	how := a.interactive(spec, promptFile, request)
	if err := how.writeFiles(); err != nil {
		return err
	}
	program, err := proc.LookPath(how.argv[0], spec.Dir, how.env)
	if err != nil {
		return fmt.Errorf("cannot run %s (%w); install it, or correct agent.command", how.argv[0], err)
	}
	program, argv := spec.Wrapper.Around(program, how.argv)
	cmd := exec.CommandContext(ctx, program, argv[1:]...)
	cmd.Dir, cmd.Env = spec.Dir, how.env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if how.input != nil {
		cmd.Stdin = how.input
	}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = interruptGrace
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the %s agent: %w", spec.Runtime, cmp.Or(ctx.Err(), err))
	}
	return nil
}

// savePrompt writes a private file, since a prompt can outgrow a command line.
func savePrompt(dir, prompt string) (string, error) {
	f, err := os.CreateTemp(dir, "ry-prompt-")
	if err != nil {
		return "", err
	}
	_, err = f.WriteString(prompt)
	return f.Name(), errors.Join(err, f.Close())
}
