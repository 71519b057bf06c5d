package yard

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"railyard/internal/proc"
	"railyard/internal/programs"
	"railyard/internal/sandbox"
)

// Cell describes one use of the sandbox.
type Cell struct {
	Checkout string // one of the yard's own
	Record   string // of the checkout's processes; its caches are kept beside that
	// For an agent: its runtime and program, and the folder of its link to `ry`.
	Runtime, Program, Link string
}

// Sandbox is the wrapper for what runs in a cell. It is none if the config asks for no sandbox.
func (y *Yard) Sandbox(ctx context.Context, cell Cell) (proc.Wrapper, error) {
	if !y.Config().Sandbox {
		return proc.Wrapper{}, nil
	}
	// An edit may have switched the sandbox on since the yard started.
	if !y.sandboxWorks.Load() {
		if err := y.CheckSandbox(ctx); err != nil {
			return proc.Wrapper{}, err
		}
	}
	box, err := y.box(cell)
	if err != nil {
		return proc.Wrapper{}, err
	}
	return box.Wrapper()
}

// Sessions is where a runtime's sessions are kept when it runs in the sandbox.
func (y *Yard) Sessions(runtime string) string { return y.Path("sessions", runtime) }

// CheckSandbox says why the sandbox that the config asks for cannot be enforced here.
func (y *Yard) CheckSandbox(ctx context.Context) error {
	if !y.Config().Sandbox {
		return nil
	}
	box, err := y.box(Cell{})
	if err == nil {
		err = box.Try(ctx)
	}
	if err != nil {
		return fmt.Errorf("`sandbox: true` cannot be enforced: %w", err)
	}
	y.sandboxWorks.Store(true)
	return nil
}

// box lays rules over each other: the defaults, the user's, and last those that the user cannot change.
func (y *Yard) box(cell Cell) (*sandbox.Box, error) {
	c := y.Config()
	home, err := os.UserHomeDir()
	ry, findErr := programs.Find("ry")
	if err := errors.Join(err, findErr); err != nil {
		return nil, err
	}
	secret := []string{filepath.Dir(y.Dir), y.Vault().KeyFile, c.Path, gitFolder(c.Dir())}
	if err := y.preparePaths(secret, filepath.Dir(ry)); err != nil {
		return nil, err
	}
	box := sandbox.New()
	box.GuardHome(home)
	box.Hide(filepath.Join(home, ".local", "state", "railyard"))
	box.Need(c.Dir(), filepath.Dir(ry), cell.Program)
	box.Host(cell.Runtime, home, y.Sessions(cell.Runtime))
	if cell.Record != "" {
		box.OwnCaches(home, filepath.Dir(cell.Record))
	}
	box.Read(c.SandboxPaths.Read...)
	box.Write(c.SandboxPaths.Write...)
	box.Hide(c.SandboxPaths.Hide...)

	box.Hide(append(secret, filepath.Dir(y.TmuxSocket()))...)
	box.Read(y.Repo.MirrorDir())
	box.Write(cell.Checkout, cell.Link)
	return box, nil
}

// preparePaths refuses the listed paths that would undo the sandbox, and makes the writable ones.
func (y *Yard) preparePaths(secret []string, programFolder string) error {
	c := y.Config()
	listed := c.SandboxPaths
	for _, path := range slices.Concat(listed.Read, listed.Write) {
		if i := slices.IndexFunc(secret, func(s string) bool { return s != "" && sandbox.Holds(s, path) }); i >= 0 {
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
		if !exists(path) {
			if err := os.MkdirAll(path, 0o700); err != nil {
				return fmt.Errorf("make a folder that sandbox_paths lists: %w", err)
			}
		}
	}
	return nil
}

// confineGit puts the yard's own git in the sandbox when it works in a
// workspace, for it runs whatever filters and drivers the agent has configured there.
func (y *Yard) confineGit(cmd *exec.Cmd, writable ...string) error {
	if !y.Config().Sandbox {
		return nil
	}
	box, err := y.box(Cell{Program: cmd.Path})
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
