package train_test

import (
	"flag"
	"math/bits"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"railyard/internal/train"
)

// TestMain fixes the seed; -rapid.seed on the command line still overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// yard plays the yardmaster. Beads are numbers, and a tree is a list of them.
type yard struct {
	green      func(tree []int) bool
	flakeEvery int // 0 is never
	flakePhase int

	landed, blamed []int
	steps          []train.Step
	runs           int
	redBase        bool
}

func (y *yard) run(tree []int) bool {
	y.runs++
	flake := y.flakeEvery > 0 && (y.runs+y.flakePhase)%y.flakeEvery == 0
	return !flake && y.green(tree)
}

// ride takes one train to its end and returns how many beads it settled.
func (y *yard) ride(t require.TestingT, beads []int) (settled int) {
	base, passed := slices.Clone(y.landed), map[int]bool{}
	for tr := train.New(len(beads)); tr.Next().Action != train.Done; {
		step := tr.Next()
		y.steps = append(y.steps, step)
		tree := slices.Concat(base, beads[:step.Prefix])
		switch step.Action {
		case train.Test, train.Confirm, train.CheckBase:
			passed[step.Prefix] = y.run(tree)
		case train.Land:
			require.True(t, passed[step.Prefix], "landed a prefix that did not pass")
			y.landed, settled = tree, step.Prefix
		case train.Blame:
			require.Equal(t, settled+1, step.Prefix, "blamed a bead that is not next to the base")
			y.blamed, settled = append(y.blamed, beads[settled]), step.Prefix
		case train.RedBase:
			y.redBase = true
		}
		tr = tr.After(step, passed[step.Prefix])
	}
	return settled
}

// drain runs trains until beads 0 to n-1 are all settled.
func (y *yard) drain(t require.TestingT, n, limit int) {
	var sizer train.Sizer
	for queue := upTo(n); len(queue) > 0; {
		size, before := min(sizer.Size(limit), len(queue)), len(y.blamed)
		queue = queue[y.ride(t, queue[:size]):]
		sizer = sizer.After(len(y.blamed) > before, size)
	}
}

func upTo(n int) []int {
	beads := make([]int, n)
	for i := range beads {
		beads[i] = i
	}
	return beads
}

func without(bad ...int) func([]int) bool {
	return func(tree []int) bool {
		return !slices.ContainsFunc(bad, func(bead int) bool { return slices.Contains(tree, bead) })
	}
}

func drawBeads(t *rapid.T, n, most int) []int {
	return rapid.SliceOfNDistinct(rapid.IntRange(0, n-1), 0, min(n, most), rapid.ID).Draw(t, "beads")
}

func TestOnlyBadBeadsReturnInFewRuns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 200).Draw(t, "n")
		bad := drawBeads(t, n, 12)
		y := yard{green: without(bad...)}
		y.drain(t, n, n)
		require.ElementsMatch(t, bad, y.blamed)
		require.Len(t, y.landed, n-len(bad))
		require.True(t, slices.IsSorted(y.landed))
		require.False(t, y.redBase)
		// A bad bead costs a bisection, four more runs, and the regrowth of the batch.
		require.LessOrEqual(t, y.runs, 1+len(bad)*(2*bits.Len(uint(n))+4))
	})
}

func TestOfTwoThatClashTheLaterReturns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(2, 80).Draw(t, "n")
		beads := drawBeads(t, n, 10)
		pairs := slices.Collect(slices.Chunk(beads[:len(beads)/2*2], 2))
		y := yard{green: func(tree []int) bool {
			return !slices.ContainsFunc(pairs, func(pair []int) bool {
				return slices.Contains(tree, pair[0]) && slices.Contains(tree, pair[1])
			})
		}}
		y.drain(t, n, rapid.IntRange(1, 64).Draw(t, "limit"))
		var later []int
		for _, pair := range pairs {
			later = append(later, slices.Max(pair))
		}
		require.ElementsMatch(t, later, y.blamed)
		require.Len(t, y.landed, n-len(later))
	})
}

func TestSuiteThatFailsEveryFourthRunBlamesNoGoodBead(t *testing.T) {
	for n := 1; n <= 40; n++ {
		for phase := range 4 {
			y := yard{green: without(), flakeEvery: 4, flakePhase: phase}
			require.Equal(t, n, y.ride(t, upTo(n)))
			require.Equal(t, upTo(n), y.landed)
		}
	}
}

func TestFlakesDoNotShiftTheBlame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 60).Draw(t, "n")
		bad := drawBeads(t, n, 5)
		y := yard{
			green:      without(bad...),
			flakeEvery: rapid.IntRange(4, 9).Draw(t, "period"),
			flakePhase: rapid.IntRange(0, 8).Draw(t, "phase"),
		}
		y.drain(t, n, 32)
		require.ElementsMatch(t, bad, y.blamed)
	})
}

func TestTwoBadInAHundredWhereverTheyAre(t *testing.T) {
	worst, total, cases := 0, 0, 0
	for first := range 100 {
		for second := range first {
			y := yard{green: without(first, second)}
			y.drain(t, 100, 32)
			worst, total, cases = max(worst, y.runs), total+y.runs, cases+1
		}
	}
	t.Logf("runs, with every check of the base counted: mean %.1f, worst %d", float64(total)/float64(cases), worst)
	require.LessOrEqual(t, worst, 22)
}

func TestBisectionLandsAsItGoes(t *testing.T) {
	y := yard{green: without(2)}
	y.ride(t, upTo(4))
	require.Equal(t, []train.Step{
		{Action: train.Test, Prefix: 4},
		{Action: train.CheckBase, Prefix: 0},
		{Action: train.Test, Prefix: 2},
		{Action: train.Land, Prefix: 2},
		{Action: train.Test, Prefix: 3},
		{Action: train.Confirm, Prefix: 3},
		{Action: train.Blame, Prefix: 3},
	}, y.steps)
}

func TestRedBaseChargesNobodyAndAFixLands(t *testing.T) {
	const fix = 9
	y := yard{green: func(tree []int) bool { return slices.Contains(tree, fix) }}
	require.Zero(t, y.ride(t, upTo(5)))
	require.True(t, y.redBase)
	require.Equal(t, 2, y.runs)
	y.ride(t, []int{fix})
	require.Equal(t, []int{fix}, y.landed)
}

func TestEmptyTrainIsDone(t *testing.T) {
	require.Equal(t, train.Done, train.New(0).Next().Action)
}

func TestSizerShrinksOnlyWhileFailuresAreFrequent(t *testing.T) {
	var sizer train.Sizer
	var sizes []int
	for _, outcome := range "x..xxxxxxx......" {
		sizer = sizer.After(outcome == 'x', sizer.Size(32))
		sizes = append(sizes, sizer.Size(32))
	}
	require.Equal(t, []int{32, 32, 32, 32, 16, 8, 4, 2, 1, 1, 2, 4, 8, 16, 32, 32}, sizes)
}
