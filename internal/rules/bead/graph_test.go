package bead

import (
	"flag"
	"maps"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// Properties are seeded; -rapid.seed tries other cases.
func TestMain(m *testing.M) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "2000")
	os.Exit(m.Run())
}

func drawGraph(t *rapid.T) Graph {
	g := Graph{Beads: map[string]*Bead{}, Blockers: map[string][]string{}}
	n := rapid.IntRange(1, 7).Draw(t, "beads")
	for i := range n {
		b := &Bead{ID: strconv.Itoa(i), Status: Open}
		if parent := g.Beads[strconv.Itoa(rapid.IntRange(0, n).Draw(t, "parent"))]; parent != nil {
			b.Parent, parent.Container = parent.ID, rapid.Bool().Draw(t, "container")
			parent.CountChild(Open, +1)
		}
		g.Beads[b.ID] = b
		for _, blocker := range rapid.SliceOfN(rapid.IntRange(0, n-1), 0, 1).Draw(t, "blockers") {
			g.Blockers[b.ID] = append(g.Blockers[b.ID], strconv.Itoa(blocker))
		}
	}
	return g
}

// drain finishes whatever can be, and reports whether that was everything.
func drain(g Graph) bool {
	left := len(g.Beads)
	for range g.Beads {
		for _, b := range g.Beads {
			if g.Ready(b) || b.Container && b.Status == Open && b.OpenChildren == 0 {
				b.Status, left = Done, left-1
				if parent := g.Beads[b.Parent]; parent != nil {
					parent.CountChild(Open, -1)
				}
			}
		}
	}
	return left == 0
}

func TestAGraphCanBeFinishedExactlyIfItHasNoCycle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := drawGraph(t)
		cycle := g.Cycle(slices.Sorted(maps.Keys(g.Beads))...)
		require.Equal(t, cycle == nil, drain(g))
		for _, id := range cycle {
			require.Equal(t, cycle[0], cycle[len(cycle)-1])
			require.Equal(t, Open, g.Beads[id].Status)
		}
	})
}

func TestWaitsNameTheirCause(t *testing.T) {
	epic := &Bead{ID: "epic", Status: Draft, Container: true}
	child, blocker := &Bead{ID: "child", Status: Open, Parent: "epic"}, &Bead{ID: "blocker", Status: Merging}
	g := Graph{Beads: map[string]*Bead{"epic": epic, "child": child, "blocker": blocker}, Blockers: map[string][]string{"epic": {"blocker"}}}
	require.Equal(t, []Wait{{Kind: ForParent, On: epic}, {ForBlocker, blocker, epic}}, g.Waits(child))
	require.False(t, g.HasBlockers(child))
	epic.Status, blocker.Status = Open, Cancelled
	require.True(t, g.Ready(child))
	require.False(t, g.Ready(epic))
}
