package agent

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"railyard/test/modelserver"
)

// An interactive CLI may call home, so the test runs itself again in a
// network namespace that has only loopback, with a terminal for its streams.
func TestInteractiveAgentRunsRyWithoutAsking(t *testing.T) {
	eachCLI(t, func(t *testing.T, c cli) {
		if modelserver.OnLoopbackAlone(t, "PATH="+os.Getenv("PATH"), "GOCOVERDIR="+os.Getenv("GOCOVERDIR")) {
			converse(t, c)
		}
	})
}

func converse(t *testing.T, c cli) {
	// Gemini CLI asks the user before any here-document.
	create := "ry bead import - <<'EOF'\nbeads: []\nEOF"
	if c.runtime == Gemini {
		create = "ry bead create --title x"
	}
	server := modelserver.StartFunc(t, func(r modelserver.Request) step {
		if naming := len(r.Tools) == 0 || strings.Contains(r.Last, "task title"); naming || r.Turns > 1 {
			return step{Text: "Planned."}
		}
		return []step{{Shell: "touch made"}, {Shell: create}}[r.Turns]
	})
	spec, home := c.scripted(t, server)
	spec.ReadOnly = true
	write(t, home, ".claude.json", fmt.Sprintf(
		`{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":[%q]},"projects":{%q:{"hasTrustDialogAccepted":true}}}`,
		modelserver.Key[len(modelserver.Key)-20:], spec.Dir))
	attachTerminal(t)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() { ended <- Interactive(ctx, spec, "--add login") }()
	eventually(t, func() bool {
		return slices.ContainsFunc(server.Requests(), func(r modelserver.Request) bool {
			return r.Turns == 2 && strings.Contains(r.System, spec.Prompt) && strings.Contains(r.Text, "--add login")
		})
	})
	cancel()
	require.ErrorIs(t, <-ended, context.Canceled)
	require.Contains(t, calls(t, spec), "ry bead")
	require.NoFileExists(t, spec.Dir+"/made")
}

// attachTerminal gives this process a terminal. It returns the keyboard, and a function that reads all that was shown.
func attachTerminal(t *testing.T) (keyboard io.Writer, shown func() string) {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	require.NoError(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	n, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", n), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	require.NoError(t, unix.IoctlSetWinsize(int(screen.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 40, Col: 100}))
	record, err := os.Create(t.TempDir() + "/screen")
	require.NoError(t, err)
	go func() { _, _ = io.Copy(record, screen); screen.Close(); record.Close() }()
	stdin, stdout := os.Stdin, os.Stdout
	os.Stdin, os.Stdout = terminal, terminal
	t.Cleanup(func() { os.Stdin, os.Stdout = stdin, stdout; terminal.Close() })
	return screen, func() string { text, _ := os.ReadFile(record.Name()); return string(text) }
}
