package demo

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// patience is how long a short command may take, and `ry work` may take to stop.
const patience = time.Minute

// output runs a short command to its end, out of reach of Ctrl-C: one cut off
// while it starts the database would leave a server that `ry stop` cannot see yet.
func (s stage) output(ctx context.Context, program string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	var out bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdout, cmd.SysProcAttr = &out, &syscall.SysProcAttr{Setpgid: true}
	err := s.run(cmd)
	return out.Bytes(), err
}

// work runs the yard, which draws its own events and progress on out.
func (s stage) work(ctx context.Context, out io.Writer) error {
	cmd := exec.CommandContext(ctx, s.ry, "work")
	cmd.Stdout, cmd.WaitDelay = out, patience
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	err := s.run(cmd)
	if ctx.Err() != nil {
		return ErrInterrupted
	}
	return err
}

// run runs a command in the project, and quotes its complaint if it fails.
func (s stage) run(cmd *exec.Cmd) error {
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = s.project(), s.environ(), &stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("`%s %s` failed in the demo (%w): %s",
			filepath.Base(cmd.Path), strings.Join(cmd.Args[1:], " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return nil
}
