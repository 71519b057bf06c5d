// Package confine decides what agents, setup and tests can reach: their environment and, if the config asks for it, their sandbox.
package confine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"railyard/internal/agent"
	"railyard/internal/agent/sandbox"
	"railyard/internal/config/vault"
	"railyard/internal/sys/proc"
	"railyard/internal/sys/programs"
	"railyard/internal/yard/settings"
	"railyard/internal/yard/statedir"
)

// Sandbox builds the sandboxes of one yard.
type Sandbox struct {
	Settings *settings.Live
	State    *statedir.Folder
	Mirror   string // the folder of the yard's mirror

	works atomic.Bool
}

// Use describes one use of the sandbox.
type Use struct {
	Checkout string // one of the yard's own
	Record   string // of the checkout's processes; its caches are kept beside that
	// For an agent: its profile and program, and the folder of its link to `ry`.
	Profile       agent.Profile
	Program, Link string
}

// Wrapper is the wrapper for what runs in one use of the sandbox. It is none if the config asks for no sandbox.
func (s *Sandbox) Wrapper(ctx context.Context, use Use) (proc.Wrapper, error) {
	if !s.Settings.Config().Sandbox {
		return proc.Wrapper{}, nil
	}
	// An edit may have switched the sandbox on since the yard started.
	if !s.works.Load() {
		if err := s.Check(ctx); err != nil {
			return proc.Wrapper{}, err
		}
	}
	box, err := s.box(use)
	if err != nil {
		return proc.Wrapper{}, err
	}
	return box.Wrapper()
}

// Sessions is where an agent's sessions are kept when it runs in the sandbox.
func (s *Sandbox) Sessions(p agent.Profile) string {
	return s.State.Path("sessions", string(p.Runtime), p.Account)
}

// Check says why the sandbox that the config asks for cannot be enforced here.
func (s *Sandbox) Check(ctx context.Context) error {
	if !s.Settings.Config().Sandbox {
		return nil
	}
	box, err := s.box(Use{})
	if err == nil {
		err = box.Try(ctx)
	}
	if err != nil {
		return fmt.Errorf("`sandbox: true` cannot be enforced: %w", err)
	}
	s.works.Store(true)
	return nil
}

// box lays rules over each other: the defaults, the user's, and last those that the user cannot change.
func (s *Sandbox) box(use Use) (*sandbox.Box, error) {
	c := s.Settings.Config()
	home, err := os.UserHomeDir()
	ry, findErr := programs.Find("ry")
	if err := errors.Join(err, findErr); err != nil {
		return nil, err
	}
	secret := []string{filepath.Dir(s.State.Dir), vault.KeyFile(), c.Path, statedir.GitFolder(c.Dir())}
	if err := s.preparePaths(secret, filepath.Dir(ry)); err != nil {
		return nil, err
	}
	box := sandbox.New()
	box.GuardHome(home)
	box.Hide(filepath.Join(home, ".local", "state", "railyard"))
	box.Need(c.Dir(), filepath.Dir(ry), use.Program)
	box.Host(use.Profile.Home, home, s.Sessions(use.Profile))
	if use.Record != "" {
		box.OwnCaches(home, filepath.Dir(use.Record))
	}
	box.Read(c.SandboxPaths.Read...)
	box.Write(c.SandboxPaths.Write...)
	box.Hide(c.SandboxPaths.Hide...)

	box.Hide(append(secret, filepath.Dir(s.State.TmuxSocket()))...)
	box.Read(s.Mirror)
	box.Write(use.Checkout, use.Link)
	return box, nil
}

// preparePaths refuses the listed paths that would undo the sandbox, and makes the writable ones.
func (s *Sandbox) preparePaths(secret []string, programFolder string) error {
	c := s.Settings.Config()
	listed := c.SandboxPaths
	for _, path := range slices.Concat(listed.Read, listed.Write) {
		if i := slices.IndexFunc(secret, func(hidden string) bool { return hidden != "" && sandbox.Holds(hidden, path) }); i >= 0 {
			return fmt.Errorf("sandbox_paths would show %s, which holds the yard's credentials; remove %s from it", secret[i], path)
		}
	}
	// A listed path counts too: a link put in its place would redirect the next sandbox.
	trusted := slices.Concat(secret, []string{programFolder, c.Repo}, filepath.SplitList(os.Getenv("PATH")), listed.Read)
	for n, path := range listed.Write {
		others := slices.Concat(trusted, listed.Write[:n], listed.Write[n+1:])
		if i := slices.IndexFunc(others, func(t string) bool { return filepath.IsAbs(t) && sandbox.Holds(path, t) }); i >= 0 {
			return fmt.Errorf("sandbox_paths lets agents write to %s, and so change %s, which is relied on outside the sandbox; list a narrower path", path, others[i])
		}
		if _, err := os.Stat(path); err != nil {
			if err := os.MkdirAll(path, 0o700); err != nil {
				return fmt.Errorf("make a folder that sandbox_paths lists: %w", err)
			}
		}
	}
	return nil
}

// Git runs the yard's own git command in the sandbox when it works in a workspace, because git runs whatever filters and
// drivers the agent has configured there.
func (s *Sandbox) Git(cmd *exec.Cmd, writable ...string) error {
	if !s.Settings.Config().Sandbox {
		return nil
	}
	box, err := s.box(Use{Program: cmd.Path})
	if err != nil {
		return err
	}
	box.Write(writable...)
	w, err := box.Wrapper()
	// A sandbox dies with its parent. Under a shell, a merge is finished even if this process is killed.
	w.Argv = append([]string{"/bin/sh", "-c", `"$@"; exit`, "sh"}, w.Argv...)
	cmd.Path, cmd.Args = w.Around(cmd.Path, cmd.Args)
	cmd.Env = slices.DeleteFunc(cmd.Env, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !strings.HasPrefix(name, "GIT_") && !slices.Contains([]string{"PATH", "HOME", "XDG_CONFIG_HOME", "LC_ALL", "TZ"}, name)
	})
	return err
}
