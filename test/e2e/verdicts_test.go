package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/test/rig"
)

func TestASuiteThatFailedInATrainMustPassBeforeItsBeadsLand(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{
		Config: "limits: {attempts: 1}",
		Tracks: `[{name: api, file_patterns: ["api/**"], test: "! test -e lib/broken"}, {name: lib, file_patterns: ["lib/**"], test: "true"}]`,
	})
	culprit := y.HandIn("culprit", "mkdir lib; touch lib/broken", "--track", "lib")
	innocent := y.HandIn("innocent", "mkdir api; touch api/a", "--track", "api")
	y.Exits(3, "work")
	y.RequireBead(culprit, bead.Blocked, 1)
	require.Equal(t, []string{innocent}, y.Landings())
	require.Empty(t, y.AlertsSent(alert.Flaky))
}

func TestABeadNeedNotPassASuiteThatTheBaseFailsAndItDoesNotTouch(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Tracks: `[{name: api, file_patterns: ["api/**"], test: "false"}, {name: lib, file_patterns: ["lib/**"], test: "true"}]`})
	lib := y.HandIn("lib", "mkdir lib; touch lib/a", "--track", "lib")
	api := y.HandIn("api", "mkdir api; touch api/a", "--track", "api")
	y.Exits(3, "work")
	y.RequireBead(api, bead.Merging, 0)
	require.Equal(t, []string{lib}, y.Landings())
}

func TestNoSuiteSeesAnothersFilesOrStaleOutput(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{
		Config: "limits: {attempts: 1}", Files: map[string]string{".gitignore": "dist/\nnode_modules/\n", "src/a": "", "src/b": ""},
		Tracks: `[{name: one, test: "touch litter; mkdir -p dist node_modules; echo >> node_modules/runs; wc -l < node_modules/runs >> $SHARED/warm; cp src/* dist; test -e dist/a"},
			{name: two, test: "test ! -e needs-litter || test -e litter"}]`,
	})
	for _, title := range []string{"first", "second"} {
		y.Ry("switch", y.HandIn(title, "touch "+title, "--track", "one"))
	}
	require.Equal(t, []string{"1", "2"}, strings.Fields(strings.Join(y.SharedLines("warm"), " ")))
	require.Contains(t, y.Exits(1, "switch", y.HandIn("deletes", "rm src/a", "--track", "one")), "track one")
	require.Contains(t, y.Exits(1, "switch", y.HandIn("leans", "touch needs-litter", "--track", "one")), "track two")
}

func TestAConfigEditReachesTheTrainUnderTest(t *testing.T) {
	t.Parallel()
	hang := `touch "$SHARED/testing"; ` + rig.Await("go")
	for name, c := range map[string]struct {
		edit rig.Options
		want bead.Status
	}{
		"gate": {rig.Options{Test: hang, Config: "merge: {mode: manual}"}, bead.Review},
		"test": {rig.Options{Test: "test ! -e new", Config: "limits: {attempts: 1}"}, bead.Blocked},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			y := rig.New(t, rig.Options{Test: hang})
			id := y.HandIn("new", "touch new")
			y.Spawn("yardmaster")
			y.AwaitFile("testing")
			y.Configure(c.edit)
			if c.want == bead.Review {
				y.Signal("go")
			}
			y.AwaitStatus(id, c.want)
			require.Empty(t, y.Landings())
		})
	}
}

func TestAServiceThatGoesDownChargesNobody(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Test: `test ! -e "$SHARED/down"`})
	y.Ry("switch", y.HandIn("first", "touch first"))
	y.Signal("down")
	second := y.Create("second")
	y.Exits(3, "work")
	y.RequireBead(second, bead.Merging, 0)
	require.Len(t, y.AlertsSent(alert.RedBase), 1)
}

func TestCancellingABeadStopsItsHungTest(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Test: `test ! -e hang || { touch "$SHARED/hanging"; sleep 3600; }`})
	hung, next := y.HandIn("hung", "touch hang"), y.HandIn("next", "touch next")
	y.Spawn("yardmaster")
	y.AwaitFile("hanging")
	y.Ry("bead", "cancel", hung)
	y.AwaitStatus(next, bead.Done)
}
