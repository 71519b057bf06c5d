package proc

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func stubborn() {
	_, _ = syscall.Setsid()
	signal.Ignore(syscall.SIGTERM, syscall.SIGHUP)
	fmt.Println(os.Getpid())
	time.Sleep(2 * time.Minute)
	os.Exit(1)
}

// orphan is a script that leaves a stubborn process with no parent in the tree.
var orphan = "('" + os.Args[0] + "' stubborn &); "

func TestOrphansEndWithTheTopProcessAndStrangersLive(t *testing.T) {
	onBothPaths(t, func(t *testing.T) {
		out, next := printedPIDs(t)
		start(t, Spec{Argv: sh(orphan + "sleep 120"), Stdout: out})
		stranger := next()
		input, release := io.Pipe()
		tree := start(t, Spec{Argv: sh(orphan + "env -i sleep 120 & read x; exit 3"), Stdin: input, Stdout: out, Stderr: io.Discard})
		child := next()
		members, err := tree.family.members()
		require.NoError(t, err)

		release.Close()
		require.Equal(t, Exit{Code: 3}, tree.Wait())
		for _, id := range append(members, child) {
			require.False(t, id.Alive())
		}
		require.True(t, stranger.Alive())
	})
}

func TestStopKillsWhatIgnoresSIGTERM(t *testing.T) {
	onBothPaths(t, func(t *testing.T) {
		out, next := printedPIDs(t)
		tree := start(t, Spec{Argv: sh("trap '' TERM; " + orphan + "sleep 120"), Stdout: out})
		child := next()
		tree.Stop()
		require.False(t, child.Alive())
		require.Equal(t, 137, tree.Wait().Code)
	})
}

func TestStopAsksOnlyTheTopProcessEvenWhenFrozen(t *testing.T) {
	out, next := printedPIDs(t)
	tree := start(t, Spec{Argv: sh("sleep 120 & trap 'kill -0 $! && exit 9' TERM; echo $$; wait"), Stdout: out})
	next()
	tree.Freeze()
	require.NoError(t, tree.family.Guard.Signal(syscall.SIGSTOP))
	tree.Stop()
	require.Equal(t, 9, tree.Wait().Code)
	tree.Freeze()
}

func TestFreezeAndThawReachOrphans(t *testing.T) {
	onBothPaths(t, func(t *testing.T) {
		out, next := printedPIDs(t)
		tree := start(t, Spec{Argv: sh(orphan + "sleep 120"), Stdout: out})
		child := next()
		frozen := func() bool {
			state, _ := exec.CommandContext(t.Context(), "ps", "-o", "stat=", "-p", strconv.Itoa(child.PID)).Output()
			return strings.Contains(string(state), "T")
		}
		tree.Freeze()
		eventually(t, frozen)
		tree.Thaw()
		eventually(t, func() bool { return !frozen() && child.Alive() })
	})
}

func TestTreeEndsWhenItsGuardIsKilled(t *testing.T) {
	onBothPaths(t, func(t *testing.T) {
		for _, sig := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
			out, next := printedPIDs(t)
			tree := start(t, Spec{Argv: sh(orphan + "exec env -i sleep 120"), Stdout: out})
			child := next()
			require.NoError(t, tree.family.Guard.Signal(sig))
			require.Equal(t, 128+int(sig), tree.Wait().Code)
			require.False(t, child.Alive())
			require.False(t, tree.family.Known[0].Alive())
		}
	})
}

func parent(t *testing.T, program, script, record string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), program)
	cmd.Env = append(os.Environ(), "TEST_PARENT=unset TEST_PARENT; "+script, "TEST_RECORD="+record, fmt.Sprint("TEST_PORTABLE=", portable))
	return cmd
}

func TestTreeDoesNotOutliveAKilledParent(t *testing.T) {
	onBothPaths(t, func(t *testing.T) {
		out, next := printedPIDs(t)
		cmd := parent(t, os.Args[0], orphan+"sleep 120", "")
		cmd.Stdout = out
		require.NoError(t, cmd.Start())
		child := next()
		require.NoError(t, cmd.Process.Kill())
		require.Error(t, cmd.Wait())
		eventually(t, func() bool { return !child.Alive() })
	})
}

func TestSweepEndsATreeThatLostParentAndGuard(t *testing.T) {
	onBothPaths(t, func(t *testing.T) {
		record := filepath.Join(t.TempDir(), "tree")
		out, next := printedPIDs(t)
		cmd := parent(t, os.Args[0], orphan+"sleep 120", record)
		cmd.Stdout = out
		require.NoError(t, cmd.Start())
		child := next()
		noted, err := recall(record)
		require.NoError(t, err)
		require.NoError(t, noted.Guard.Signal(syscall.SIGSTOP))
		require.NoError(t, cmd.Process.Kill())
		require.Error(t, cmd.Wait())
		require.NoError(t, noted.Guard.Signal(syscall.SIGKILL))

		require.NoError(t, Sweep(record))
		require.False(t, child.Alive())
		require.NoFileExists(t, record)
	})
}

func TestSweepEndsALiveTree(t *testing.T) {
	record := filepath.Join(t.TempDir(), "new", "tree")
	tree := start(t, Spec{Argv: sh("sleep 120"), Record: record})
	require.NoError(t, Sweep(record))
	require.Equal(t, 137, tree.Wait().Code)
}

func TestSweepSparesReusedPIDsAndToleratesBadRecords(t *testing.T) {
	record := filepath.Join(t.TempDir(), "tree")
	require.NoError(t, Sweep(record))
	require.ErrorContains(t, Sweep(t.TempDir()), "end the processes noted in")

	top := start(t, Spec{Argv: sh("sleep 120")}).family.Known[0]
	earlier := Identity{PID: top.PID, Start: top.Start - 1}
	require.NoError(t, note(record, family{Guard: earlier, Known: []Identity{earlier}, Marker: newMarker()}))
	require.NoError(t, Sweep(record))
	require.True(t, top.Alive())

	require.NoError(t, os.WriteFile(record, []byte(`{"Gua`), 0o600))
	require.NoError(t, Sweep(record))
	require.NoFileExists(t, record)
}

func TestTreesStartAfterTheBinaryIsReplaced(t *testing.T) {
	binary, err := os.ReadFile(os.Args[0])
	require.NoError(t, err)
	program := filepath.Join(t.TempDir(), "program")
	require.NoError(t, os.WriteFile(program, binary, 0o700))
	cmd := parent(t, program, "exit 7", "")
	release, err := cmd.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	require.NoError(t, os.Remove(program))
	require.NoError(t, os.WriteFile(program, binary, 0o700))
	release.Close()
	require.EqualError(t, cmd.Wait(), "exit status 7")
}
