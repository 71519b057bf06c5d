package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/test/rig"
)

func wouldTake(y *rig.Yard, flags ...string) (ids []string) {
	y.T.Helper()
	for _, b := range rig.JSON[[]bead.Bead](y, append([]string{"work", "--dry-run"}, flags...)...) {
		ids = append(ids, b.ID)
	}
	return ids
}

func TestALimitIsExactHoweverManyEnginesRace(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{
		Agent:  `[ "$RY_BEAD_TITLE" != urgent ] || ! mkdir "$SHARED/failed-once" || exit 1` + "\n" + rig.Finish,
		Tracks: `[{name: a, test: "true"}, {name: b, test: "true"}]`,
	})
	ordinary, urgent := y.Create("ordinary", "--track", "a"), y.Create("urgent", "--track", "b", "--priority", "0")
	var freed []string
	for i := range 6 {
		freed = append(freed, fmt.Sprintf("{title: freed %d, track: %c, blocked_by: [%s]}", i, "ab"[i%2], ordinary))
	}
	y.Write("freed.yaml", "["+strings.Join(freed, ", ")+"]")
	y.Ry("bead", "import", "freed.yaml")
	require.Equal(t, []string{urgent, ordinary}, wouldTake(y))
	require.Equal(t, []string{urgent}, wouldTake(y, "--limit", "1"))
	require.Contains(t, y.Ry("work", "--dry-run"), ordinary)
	require.Empty(t, y.Starts(""))

	// The most urgent bead of any track gets the place, and keeps it for its second attempt.
	y.Exits(3, "work", "--limit", "1", "--engines", "2")
	require.Equal(t, []string{urgent}, y.Landings())
	require.Len(t, y.Starts(""), 2)

	// Six idle engines are woken together for six beads and two places.
	y.Exits(3, "work", "--limit", "3")
	require.Len(t, y.Landings(), 4)
	require.Len(t, y.Starts(""), 5)

	y.Ry("work", "--engines", "2")
	require.Len(t, y.Landings(), 8)
}

func TestSeveralYardsAreServedInTurnAndASecondWorkLeaves(t *testing.T) {
	t.Parallel()
	first, second := rig.New(t, rig.Options{}), rig.New(t, rig.Options{})
	second.Env = first.Env
	first.Write(filepath.Join(first.Shared, "agent.sh"), `echo "$RY_BEAD_TITLE" >> "$SHARED/order"; touch "$SHARED/$RY_BEAD_TITLE"
		[ "$RY_BEAD_TITLE" != held ] || `+rig.Await("go")+rig.Finish)
	one, two, three := first.Create("one"), second.Create("held"), second.Create("three")
	both := []string{"--config", first.Dir, "--config", second.Dir, "--config", filepath.Join(first.Dir, "railyard.yaml")}
	work := func(flags ...string) []string {
		return append(append([]string{"work", "--engines", "1"}, both...), flags...)
	}
	require.Equal(t, []string{one, two}, wouldTake(first, append(both, "--limit", "2")...))

	running := first.Spawn(work("--limit", "2")...)
	first.AwaitFile("held")
	late := first.Create("late")
	require.Contains(t, first.Ry(work()...), "running already")
	require.Empty(t, first.Status().Engines, "the first yard's turn is over, and the second `ry work` did not take it")
	first.Signal("go")
	require.Equal(t, 3, running.Exit(), running.Output())
	require.Equal(t, "one\nheld\n", first.Read(filepath.Join(first.Shared, "order")))

	first.Exits(3, work("--limit", "1")...)
	require.Equal(t, []string{one, late}, first.Landings())
	require.Equal(t, []string{two}, second.Landings())

	first.Write("elsewhere.yaml", "owner: [")
	require.Contains(t, first.Exits(2, "work", "--engines", "1", "--config", "elsewhere.yaml", "--config", second.Dir), "elsewhere.yaml")
	require.Equal(t, []string{two, three}, second.Landings(), "a broken yard does not cost another its turn")
}
