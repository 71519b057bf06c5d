package agent

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"railyard/test/modelserver"
)

// An interactive CLI may call home, so the test runs itself again in a
// network namespace that has only loopback, with a terminal for its streams.
func TestInteractiveAgentRunsRyWithoutAsking(t *testing.T) {
	eachCLI(t, func(t *testing.T, c cli) {
		if os.Getenv("TEST_ISOLATED") != "" {
			converse(t, c)
		} else {
			isolate(t)
		}
	})
}

func isolate(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = []string{"TEST_ISOLATED=1", "PATH=" + os.Getenv("PATH"), "GOCOVERDIR=" + os.Getenv("GOCOVERDIR")}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	var out strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &out
	if err := cmd.Start(); err != nil {
		t.Skipf("no network namespace (%v): allow unprivileged user namespaces", err)
	}
	err := cmd.Wait()
	require.NoError(t, err, out.String())
}

func converse(t *testing.T, c cli) {
	// Gemini CLI asks the user before any here-document.
	create := "ry bead import - <<'EOF'\nbeads: []\nEOF"
	if c.runtime == Gemini {
		create = "ry bead create --title x"
	}
	raiseLoopback(t)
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

func raiseLoopback(t *testing.T) {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	require.NoError(t, err)
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	require.NoError(t, err)
	request.SetUint16(unix.IFF_UP)
	require.NoError(t, unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request))
}

func attachTerminal(t *testing.T) {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	require.NoError(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	n, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", n), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	go func() { _, _ = io.Copy(io.Discard, screen); screen.Close() }()
	stdin, stdout := os.Stdin, os.Stdout
	os.Stdin, os.Stdout = terminal, terminal
	t.Cleanup(func() { os.Stdin, os.Stdout = stdin, stdout; terminal.Close() })
}
