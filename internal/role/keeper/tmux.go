package keeper

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"railyard/internal/yard"
	"railyard/internal/yard/statedir"
)

// tmux is the yard's own tmux server. It only shows processes: nothing is typed into it or read from it.
type tmux struct{ socket, dir string }

func tmuxOf(y *yard.Yard) tmux { return tmux{y.State.TmuxSocket(), y.State.Dir} }

func (t tmux) run(ctx context.Context, args ...string) (string, error) {
	// The user's tmux.conf stays out: plugins restore sessions, and options can destroy detached ones.
	cmd := exec.CommandContext(ctx, "tmux", append([]string{"-S", t.socket, "-f", os.DevNull}, args...)...)
	cmd.Dir, cmd.Env = t.dir, outsideTmux()
	if os.Getenv("RY_HOME") != "" {
		// A relative one would name another folder there.
		cmd.Env = append(cmd.Env, "RY_HOME="+filepath.Dir(t.dir))
	}
	out, err := cmd.CombinedOutput()
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("tmux is not installed; install it, or run the yard in the foreground with `ry work`")
	}
	if err != nil {
		return "", fmt.Errorf("tmux %s: %w: %s", args[0], err, strings.TrimSpace(string(out)))
	}
	return strings.TrimSpace(string(out)), nil
}

func outsideTmux() []string {
	return slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "TMUX=") })
}

func (t tmux) up(ctx context.Context) bool {
	_, err := t.run(ctx, "has-session", "-t", statedir.TmuxSession)
	return err == nil
}

// prepare makes the socket's folder, which may be in /tmp, and checks that nobody else can use it.
func (t tmux) prepare() error {
	dir := filepath.Dir(t.socket)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Lstat(dir)
	if err == nil && dir != t.dir && (!info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid()) {
		return fmt.Errorf("%s belongs to someone else; remove it, or set RY_HOME to a shorter path", dir)
	}
	return err
}

func (t tmux) launch(ctx context.Context, name string, argv []string, errorFile string) (int, error) {
	script := `exec "$@" 2>>"$0"`
	switch name {
	case dispatchName:
		script = `exec "$@"`
	case keeperName:
		// The keeper restarts everything else. This loop restarts the keeper, even after a Ctrl-C in its window.
		script = `trap : INT; until "$@" 2>>"$0"; do sleep 1; done`
	}
	args := slices.Concat([]string{"-d", "-n", name, "-P", "-F", "#{pane_pid}", "--", "sh", "-c", script, errorFile}, argv)
	for i, arg := range args {
		// tmux takes a final semicolon for the end of its command.
		if before, ok := strings.CutSuffix(arg, ";"); ok {
			args[i] = before + `\;`
		}
	}
	out, err := t.run(ctx, append([]string{"new-window", "-t", statedir.TmuxSession + ":"}, args...)...)
	if err != nil && !t.up(ctx) {
		out, err = t.run(ctx, append([]string{"new-session", "-s", statedir.TmuxSession, "-x", "120", "-y", "40"}, args...)...)
	}
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(out)
}

// kill ends the server, and returns the pids of what ran in it.
func (t tmux) kill(ctx context.Context) (pids []int) {
	out, _ := t.run(ctx, "list-panes", "-a", "-F", "#{pid} #{pane_pid}", ";", "kill-server")
	for _, field := range strings.Fields(out) {
		if pid, err := strconv.Atoi(field); err == nil {
			pids = append(pids, pid)
		}
	}
	if dir := filepath.Dir(t.socket); dir != t.dir {
		_ = os.RemoveAll(dir)
	}
	return pids
}

// Attach replaces this process with a tmux client of the yard's session.
func Attach(ctx context.Context, y *yard.Yard) error {
	t := tmuxOf(y)
	path, err := exec.LookPath("tmux")
	if err != nil || !t.up(ctx) {
		return errors.New("this yard has no tmux session; `ry start` makes one")
	}
	return syscall.Exec(path, []string{"tmux", "-S", t.socket, "attach-session", "-t", statedir.TmuxSession}, outsideTmux())
}
