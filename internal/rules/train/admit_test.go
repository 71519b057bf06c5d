package train_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"railyard/internal/rules/train"
)

// admitAll returns the order in which the beads join the line, and whom the others stay behind.
func admitAll(waiting, away []train.Waiter) (line []string, behind map[string]string) {
	for {
		next, behind := train.Admit(waiting, away, func(id string) bool { return slices.Contains(line, id) })
		if next < 0 {
			return line, behind
		}
		line, waiting = append(line, waiting[next].ID), slices.Delete(waiting, next, next+1)
	}
}

func TestBeadsStayBehindOneThatIsAway(t *testing.T) {
	line, behind := admitAll([]train.Waiter{
		{ID: "on top", Layers: []string{"away"}, Contested: []string{"list"}},
		{ID: "dependent", Blockers: []string{"on top"}},
		{ID: "same file", Paths: []string{"log"}},
		{ID: "same file as one on top", Paths: []string{"list"}},
		{ID: "early", Layers: []string{"under it", "cancelled"}},
		{ID: "under it", Paths: []string{"log"}},
	}, []train.Waiter{{ID: "away", Layers: []string{"under it"}, Contested: []string{"log"}}})
	require.Equal(t, []string{"under it", "early"}, line)
	require.Equal(t, map[string]string{"on top": "away", "dependent": "on top", "same file": "away", "same file as one on top": "on top"}, behind)
}

func TestWithNobodyAwayEveryBeadJoinsAfterItsBlockers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ids := []string{"0", "1", "2", "3", "4", "5"}
		some := rapid.SliceOfN(rapid.SampledFrom(ids), 0, 3)
		var waiting []train.Waiter
		for i, id := range ids {
			blockers := slices.DeleteFunc(some.Draw(t, "blockers"), func(b string) bool { return b >= fmt.Sprint(i) })
			waiting = append(waiting, train.Waiter{ID: id, Blockers: blockers, Layers: some.Draw(t, "layers"), Paths: some.Draw(t, "paths"), Contested: some.Draw(t, "contested")})
		}
		line, _ := admitAll(rapid.Permutation(waiting).Draw(t, "order"), nil)
		require.ElementsMatch(t, ids, line)
		for _, w := range waiting {
			require.Subset(t, line[:slices.Index(line, w.ID)], w.Blockers)
		}
	})
}
