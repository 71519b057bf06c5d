package proc

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// macOS hides the environment of its own programs. `env -i` has the same effect here: the marker cannot be seen.
func TestOrphansWithoutAMarkerEndWhereNobodyAdoptsThem(t *testing.T) {
	native := portable
	defer func() { portable = native }()
	portable = true
	hidden := "env -i '" + os.Args[0] + "' stubborn"
	for name, end := range map[string]func(*Tree, io.Closer){
		"the top process exits": func(_ *Tree, input io.Closer) { input.Close() },
		"the guard is killed":   func(tree *Tree, _ io.Closer) { _ = tree.family.Guard.Signal(syscall.SIGKILL) },
	} {
		t.Run(name, func(t *testing.T) {
			out, next := printedPIDs(t)
			start(t, Spec{Argv: sh("(" + hidden + " & wait) & sleep 120"), Stdout: out})
			stranger := next()
			input, release := io.Pipe()
			defer release.Close()
			record := filepath.Join(t.TempDir(), "tree")
			// Like an agent's tool, the child has a session of its own, and outlives its parent.
			tree := start(t, Spec{Argv: sh("(" + hidden + " & read x); read x"), Stdin: input, Stdout: out, Record: record})
			child := next()
			t.Cleanup(func() { _ = child.Signal(syscall.SIGKILL) })
			eventually(t, func() bool { f, _ := recall(record); return slices.Contains(f.Known, child) })
			_, err := release.Write([]byte("\n"))
			require.NoError(t, err)
			eventually(t, func() bool { return !descends(child.PID, tree) })

			end(tree, release)
			tree.Wait()
			require.False(t, child.Alive())
			require.True(t, stranger.Alive())
		})
	}
}

func descends(pid int, tree *Tree) bool {
	for s, alive := inspect(pid); alive; s, alive = inspect(s.parent) {
		if s.parent == tree.family.Guard.PID {
			return true
		}
	}
	return false
}

func TestAProcessThatWasNeverSeenIsFoundByItsSession(t *testing.T) {
	top := start(t, Spec{Argv: sh("sleep 120")}).family.Known[0]
	other := start(t, Spec{Argv: sh("sleep 120")}).family.Known[0]
	table := []process{{pid: top.PID, parent: 1, session: 77}, {pid: other.PID, parent: 1, session: 78}}
	require.Equal(t, []Identity{top}, family{sessions: []int{77}}.among(table))

	f := family{Guard: Identity{PID: -1}, Known: []Identity{top}, sessions: []int{-7}}
	f.remember()
	require.Contains(t, f.sessions, sessionOf(top.PID))
	require.NotContains(t, f.sessions, sessionOf(other.PID))
	require.NotContains(t, f.sessions, -7, "an empty session's number may be reused")
}
