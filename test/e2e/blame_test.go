package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/yard/ops"
	"railyard/test/rig"
)

func TestABrokenTestCommandOrSetupChargesNobody(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Tracks: `[{name: a, file_patterns: ["*"], test: no-such-suite}, {name: b, setup: "echo registry is down; false", test: none}]`})
	tested, setUp := y.Create("tested", "--track", "a"), y.Create("set up", "--track", "b")
	y.Exits(3, "work", "--engines", "2")

	require.Empty(t, y.Landings())
	y.RequireBead(tested, bead.Merging, 0)
	y.RequireBead(setUp, bead.Open, 0)
	require.Empty(t, y.Starts(setUp))
	for kind, cause := range map[alert.Kind]string{alert.RedBase: "no-such-suite.*127", alert.SetupFailed: "registry is down"} {
		require.Len(t, y.AlertsSent(kind), 1)
		require.Regexp(t, cause, y.AlertsSent(kind)[0])
	}

	y.Configure(rig.Options{Tracks: `[{name: a, test: "true"}, {name: b, test: none}]`})
	y.Ry("work", "--engines", "2")
	require.Len(t, y.Landings(), 2)
	require.Empty(t, y.Status().Alerts)
}

func TestASetupThatStopsWorkingChargesNobody(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Tracks: `[{name: main, test: "true", setup: '[ ! -e "$SHARED/outage" ] ||
		{ [ -e later ] || until [ -e "$SHARED/seen" ]; do sleep 0.05; done; echo registry is down; false; }'}]`})
	y.Ry("switch", y.HandIn("earlier", "touch earlier"))

	// The base has passed before, which says nothing about the registry now.
	y.Signal("outage")
	id := y.HandIn("later", "touch later")
	interrupted := y.Spawn("switch", id)
	y.Until("the base is under test", func() bool { return strings.Contains(y.Ry("queue"), "The base branch by itself") })
	require.NoError(t, interrupted.Process.Signal(os.Interrupt))
	require.Equal(t, 1, interrupted.Exit())
	require.NotContains(t, interrupted.Output(), "paused")

	y.Signal("seen")
	require.Contains(t, y.Exits(1, "switch", id), "registry is down")
	y.RequireBead(id, bead.Merging, 0)
	require.Len(t, y.AlertsSent(alert.RedBase), 1)
}

func TestAFlakeIsReportedAndEveryBeadLands(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Test: `echo >> "$SHARED/runs"; [ $(($(wc -l < "$SHARED/runs") % 4)) != 1 ]`, Config: "merge: {batch: 3}"})
	for i := range 10 {
		y.Create(fmt.Sprint("good ", i))
	}
	y.Ry("work", "--engines", "3")

	require.Len(t, y.Landings(), 10)
	require.Len(t, y.Starts(""), 10)
	require.Len(t, y.AlertsSent(alert.Flaky), 1)
	require.NotEmpty(t, rig.JSON[ops.Report](y, "report").Flakes)
}

func TestOnARedBaseOnlyARepairLands(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Test: `echo *.txt | grep -vF "*" >> "$SHARED/tested"; ! cat broken`, Files: map[string]string{"broken": "it is broken\n"}})
	a, b := y.HandIn("a", "touch a.txt"), y.HandIn("b", "touch b.txt")
	y.Spawn("yardmaster")
	y.Exits(3, "wait")
	require.Equal(t, []string{"a.txt b.txt", "a.txt", "b.txt"}, y.SharedLines("tested"), "together, then each alone")
	require.Contains(t, y.Ry("why", a), "it is broken")

	repair := y.HandIn("repair", "rm broken")
	y.AwaitStatus(b, bead.Done)
	require.Equal(t, []string{repair, a, b}, y.Landings())
	y.RequireBead(a, bead.Done, 0)
	require.Len(t, y.AlertsSent(alert.RedBase), 1)
	y.Until("the alert has ended", func() bool { return len(y.Status().Alerts) == 0 })

	// The cause lies outside the repository, and a person who has removed it need not wait for the back-off.
	y.Configure(rig.Options{Test: `[ -e "$SHARED/service" ]`})
	c := y.HandIn("c", "touch c.txt")
	require.Contains(t, y.Exits(1, "switch", c), "main fails its own tests")
	require.Contains(t, y.Exits(1, "switch", c), "main fails its own tests")
	y.Signal("service")
	y.Ry("switch", c)
	require.Empty(t, y.AlertsSent(alert.Flaky))

	// Or it lies in the config, and the running yardmaster takes up the correction.
	y.Configure(rig.Options{Test: "no-such-suite"})
	d := y.HandIn("d", "touch d.txt")
	y.Exits(3, "wait")
	y.Configure(rig.Options{})
	require.Zero(t, y.AwaitStatus(d, bead.Done).Attempts)
}

func TestABeadIsNotBlamedForATrackThatFailsOnTheBase(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Tracks: `[{name: green, file_patterns: ["green*"], test: "[ ! -e green-bad ]"},
		{name: red, file_patterns: ["red*"], test: "false"}, {name: new, file_patterns: ["new/**"], dir: new, test: "false"}]`})
	// The batch fails on track green, where the base passes, and its first bead alone on track red.
	innocent := y.HandIn("innocent", "touch green-ok red-ok", "--track", "green")
	y.HandIn("bad", "touch green-bad", "--track", "green")
	master := y.Spawn("yardmaster")
	y.Until("the base is known to be red", func() bool { return len(y.AlertsSent(alert.RedBase)) > 0 })
	y.RequireBead(innocent, bead.Merging, 0)
	require.NoError(t, master.Process.Signal(os.Interrupt))
	require.Zero(t, master.Exit(), master.Output())

	// A base without the track's folder excuses nothing.
	founder := y.HandIn("founder", "mkdir new; touch new/file", "--track", "new")
	require.Contains(t, y.Exits(1, "switch", founder), "merge test failed")
	y.RequireBead(founder, bead.Open, 1)
}

func TestAHungSuiteEndsAtItsLimit(t *testing.T) {
	t.Parallel()
	// Should the base's run be slow enough to time out too, the bead is held for the same reason.
	y := rig.New(t, rig.Options{Test: `[ ! -e hang ] || { echo $$ >> "$SHARED/pids"; exec sleep 600; }`, Config: "limits: {test: 1s}"})
	id := y.HandIn("hangs", "touch hang")
	require.Contains(t, y.Exits(1, "switch", id), "timed out after 1s (limits.test)")
	require.Empty(t, y.Landings())
	for _, pid := range y.SharedLines("pids") {
		require.NotZero(t, y.Exec("sh", "-c", "kill -0 "+pid).Code)
	}
}

func TestMergeTestsKeepCachesButNoStrayFiles(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{
		Files: map[string]string{".gitignore": "cache/\n*.log\n"},
		Test:  `echo "$(cat name):" $(ls stray stray.log cache/* 2>/dev/null) >> "$SHARED/found"; mkdir -p cache; touch stray stray.log "cache/$(cat name)"; ! grep bad name`,
	})
	for _, name := range []string{"one", "two", "bad", "three"} {
		y.Try("switch", y.HandIn(name, "echo "+name+" > name"))
	}
	require.Len(t, y.Landings(), 3)
	require.Equal(t, "one:\ntwo: cache/one\nbad: cache/one cache/two\ntwo:\nbad:\nthree:\n", y.Read(filepath.Join(y.Shared, "found")))
}
