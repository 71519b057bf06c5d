package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/test/dolttest"
)

// newcomer gives a test an empty home, the built programs, and a temporary
// folder, which it returns, whose name needs quoting.
func newcomer(t *testing.T) (tmp string) {
	t.Helper()
	home := t.TempDir()
	tmp = filepath.Join(home, "Ann's files")
	require.NoError(t, os.Mkdir(tmp, 0o700))
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("TMPDIR", tmp)
	t.Setenv("PATH", dolttest.Bin()+string(os.PathListSeparator)+os.Getenv("PATH"))
	if dir := os.Getenv("RY_TEST_COVERDIR"); dir != "" {
		t.Setenv("GOCOVERDIR", dir)
	}
	return tmp
}

// obstruct gives the user settings that would each break the demo if it heeded them.
func obstruct(t *testing.T) {
	t.Helper()
	home := os.Getenv("HOME")
	write(t, filepath.Join(home, "hooks", "pre-commit"), "#!/bin/sh\nexit 1\n")
	write(t, filepath.Join(home, "git", "ignore"), "*.sh\n")
	write(t, filepath.Join(home, ".gitconfig"), "[commit]\ngpgsign\n[gpg]\nprogram = false\n[core]\nhooksPath = ~/hooks\n")
	for _, name := range []string{"RY_CONFIG", "RY_HOME", "GIT_INDEX_FILE"} {
		t.Setenv(name, filepath.Join(os.DevNull, "absent"))
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o700))
}

func sh(t *testing.T, dir, line string) string {
	t.Helper()
	cmd := exec.CommandContext(context.WithoutCancel(t.Context()), "sh", "-ec", line)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s\n%s", line, out)
	return string(out)
}

// requireNoProcess relies on each of a yard's processes naming its folder in its arguments.
func requireNoProcess(t *testing.T, tmp string) {
	t.Helper()
	require.NotContains(t, sh(t, "/", "ps -A -ww -o args"), tmp)
}

func requireEmpty(t *testing.T, dir string) {
	t.Helper()
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, left)
}

// watcher is a screen that acts once some text has appeared on it.
type watcher struct {
	seen string
	text string
	then func() error
}

func (w *watcher) Write(p []byte) (int, error) {
	w.seen += string(p)
	if strings.Contains(w.seen, w.text) {
		return len(p), w.then()
	}
	return len(p), nil
}

func TestDemoRepairsResolvesAndLandsOnlyPassingCommits(t *testing.T) {
	tmp := newcomer(t)
	obstruct(t)
	var out bytes.Buffer
	require.NoError(t, Run(t.Context(), Options{Out: &out}), &out)
	requireNoProcess(t, tmp)
	for _, text := range []string{"is scripted", "merge test failed", "merge conflict", "Start a timetable program"} {
		require.Contains(t, out.String(), text)
	}

	// The suggested commands work as they are printed.
	_, advice, _ := strings.Cut(out.String(), "Try:\n\n")
	advice, _, _ = strings.Cut(advice, "\n\n")
	cd, _, _ := strings.Cut(advice, "\n")
	dir := strings.TrimSpace(sh(t, "/", cd+"; pwd"))
	t.Cleanup(func() { sh(t, dir, "./ry stop") })
	shown := sh(t, "/", advice)
	for _, text := range []string{"merge test failed", "merge conflict", "GBP 15.50", "research → plan → implement → qa"} {
		require.Contains(t, shown, text)
	}

	var runs []store.Run
	require.NoError(t, json.Unmarshal([]byte(sh(t, dir, "./ry runs --json")), &runs))
	require.Len(t, runs, 12+2+3, "two come back, and one has three more phases")

	log := sh(t, dir, "git -C rail log --first-parent --format='%s: %b' main")
	require.Contains(t, log, "Time a journey: Repaired")
	require.Contains(t, log, "Add the board command: Resolved")
	require.Equal(t, "commands: board help stations next fare\n", sh(t, dir, "sh rail/cli/rail"))

	commits := strings.Fields(sh(t, dir, "git -C rail rev-list --first-parent main"))
	require.Len(t, commits, 1+12)
	for _, commit := range commits {
		sh(t, dir, "mkdir "+commit+"; git -C rail archive "+commit+" | tar -xf - -C "+commit+"; cd "+commit+"; sh test.sh")
	}
}

func TestCleanDemoPrintsJSONAloneAndLeavesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the whole demo a second time")
	}
	tmp := newcomer(t)
	var out bytes.Buffer
	require.NoError(t, Run(t.Context(), Options{Out: &out, JSON: true, Clean: true}))
	requireNoProcess(t, tmp)
	requireEmpty(t, tmp)

	var result Result
	require.NoError(t, json.Unmarshal(out.Bytes(), &result))
	require.True(t, result.Scripted)
	require.Empty(t, result.Dir)
	require.Empty(t, result.Next)
	require.Len(t, result.Commits, 1+12)
	require.Len(t, result.Beads, 12)
	wentBack := map[string][2]int{}
	for _, b := range result.Beads {
		require.Equal(t, bead.Done, b.Status)
		if counts := [2]int{b.Attempts, b.Conflicts}; counts != [2]int{} {
			wentBack[b.Title] = counts
		}
	}
	require.Equal(t, map[string][2]int{"Time a journey": {1, 0}, "Add the board command": {0, 1}}, wentBack, "a conflict spends no attempt")
}

func TestInterruptedDemoLeavesNoProcess(t *testing.T) {
	for _, moment := range []string{"is scripted", "Started the yard", "in_progress"} {
		t.Run(moment, func(t *testing.T) {
			tmp := newcomer(t)
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			err := Run(ctx, Options{Out: &watcher{text: moment, then: func() error { interrupt(); return nil }}})
			require.ErrorIs(t, err, ErrInterrupted)
			require.ErrorContains(t, err, "its files are in "+tmp)
			requireNoProcess(t, tmp)
		})
	}
}

func TestFailureQuotesTheCommandAndCleansUp(t *testing.T) {
	tmp := newcomer(t)
	spoilBacklog := func() error {
		sh(t, tmp, "for file in */backlog.yaml; do echo 'beads: [{}]' >$file; done")
		return nil
	}
	err := Run(t.Context(), Options{Out: &watcher{text: "is scripted", then: spoilBacklog}, Clean: true})
	require.ErrorContains(t, err, "`ry bead import")
	require.ErrorContains(t, err, "no title")
	requireNoProcess(t, tmp)
	requireEmpty(t, tmp)
}

func TestClosedOutputEndsTheDemo(t *testing.T) {
	newcomer(t)
	closed := &watcher{then: func() error { return io.ErrClosedPipe }}
	require.ErrorIs(t, Run(t.Context(), Options{Out: closed}), io.ErrClosedPipe)
}

func TestDemoNamesWhatIsMissing(t *testing.T) {
	for _, c := range []struct{ variable, value, want string }{
		{"PATH", "", "make build"},
		{"PATH", dolttest.Bin(), "git"},
		{"TMPDIR", filepath.Join(os.DevNull, "absent"), "set TMPDIR"},
	} {
		t.Run(c.want, func(t *testing.T) {
			tmp := newcomer(t)
			t.Setenv(c.variable, c.value)
			require.ErrorContains(t, Run(t.Context(), Options{Out: io.Discard}), c.want)
			requireEmpty(t, tmp)
		})
	}
}
