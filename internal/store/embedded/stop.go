package embedded

import (
	"context"
	"fmt"
	"syscall"
	"time"
)

const (
	// stopGrace is how long a server gets to close its databases, and to die once killed.
	stopGrace = 10 * time.Second
	// reapGrace is how long the server's parent gets to reap it. In a container, there may be no parent that does.
	reapGrace = 250 * time.Millisecond
)

// Stop ends the server, if there is one, and waits until it is gone. One that
// outlasts ctx or ten seconds is killed, which loses no acknowledged write.
func (s Server) Stop(ctx context.Context) error {
	pid := s.status().PID
	if pid <= 0 {
		return nil
	}
	// A frozen process acts on SIGTERM only once it is continued.
	if s.signal(ctx, pid, syscall.SIGTERM, syscall.SIGCONT) != nil {
		if err := s.signal(context.WithoutCancel(ctx), pid, syscall.SIGKILL); err != nil {
			return fmt.Errorf("stop ry-dolt (pid %d): %w", pid, err)
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reapGrace)
	defer cancel()
	_ = s.await(ctx, pollInterval, func() (bool, error) { return syscall.Kill(pid, 0) != nil, nil })
	return nil
}

// Thaw continues a server that is frozen.
func (s Server) Thaw() {
	if pid := s.status().PID; pid > 0 {
		_ = syscall.Kill(pid, syscall.SIGCONT)
	}
}

// signal sends the signals to pid and waits for it to let go of the folder.
func (s Server) signal(ctx context.Context, pid int, signals ...syscall.Signal) error {
	for _, sig := range signals {
		if err := syscall.Kill(pid, sig); err != nil && s.status().PID == pid {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, stopGrace)
	defer cancel()
	return s.await(ctx, pollInterval, func() (bool, error) { return s.status().PID != pid, nil })
}
