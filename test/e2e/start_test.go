package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/role/keeper"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/test/dolttest"
	"railyard/test/rig"
)

func TestStopDrainsOrSavesAndTheNextStartCarriesOn(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Embedded: true, Agent: heldAgent})
	y.NeedTmux()
	require.Contains(t, y.Try("attach").Stderr, "ry start")
	slow := y.Create("slow")
	one, other := y.Spawn("start", "--engines", "3"), y.Spawn("start", "--engines", "3")
	require.Zero(t, one.Exit(), one.Output())
	require.Zero(t, other.Exit(), other.Output())
	both := one.Output() + other.Output()
	require.Equal(t, 1, strings.Count(both, "running already"))
	require.Contains(t, both, "Work lands on main of "+y.Repo)
	require.Contains(t, both, "ry attach")
	require.Contains(t, y.Ry("work"), "running already")
	require.Contains(t, y.Ry("start", "--engines", "2"), "do not change a running yard")
	require.Contains(t, y.Try("start", "--base", "other").Stderr, "lands on main")

	agent, s := y.AwaitPID(slow+".pid"), y.Status()
	require.Len(t, s.Engines, 3)
	window := y.Window(y.Bead(slow).Assignee)
	window.Await("at work on slow")
	require.Len(t, window.Windows(), 7)

	stopped := rig.JSON[keeper.Stopped](y, "stop", "--timeout", "200ms")
	require.Equal(t, keeper.Stopped{WasRunning: true, Engines: 3, Saved: []string{slow}}, stopped)
	require.Empty(t, y.Leftovers())
	require.Empty(t, y.ProcessState(agent)+y.ProcessState(s.Database.PID))
	require.Contains(t, y.Ry("stop"), "not running")
	saved := y.Bead(slow)
	require.Zero(t, saved.Attempts)
	require.Equal(t, "half", y.Git("-C", y.Repo, "show", saved.Branch+":"+slow+".half"))

	later := y.Create("later")
	y.Ry("start", "--engines", "1", "--base", "trial")
	y.Until("the bead runs again", func() bool { return len(y.Starts(slow)) == 2 })
	stop := y.Spawn("stop", "--timeout", "10m")
	y.AwaitEngineStatus(y.Bead(slow).Assignee, store.Draining)
	y.Signal("slow")
	require.Zero(t, stop.Exit(), stop.Output())
	require.Empty(t, y.Leftovers())
	require.Empty(t, y.Starts(later))
	require.Empty(t, y.Landings())
	y.Branch = "trial"
	require.Equal(t, []string{slow}, y.Landings())
}

func TestFortyEnginesStartFromInsideASmallTmux(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("starts forty engines")
	}
	y := rig.New(t, rig.Options{})
	term := y.Terminal("ry start --engines 40 && read _ && ry attach")
	term.Await("ry stop")
	require.Contains(t, term.Screen(), "engine_slots")
	require.Len(t, y.Status().Engines, 40)
	require.Len(t, term.Windows(), 1, "the user's own server is left alone")

	term.Press("Enter")
	term.Await("Railyard dispatch")
	term.Press("C-b", "d")
	term.Await("[exit 0]")
	require.Contains(t, y.Ry("stop"), "40 engines")
}

// programsWith copies `ry`, which looks for the others beside itself, next to links to them and one stand-in.
func programsWith(y *rig.Yard, program, script string) (ry string) {
	dir := y.T.TempDir()
	for _, name := range []string{"ry-engine", "ry-yardmaster", "ry-dispatch", "ry-dolt"} {
		require.NoError(y.T, os.Symlink(filepath.Join(dolttest.Bin(), name), filepath.Join(dir, name)))
	}
	y.Write(filepath.Join(dir, program), "#!/bin/sh\n"+script+"\n")
	require.Zero(y.T, y.Exec("cp", filepath.Join(dolttest.Bin(), "ry"), dir).Code)
	return filepath.Join(dir, "ry")
}

func TestStartQuotesTheErrorOfAProcessThatFails(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{})
	y.NeedTmux()
	y.Create("job")
	for _, c := range []struct{ command, program, script, said string }{
		{"start", "ry-engine", `echo "no coal left" >&2; exit 1`, "no coal left"},
		{"work", "ry-yardmaster", `echo "no signal box" >&2; exit 1`, "no signal box"},
		{"work", "ry-engine", "exit 1", "keep ending"},
	} {
		r := y.Exec(programsWith(y, c.program, c.script), c.command, "--engines", "1")
		require.Equal(t, 1, r.Code, r.Stdout)
		require.Contains(t, r.Stderr, c.said)
		require.False(t, y.Status().Running)
	}
	require.Equal(t, 2, y.Try("start", "--engines", "1001").Code)
	require.Contains(t, y.Try("start", "--base", "a..b").Stderr, "a..b")
	require.Contains(t, y.Exits(1, "work", "--base", "a..b"), "a..b")
	require.Contains(t, y.Exec("env", "PATH="+dolttest.Bin(), "ry", "start").Stderr, "tmux is not installed")

	// An installed copy would stand in for the programs that are missing here.
	if _, err := exec.LookPath("ry-engine"); err != nil {
		incomplete := programsWith(y, "ry-engine", "")
		for _, name := range []string{"ry-engine", "ry-dispatch"} {
			require.NoError(t, os.Remove(filepath.Join(filepath.Dir(incomplete), name)))
		}
		r := y.Exec("env", "PATH="+os.Getenv("PATH"), incomplete, "start", "--engines", "1")
		require.Equal(t, 1, r.Code, r.Stdout)
		require.Contains(t, r.Stderr, "ry-engine is neither")
	}

	y.Configure(rig.Options{Config: "agent: {command: no-such-agent}"})
	y.Ry("pause")
	r := y.Exec(programsWith(y, "ry-dispatch", "exit 1"), "start", "--engines", "1")
	require.Zero(t, r.Code, "the planner's failure never stops the yard")
	require.Contains(t, r.Stdout, "no-such-agent")
	require.Contains(t, r.Stdout, "paused")
}

func TestYardRunsFromAwkwardPathsUntilItsTime(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{})
	y.NeedTmux()
	checkout := filepath.Join(filepath.Dir(y.Dir), "my #{work} #S; it's;")
	require.NoError(t, os.Rename(y.Dir, checkout))
	home := filepath.Join("..", strings.Repeat("long ", 25)+"#W;")
	y.Dir, y.Home, y.Env = checkout, filepath.Join(checkout, home), append(y.Env, "RY_HOME="+home)
	id := y.Create("job")
	y.Ry("start", "--engines", "1")
	y.Ry("wait")
	require.Equal(t, []string{id}, y.Landings())
	socket := y.Status().Tmux.Socket
	require.Less(t, len(socket), 104)
	y.Ry("stop")
	require.Empty(t, y.Leftovers(socket))
	require.NoDirExists(t, filepath.Dir(socket))

	require.Contains(t, y.Ry("start", "--engines", "1", "--until", "2s"), "drains at")
	y.Until("only the database is left", func() bool {
		return !slices.ContainsFunc(y.Leftovers(socket), func(line string) bool { return !strings.Contains(line, "ry-dolt") })
	})
	require.False(t, y.Status().Running)
	require.Equal(t, bead.Open, y.Bead(y.Create("too late")).Status)
}
