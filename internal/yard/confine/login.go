package confine

import (
	"os"
	"time"

	"railyard/internal/agent"
	"railyard/internal/agent/sandbox"
)

// loginEvery is how long the user's own sessions may be left with a login that a sandboxed run has renewed.
const loginEvery = 500 * time.Millisecond

// ShareLogin keeps the user's login and the sandbox's copy of it alike, for a program that gets a copy, until stop is called.
func (s *Sandbox) ShareLogin(p agent.Profile) (stop func(), err error) {
	home, _ := os.UserHomeDir() // without one there is no sandbox, as Wrapper reports
	login, needed := sandbox.CopyOf(p.Home, home)
	if !needed || !s.Settings.Config().Sandbox {
		return func() {}, nil
	}
	if err := login.Sync(); err != nil {
		return nil, err
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for last := false; !last; {
			select {
			case <-stopping:
				last = true
			case <-time.After(loginEvery):
			}
			_ = login.Sync() // a renewal stays in the copy, and the next run reports a fault that lasts
		}
	}()
	return func() { close(stopping); <-stopped }, nil
}
