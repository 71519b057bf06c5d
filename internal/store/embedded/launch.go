package embedded

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"railyard/internal/sys/programs"
)

// maxQuote bounds how much of the server's error is quoted.
const maxQuote = 2000

// StartError reports a server that exited before it served.
type StartError struct {
	ExitCode int    // -1 if a signal ended it
	Output   string // what it said
}

// Damaged reports whether the cause is a database that cannot be read.
func (e *StartError) Damaged() bool { return e.ExitCode == ExitDamaged }

func (e *StartError) Error() string {
	message := "the embedded database did not start: " + e.Output
	if e.Damaged() {
		message += "; restore a backup with `ry db restore DIR`"
	}
	return message
}

// launch starts one ry-dolt and waits until it serves or exits.
func (s Server) launch(ctx context.Context) (Info, error) {
	cmd, err := s.command(ctx)
	if err != nil {
		return Info{}, err
	}
	if err := s.spawn(cmd); err != nil {
		return Info{}, fmt.Errorf("start the embedded database: %w", err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // reaps it, should the caller outlive it
		close(exited)
	}()
	var info Info
	err = s.await(ctx, pollInterval, func() (ok bool, _ error) {
		select {
		case <-exited:
			return false, s.startError(cmd.ProcessState)
		default:
			info, ok = s.Running()
			return ok, nil
		}
	})
	return info, err
}

// command describes a server that keeps nothing of its caller: not the
// terminal, the working directory, the environment or the deadline.
func (s Server) command(ctx context.Context) (*exec.Cmd, error) {
	program, err := programs.Find("ry-dolt")
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(s.Dir)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(context.WithoutCancel(ctx), program,
		"--dir", dir,
		"--host", cmp.Or(s.Host, DefaultHost),
		"--port", strconv.Itoa(s.Port),
		"--user", cmp.Or(s.User, DefaultUser))
	cmd.Dir = "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Env = []string{"PATH=/usr/bin:/bin"}
	for _, name := range []string{EnvIdle, "TZ", "GOMEMLIMIT", "GOCOVERDIR"} {
		if value := os.Getenv(name); value != "" {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	if s.Password != "" {
		cmd.Env = append(cmd.Env, EnvPassword+"="+s.Password)
	}
	return cmd, nil
}

// spawn starts cmd with a fresh stderr.log, keeping the last one that said anything.
func (s Server) spawn(cmd *exec.Cmd) error {
	if last, err := os.Stat(s.stderrFile()); err == nil && last.Size() > 0 {
		_ = os.Rename(s.stderrFile(), s.stderrFile()+".old")
	}
	stderr, err := os.OpenFile(s.stderrFile(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer stderr.Close()
	cmd.Stderr = stderr
	return cmd.Start()
}

func (s Server) startError(state *os.ProcessState) *StartError {
	var said []byte
	if file, err := os.Open(s.stderrFile()); err == nil {
		said, _ = io.ReadAll(io.LimitReader(file, maxQuote))
		file.Close()
	}
	return &StartError{
		ExitCode: state.ExitCode(),
		Output:   cmp.Or(strings.TrimSpace(string(said)), "ry-dolt ended with "+state.String()),
	}
}
