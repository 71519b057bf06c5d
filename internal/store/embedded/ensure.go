package embedded

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"
)

const (
	pollInterval = 5 * time.Millisecond
	// turnInterval is longer, since a hundred engines may be waiting at once.
	turnInterval = 20 * time.Millisecond
	// portAttempts bounds the retries when a free port is taken before it is bound.
	portAttempts = 3
)

// Ensure returns the running server, starting it if there is none. However many
// processes race, one server is started, and it outlives the caller. The server
// then waits its whole idle time for a connection.
func (s Server) Ensure(ctx context.Context) (Info, error) {
	// An idle server announces Stopping and then checks this timestamp once more. So either the server sees the new
	// timestamp and stays up, or Running sees that it is stopping.
	now := time.Now()
	_ = os.Chtimes(s.lockFile(), now, now)
	if info, ok := s.Running(); ok {
		return info, nil
	}
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return Info{}, fmt.Errorf("make the database's folder: %w", err)
	}
	turn := flock.New(s.path("start.lock"))
	defer turn.Close()
	var info Info
	err := s.await(ctx, turnInterval, func() (ok bool, err error) {
		info, ok = s.Running()
		if ok {
			return true, nil
		}
		return turn.TryLock()
	})
	if err != nil || !turn.Locked() {
		return info, err
	}
	return s.start(ctx)
}

// start launches servers until one serves. The caller holds start.lock.
func (s Server) start(ctx context.Context) (Info, error) {
	for attempt := 1; ; attempt++ {
		// A predecessor may be exiting, or starting on behalf of a caller who died.
		err := s.await(ctx, pollInterval, func() (bool, error) {
			phase := s.status().Phase
			return phase == Serving || phase == gone, nil
		})
		if err != nil {
			return Info{}, err
		}
		if info, ok := s.Running(); ok {
			return info, nil
		}
		if err := s.checkRoom(leastRoom); err != nil {
			return Info{}, err
		}
		info, err := s.launch(ctx)
		var failed *StartError
		if !errors.As(err, &failed) || !s.worthRetrying(failed, attempt) {
			return info, err
		}
	}
}

func (s Server) worthRetrying(failed *StartError, attempt int) bool {
	return failed.ExitCode == ExitHeld || failed.ExitCode == ExitPortTaken && s.Port == 0 && attempt < portAttempts
}

// await polls until done reports true or fails, or ctx ends.
func (s Server) await(ctx context.Context, interval time.Duration, done func() (bool, error)) error {
	tick := time.NewTicker(interval)
	defer tick.Stop()
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for the embedded database: %w; see %s", ctx.Err(), s.LogFile())
		case <-tick.C:
		}
	}
}
