package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/test/rig"
)

func TestATakeoverOutlivesItsTerminal(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: heldAgent, Env: []string{"SHELL=/bin/sh"}})
	id := y.Create("stuck")
	y.Spawn("engine", "start")
	agent := y.AwaitPID(id + ".pid")

	term := y.Terminal("ry takeover " + id)
	term.Await("Opening a shell")
	require.Empty(t, y.ProcessState(agent))
	require.Contains(t, y.Exits(1, "takeover", id), "another terminal")
	term.Press(`cat *.half > mine; echo $PPID > "$SHARED/takeover.pid"`, "Enter")
	takeover := y.AwaitPID("takeover.pid")
	require.NoError(t, syscall.Kill(term.PID(), syscall.SIGKILL)) // the terminal dies with its first process
	y.Until("the takeover has ended", func() bool { return y.ProcessState(takeover) == "" })
	held := y.RequireBead(id, bead.InProgress, 0)
	require.Regexp(t, "Needs you(?s:.*)ry takeover "+id, y.Ry("report"))
	require.Equal(t, "half", y.Git("-C", y.Repo, "show", held.Branch+":mine"))
	require.Len(t, y.Starts(id), 1)

	y.Signal("stuck")
	term = y.Terminal("ry takeover " + id)
	term.Await("Opening a shell")
	term.Press("echo whole >> mine; false; exit", "Enter")
	term.Await("[h]and back")
	term.Press("what?", "Enter", "H", "Enter", "Mind my file", "Enter")
	term.Await("[exit 0]")
	y.AwaitStatus(id, bead.Merging)
	require.Regexp(t, `(?s)took this bead over.*Mind my file`, y.Starts(id)[1].Prompt)
	y.Ry("switch", id)
	require.Equal(t, "half\nwhole\n", y.Landed("mine"))
	require.Contains(t, y.Exits(1, "takeover", id), "ry continue")
}

func TestAPersonCompletesABeadThatTheyTookOver(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Tracks: `[{name: main, test: "true", setup: "echo installing; false"}]`, Env: []string{"SHELL=/bin/sh"}})
	require.Contains(t, y.Exits(1, "takeover", y.Create("plan", "--type", "epic")), "one of its children")
	draft := y.Create("draft", "--draft")
	require.Contains(t, y.Exits(1, "takeover", draft), "ry bead publish")
	y.Ry("bead", "cancel", draft)
	require.Contains(t, y.Exits(1, "takeover", draft), "ry bead reopen")
	id := y.HandIn("clash", "echo mine > file")
	y.PushChange("main", "echo theirs > file")

	term := y.Terminal("ry takeover " + id)
	term.Await("Opening a shell")
	require.Regexp(t, `(?s)these files conflict: file.*installing.*Setup failed`, term.Screen())
	term.Press("exit", "Enter")
	term.Await("[c]omplete")
	term.Press("c", "Enter", "Enter", "s", "Enter")
	y.Until("the markers are refused, and the shell is back", func() bool { return strings.Count(term.Screen(), "Opening a shell") == 2 })
	term.Press("echo both > file; exit", "Enter")
	term.Await("The work is saved")
	term.Press("c", "Enter", "Keep both", "Enter")
	term.Await(id + " is merging")
	require.Equal(t, "Keep both", y.Bead(id).Summary)

	fresh := y.Create("never ran")
	require.Contains(t, y.Ry("takeover", fresh), "stays yours", "with no input, nothing is decided")
	y.Write(filepath.Join(y.Shared, "typed"), `touch new; ry complete "$RY_BEAD" "From the shell"`+"\n")
	require.Contains(t, y.Exec("sh", "-c", `ry takeover "$0" < "$SHARED/typed"`, fresh).Stdout, fresh+" is merging.")
	require.Contains(t, y.Ry("bead", "show", fresh, "--diff"), "b/new")
}

func TestATakeoverThatMeetsTroubleKeepsTheBeadAndItsWork(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Env: []string{"SHELL=/no/such/shell"}})
	id := y.Create("job")
	typing := func(keys string) string {
		return y.Exec("sh", "-c", `printf "$1" | ry takeover "$0" 2>&1`, id, keys).Stdout
	}
	require.Contains(t, y.Exits(1, "takeover", "be-none"), "not found")
	require.Regexp(t, `(?s)/no/such/shell.*Summary.*stays yours`, typing(`c\n`))
	require.Regexp(t, `(?s)Anything to tell.*stays yours`, typing(`h\n`))

	y.Write(filepath.Join(strings.TrimSpace(y.Ry("workspace", "path", id)), "mine"), "kept\n")
	y.Write(filepath.Join(y.Repo, "hooks", "pre-receive"), "#!/bin/sh\necho closed for repairs; exit 1\n")
	require.Regexp(t, `(?s)saved on this machine, but not pushed.*closed for repairs`, typing(`r\n`))
	require.NoError(t, os.Rename(y.Repo, y.Repo+".away"))
	require.Contains(t, y.Exits(1, "takeover", id), y.Repo)

	require.NoError(t, os.Rename(y.Repo+".away", y.Repo))
	require.NoError(t, os.Remove(filepath.Join(y.Repo, "hooks", "pre-receive")))
	require.Contains(t, typing(`c\nDone\n`), id+" is merging")
	y.Ry("switch", id)
	require.Equal(t, "kept\n", y.Landed("mine"))
}
