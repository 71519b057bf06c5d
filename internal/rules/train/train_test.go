package train_test

import (
	"flag"
	"fmt"
	"math/bits"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"railyard/internal/rules/train"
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
	green func(tree []int) bool // for the suite "all"
	// With several suites, needs says which a bead selects, and breaks which it makes fail.
	needs, breaks map[int][]train.Suite
	flakeEvery    int // 0 is never
	flakePhase    int

	landed, blamed []int
	steps          []string
	runs           int
	redBase        bool
}

// run returns the first of the suites that fails.
func (y *yard) run(tree []int, suites []train.Suite) train.Suite {
	y.runs++
	if y.flakeEvery > 0 && (y.runs+y.flakePhase)%y.flakeEvery == 0 {
		return suites[0]
	}
	for _, suite := range suites {
		if y.green != nil && !y.green(tree) || y.fails(tree, suite) {
			return suite
		}
	}
	return train.Passed
}

func (y *yard) fails(tree []int, suite train.Suite) bool {
	return slices.ContainsFunc(tree, func(bead int) bool { return slices.Contains(y.breaks[bead], suite) })
}

func (y *yard) needsOf(beads []int) (needs [][]train.Suite) {
	for _, bead := range beads {
		if y.needs == nil {
			needs = append(needs, []train.Suite{"all"})
		} else {
			needs = append(needs, y.needs[bead])
		}
	}
	return needs
}

// ride takes one train to its end and returns how many beads it settled.
func (y *yard) ride(t require.TestingT, beads []int) (settled int) {
	base, needs := slices.Clone(y.landed), y.needsOf(beads)
	passed := map[int][]train.Suite{}
	var failures []train.Suite
	for tr := train.New(needs); tr.Next().Action != train.Done; {
		step, failed := tr.Next(), train.Passed
		y.steps = append(y.steps, fmt.Sprint(step.Action, " ", step.Prefix))
		tree := slices.Concat(base, beads[:step.Prefix])
		switch step.Action {
		case train.Test, train.CheckBase:
			failed = y.run(tree, step.Suites)
			if failed == train.Passed {
				passed[step.Prefix] = step.Suites
			} else {
				passed[step.Prefix], failures = nil, append(failures, failed)
			}
		case train.Land:
			require.NotEmpty(t, passed[step.Prefix], "landed a prefix that did not pass")
			require.Subset(t, passed[step.Prefix], slices.Concat(needs[settled:step.Prefix]...), "landed without a suite that a bead needs")
			require.Subset(t, passed[step.Prefix], failures, "landed without a suite that had failed")
			y.landed, settled = tree, step.Prefix
		case train.Blame:
			require.Equal(t, settled+1, step.Prefix, "blamed a bead that is not next to the base")
			y.blamed, settled = append(y.blamed, beads[settled]), step.Prefix
		case train.RedBase:
			y.redBase = true
		}
		tr = tr.After(step, failed)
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
	require.Equal(t, []string{"test 4", "check-base 0", "test 2", "land 2", "test 3", "check-base 2", "test 3", "blame 3"}, y.steps)
}

func TestASuiteThatHasFailedDecidesWhoeverNeedsIt(t *testing.T) {
	suites := rapid.SampledFrom([]train.Suite{"api", "lib", "web"})
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 20).Draw(t, "n")
		y := yard{needs: map[int][]train.Suite{}, breaks: map[int][]train.Suite{}}
		for bead := range n {
			y.needs[bead] = rapid.SliceOfNDistinct(suites, 1, 3, rapid.ID).Draw(t, "needs")
		}
		culprit, broken := rapid.IntRange(0, n-1).Draw(t, "culprit"), suites.Draw(t, "broken")
		y.breaks[culprit] = []train.Suite{broken}
		y.ride(t, upTo(n))
		if slices.Contains(slices.Concat(y.needsOf(upTo(n))...), broken) {
			require.Equal(t, []int{culprit}, y.blamed)
			require.False(t, y.fails(y.landed, broken))
		} else {
			require.Equal(t, upTo(n), y.landed)
		}
	})
}

func TestAMachineThatBreaksDuringATrainChargesNobody(t *testing.T) {
	for n := 1; n <= 16; n++ {
		for breaksAfter := range 2 {
			y := yard{flakeEvery: 1000, flakePhase: 999} // the first run fails, so that there are more
			y.green = func([]int) bool { return y.runs <= breaksAfter }
			y.ride(t, upTo(n))
			require.Empty(t, y.blamed)
			require.True(t, y.redBase)
		}
	}
}

func TestRedBaseChargesNobodyAndAFixLands(t *testing.T) {
	const fix = 9
	y := yard{green: func(tree []int) bool { return slices.Contains(tree, fix) }}
	require.Zero(t, y.ride(t, upTo(5)))
	require.True(t, y.redBase)
	require.Equal(t, 3, y.runs)
	y.ride(t, []int{fix})
	require.Equal(t, []int{fix}, y.landed)
}

func TestEmptyTrainIsDone(t *testing.T) {
	require.Equal(t, train.Done, train.New(nil).Next().Action)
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
