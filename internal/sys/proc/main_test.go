package proc

import (
	"bufio"
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

// TestMain doubles as a parent that the tests can kill: it runs the script in
// TEST_PARENT once its stdin is closed.
func TestMain(m *testing.M) {
	Guard()
	if script := os.Getenv("TEST_PARENT"); script != "" {
		portable = os.Getenv("TEST_PORTABLE") == "true"
		_, _ = os.Stdin.Read(make([]byte, 1))
		exit, _ := Run(context.Background(), Spec{Argv: sh(script), Stdout: os.Stdout, Record: os.Getenv("TEST_RECORD")})
		os.Exit(exit.Code)
	}
	// A child that leaves its session, as setsid(1), which macOS lacks, would make it.
	if len(os.Args) == 2 && os.Args[1] == "stubborn" {
		stubborn()
	}
	goleak.VerifyTestMain(m)
}

func sh(script string) []string { return []string{"sh", "-c", script} }

// onBothPaths runs a test with the platform's own means and with ps.
func onBothPaths(t *testing.T, test func(*testing.T)) {
	native := portable
	defer func() { portable = native }()
	t.Run("native", test)
	portable = true
	t.Run("portable", test)
}

// printedPIDs returns a file for a tree's stdout, and a function that waits
// for the next pid printed there.
func printedPIDs(t *testing.T) (*os.File, func() Identity) {
	r, w, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { closeAll(r, w) })
	lines := bufio.NewScanner(r)
	return w, func() Identity {
		t.Helper()
		require.NoError(t, r.SetReadDeadline(time.Now().Add(time.Minute)))
		require.True(t, lines.Scan())
		id, ok := Identify(number(lines.Text()))
		require.True(t, ok, "no process %q", lines.Text())
		return id
	}
}

func start(t *testing.T, spec Spec) *Tree {
	t.Helper()
	tree, err := Start(spec)
	require.NoError(t, err)
	t.Cleanup(func() { tree.Stop(); tree.Wait() })
	return tree
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 5*time.Millisecond)
}
