package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"railyard/internal/bead"
	"railyard/test/modelserver"
	"railyard/test/rig"
)

func TestInteractiveClaudePublishesOnTheUsersYes(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("runs Claude Code")
	}
	claude := modelserver.Claude(t)
	if !onLoopbackAlone(t) {
		return
	}
	server := modelserver.StartFunc(t, func(r modelserver.Request) modelserver.Step {
		switch {
		case len(r.Tools) == 0:
			return modelserver.Step{Text: "Login"}
		case r.Turns == 0:
			return modelserver.Step{Shell: loginPlan}
		case r.Turns == 1:
			return modelserver.Step{Shell: "ry bead drafts"}
		case strings.Contains(r.Last, "yes please"):
			return modelserver.Step{Shell: "ry bead publish --all"}
		}
		return modelserver.Step{Text: "Shall I publish?"}
	})
	y := rig.New(t, rig.Options{Tracks: loginTracks, Config: claudePlans(claude), Env: server.Env()})
	y.Write(filepath.Join(y.Shared, "..", "home", ".claude.json"), fmt.Sprintf(
		`{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":[%q]},"projects":{%q:{"hasTrustDialogAccepted":true}}}`,
		modelserver.Key[len(modelserver.Key)-20:], filepath.Join(y.Status().State, "scratch", "dispatch-1")))

	term := y.Terminal("ry-dispatch --window")
	term.Await("request>")
	term.Press(loginRequest, "Enter")
	term.Await("Shall I publish?")
	require.Equal(t, 4, y.Status().Beads[bead.Draft])
	// An Enter that comes with the text would count as part of a paste.
	term.Press("yes please")
	term.Await("yes please")
	term.Press("Enter")
	y.Until("the plan is published", func() bool { return y.Status().Beads[bead.Draft] == 0 })
	require.Equal(t, 1, y.Status().Beads[bead.Ready])
}

// onLoopbackAlone reports whether this process has no network but loopback.
// If it has, the test runs again in one that does not: interactive Claude Code calls home.
func onLoopbackAlone(t *testing.T) bool {
	const mark = "TEST_ON_LOOPBACK_ALONE"
	if os.Getenv(mark) != "" {
		socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
		require.NoError(t, err)
		defer unix.Close(socket)
		loopback, err := unix.NewIfreq("lo")
		require.NoError(t, err)
		loopback.SetUint16(unix.IFF_UP)
		require.NoError(t, unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback))
		return true
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), mark+"=1")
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
	return false
}
