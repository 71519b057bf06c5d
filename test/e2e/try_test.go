package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/test/rig"
)

func TestTryRunsTheChangeAsItWouldLandAndCleansUp(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{
		Files: map[string]string{"app/base": "old\n"}, Env: []string{"GH_TOKEN=mine", "SHELL=/bin/sh"},
		Embedded: true, // what is tried is an agent's code, so it is not given RY_DOLT_PASSWORD
		Tracks: `
- name: main
  dir: app
  test: "true"
  setup: '[ ! -e "$SHARED/broken" ] && echo "$RY_PORT" > installed'
  preview: 'sleep 600 & echo $! > "$SHARED/$RY_BEAD.pid"; echo "serving $(cat change) on $RY_PORT"; wait'
- {name: plain, test: "true"}`,
	})
	checkouts := func() []string {
		found, _ := filepath.Glob(filepath.Join(y.Home, "*", "scratch*", "try-*"))
		return found
	}
	id := y.HandIn("change", "echo mine > app/change", "--track", "main")
	other := y.HandIn("other", "echo theirs > app/change", "--track", "main")
	y.PushChange("main", "echo new > app/base")

	tried := y.Try("try", id, "--", "sh", "-c", `cat app/base app/change; [ "$(cat app/installed)" = "$RY_PORT" ] && echo "[$GH_TOKEN]"; exit 7`)
	require.Equal(t, []any{7, "new\nmine\n[]\n"}, []any{tried.Code, tried.Stdout}, tried.Stderr)
	require.Empty(t, checkouts())

	killed, term := y.Spawn("try", other), y.Terminal("ry try "+id)
	left, server := y.AwaitPID(other+".pid"), y.AwaitPID(id+".pid")
	term.Await("serving mine on ")
	y.Until("the other serves", func() bool { return strings.Contains(killed.Output(), "serving theirs on ") })
	_, port, _ := strings.Cut(killed.Output(), "serving theirs on ")
	require.NotContains(t, term.Screen(), "on "+port)
	y.Crash(killed.Process.Pid)
	term.Press("C-c")
	term.Await("[exit ")
	require.Empty(t, y.ProcessState(server))
	require.NotEmpty(t, y.ProcessState(left))

	y.Signal("broken")
	require.Contains(t, y.Exits(1, "try", id, "--", "true"), "--no-setup")
	require.Empty(t, y.ProcessState(left), "the next try cleans up after a killed one")
	require.Contains(t, y.Exits(1, "try", id, "--no-setup", "--", "no-such-program"), "no-such-program")
	require.Contains(t, y.Exits(2, "try", id, "ls"), "put -- before")
	require.Contains(t, y.Exits(1, "try", y.Create("unstarted", "--track", "main")), "no finished work")
	require.Contains(t, y.Exits(1, "try", y.Create("epic", "--track", "main", "--type", "epic")), "only holds other beads")
	require.Empty(t, checkouts())
	y.RequireBead(id, bead.Merging, 0)
	require.NoError(t, os.Remove(filepath.Join(y.Shared, "broken")))

	y.Configure(rig.Options{Tracks: `[{name: plain, test: "true"}]`})
	require.Contains(t, y.Exits(1, "try", other), `"main"`)
	require.Contains(t, y.Exits(1, "try", "be-none"), "not found")
	y.Configure(rig.Options{Tracks: `[{name: main, test: "true"}, {name: plain, test: "true"}]`})
	y.PushChange("main", "echo clash > app/change")
	require.Contains(t, y.Exits(1, "try", other), "conflict in app/change")

	landed := y.HandIn("landed", "echo here > landed", "--track", "plain")
	y.Ry("switch", landed)
	term = y.Terminal("ry try " + landed)
	term.Await("Running a shell")
	term.Press(`ry comment $RY_BEAD landed:1 "$(cat landed)abouts"; exit`, "Enter")
	term.Await("[exit 0]")
	require.Contains(t, y.Ry("comment", "list", landed), "hereabouts")
}

func TestAStackedBeadIsTriedOnTheWorkBelowItAndReviewedWithoutIt(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Config: "merge: {stack: true}"})
	lower := y.Task("lower", "echo lower > list; finish")
	upper := y.Task("upper", "echo upper >> list; finish", "--blocked-by", lower)
	y.Spawn("engine", "start")
	require.Equal(t, []string{lower}, y.AwaitStatus(upper, bead.Merging).StackedOn)

	require.Equal(t, "lower\nupper\n", y.Ry("try", upper, "--", "cat", "list"))
	require.Contains(t, y.Ry("comment", upper, "list:1", "--old", "This line is not yours"), "lower")
}
