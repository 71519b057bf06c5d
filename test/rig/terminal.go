package rig

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"
)

// Terminal is a window in a tmux server, which a test reads and types into as a person would.
type Terminal struct {
	yard           *Yard
	socket, target string
}

// Terminal runs a line of shell in an 80×24 terminal, inside a tmux server of the test's own.
func (y *Yard) Terminal(line string) Terminal {
	y.T.Helper()
	y.NeedTmux()
	// A test's own folder can be too long for a socket.
	dir, err := os.MkdirTemp("", "tty") //nolint:usetesting // see above
	require.NoError(y.T, err)
	term := Terminal{y, filepath.Join(dir, "s"), "user"}
	y.T.Cleanup(func() {
		term.tmux("kill-server")
		_ = os.RemoveAll(dir)
	})
	// The shell outlives the line, so that the screen stays.
	started := term.tmux("new-session", "-d", "-s", term.target, "-x", "80", "-y", "24", "sh", "-c", "trap : INT; "+line+`; echo "[exit $?]"; read _`)
	require.Zero(y.T, started.Code, started.Stderr)
	return term
}

// Window is one of the windows of `ry start`.
func (y *Yard) Window(name string) Terminal {
	y.T.Helper()
	tmux := y.Status().Tmux
	return Terminal{y, tmux.Socket, tmux.Session + ":" + name}
}

// Windows lists the names of all windows in the terminal's server.
func (term Terminal) Windows() []string {
	return strings.Fields(term.tmux("list-windows", "-a", "-F", "#{window_name}").Stdout)
}

// PID is the process that tmux started in the window.
func (term Terminal) PID() int {
	pid, err := strconv.Atoi(strings.TrimSpace(term.tmux("list-panes", "-t", term.target, "-F", "#{pane_pid}").Stdout))
	require.NoError(term.yard.T, err)
	return pid
}

func (term Terminal) tmux(args ...string) Result {
	return term.yard.Exec("tmux", append([]string{"-S", term.socket, "-f", os.DevNull}, args...)...)
}

// Screen is all that the terminal has shown, with wrapped lines joined.
func (term Terminal) Screen() string {
	return term.tmux("capture-pane", "-p", "-J", "-S", "-", "-t", term.target).Stdout
}

// Await waits until the terminal shows a text.
func (term Terminal) Await(text string) {
	term.yard.T.Helper()
	shown := false
	defer func() {
		if !shown {
			term.yard.T.Log(term.Screen())
		}
	}()
	term.yard.Until("the terminal shows "+text, func() bool { shown = strings.Contains(term.Screen(), text); return shown })
}

// Press sends text, or keys by tmux's names for them.
func (term Terminal) Press(keys ...string) {
	term.yard.T.Helper()
	sent := term.tmux(append([]string{"send-keys", "-t", term.target}, keys...)...)
	require.Zero(term.yard.T, sent.Code, sent.Stderr)
}

// Paste pastes text, as a terminal does for a person.
func (term Terminal) Paste(text string) {
	term.yard.T.Helper()
	pasted := term.tmux("set-buffer", "--", text, ";", "paste-buffer", "-p", "-t", term.target)
	require.Zero(term.yard.T, pasted.Code, pasted.Stderr)
}
