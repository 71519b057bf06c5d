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

	"railyard/internal/rules/testreport"
	"railyard/internal/rules/train"
)

// TestMain fixes the seed; -rapid.seed on the command line still overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func upTo(n int) []int {
	beads := make([]int, n)
	for i := range beads {
		beads[i] = i
	}
	return beads
}

// brokenBy makes each of the beads fail a test of its own.
func brokenBy(bad ...int) func([]int, train.Trial) []string {
	return func(tree []int, _ train.Trial) (failed []string) {
		for _, b := range bad {
			if slices.Contains(tree, b) {
				failed = append(failed, fmt.Sprint("t", b))
			}
		}
		return failed
	}
}

func drawBeads(t *rapid.T, n, most int) []int {
	return rapid.SliceOfNDistinct(rapid.IntRange(0, n-1), 0, min(n, most), rapid.ID).Draw(t, "beads")
}

// drawYard has any number of slots, and runs that end in any order.
func drawYard(t *rapid.T) *yard {
	return &yard{
		slots: rapid.IntRange(1, 5).Draw(t, "slots"), batch: rapid.IntRange(1, 40).Draw(t, "batch"), named: rapid.Bool().Draw(t, "named"),
		nextToEnd: func(running int) int { return rapid.IntRange(0, running-1).Draw(t, "ends") },
	}
}

func TestOnlyBadBeadsReturnInWhateverOrderRunsEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, y := rapid.IntRange(1, 40).Draw(t, "n"), drawYard(t)
		bad := drawBeads(t, n, 5)
		y.fails = brokenBy(bad...)
		y.drain(t, upTo(n))
		require.ElementsMatch(t, bad, y.blamed)
		require.Len(t, y.landed, n-len(bad))
		require.True(t, slices.IsSorted(y.landed))
		require.False(t, y.redBase)
	})
}

func TestOfTwoThatClashTheLaterReturns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, y := rapid.IntRange(2, 30).Draw(t, "n"), drawYard(t)
		pair := rapid.SliceOfNDistinct(rapid.IntRange(0, n-1), 2, 2, rapid.ID).Draw(t, "pair")
		y.fails = func(tree []int, trial train.Trial) []string {
			if !slices.Contains(tree, pair[0]) {
				return nil
			}
			return brokenBy(pair[1])(tree, trial)
		}
		y.drain(t, upTo(n))
		require.Equal(t, []int{slices.Max(pair)}, y.blamed)
	})
}

func TestWhateverTheSuiteSaysOnlyAWholePassLands(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		y := drawYard(t)
		y.needs = map[int][]train.Suite{}
		for b := range 12 {
			y.needs[b] = rapid.SliceOfNDistinct(rapid.SampledFrom([]train.Suite{"api", "web"}), 0, 2, rapid.ID).Draw(t, "needs")
		}
		y.fails = func([]int, train.Trial) []string {
			return rapid.SampledFrom([][]string{nil, nil, nil, {"a"}, {"a", "b"}, {""}}).Draw(t, "failures")
		}
		y.drain(t, upTo(12)) // which checks every landing and every blame
		require.True(t, y.redBase || len(y.landed)+len(y.blamed) == 12)
	})
}

func TestFlakesDoNotShiftTheBlame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, period, phase := rapid.IntRange(1, 40).Draw(t, "n"), rapid.IntRange(4, 9).Draw(t, "period"), rapid.IntRange(0, 8).Draw(t, "phase")
		bad := drawBeads(t, n, 4)
		y := &yard{slots: 1, batch: 32, named: rapid.Bool().Draw(t, "named")}
		y.fails = func(tree []int, trial train.Trial) []string {
			if (y.ended+phase)%period == 0 {
				return append(brokenBy(bad...)(tree, trial), "flaky")
			}
			return brokenBy(bad...)(tree, trial)
		}
		y.drain(t, upTo(n))
		require.ElementsMatch(t, bad, y.blamed)
	})
}

func TestSeveralCulpritsCostOneMoreWholeRun(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bad := drawBeads(t, 32, 6)
		y := &yard{slots: 1, batch: 32, named: true, fails: brokenBy(bad...)}
		y.drain(t, upTo(32))
		require.LessOrEqual(t, y.whole, 2)
		require.LessOrEqual(t, y.ended-y.whole, len(bad)*(bits.Len(32)+4))
	})
}

func TestABeadThatTouchesWhatTheFailureNamesIsTriedFirst(t *testing.T) {
	narrowRuns := func(paths map[int][]string) int {
		y := &yard{slots: 1, batch: 32, named: true, fails: brokenBy(20), paths: paths}
		y.drain(t, upTo(32))
		return y.ended - y.whole
	}
	require.Less(t, narrowRuns(map[int][]string{20: {"src/t20/code.go"}}), narrowRuns(nil))
}

func TestWithoutNamesBisectionLandsAsItGoes(t *testing.T) {
	y := &yard{slots: 1, batch: 32, fails: brokenBy(2)}
	y.drain(t, upTo(4))
	require.Equal(t, []string{"test 4", "test 0", "test 2", "land 2", "test 1", "test 0", "test 1", "blame 1", "test 1", "land 1"}, y.steps)
}

func TestNarrowRunsThatDisagreeWithWholeOnesAreGivenUp(t *testing.T) {
	for name, narrow := range map[string][]string{"they never fail": nil, "they always fail": {""}} {
		y := &yard{slots: 1, batch: 32, named: true, fails: func(tree []int, trial train.Trial) []string {
			if !trial.Whole() {
				return narrow
			}
			return brokenBy(5)(tree, trial)
		}}
		y.drain(t, upTo(8))
		require.Equal(t, []int{5}, y.blamed, name)
		require.Len(t, y.landed, 7, name)
	}
}

func TestAKnownFlakeIsRetestedAloneBeforeAnyoneIsSuspected(t *testing.T) {
	y := &yard{slots: 1, batch: 32, named: true, flaky: []testreport.Test{{Name: "flaky"}}}
	y.fails = func([]int, train.Trial) []string { return []string{"flaky"}[:max(2-y.ended, 0)] }
	y.drain(t, upTo(16))
	require.Equal(t, []string{"test 16", "narrow 16", "test 16", "land 16"}, y.steps)
}

func TestALongerGreenPrefixLandsPastARedOne(t *testing.T) {
	line := train.Line{Slots: 2, Reach: 1, Cars: []train.Car{{Tree: "a", Needs: []train.Suite{"s"}}, {Tree: "ab"}}}
	step := line.Next([]train.Run{
		{Trial: train.Trial{Tree: "ab", Suite: "s"}, Number: 2, Result: train.Passed},
		{Trial: train.Trial{Tree: "a", Suite: "s"}, Number: 1, Result: train.Failed},
	})
	require.Equal(t, train.Step{Action: train.Land, Prefix: 2}, step)
}

func TestFreeSlotsConfirmACulpritInOneRound(t *testing.T) {
	line := train.Line{Base: "base", Slots: 3, Reach: 1, Cars: []train.Car{{Tree: "a", Needs: []train.Suite{"s"}}}}
	runs := []train.Run{{Trial: train.Trial{Tree: "a", Suite: "s"}, Number: 1, Result: train.Failed}}
	for i, job := range line.Next(runs).Jobs {
		runs = append(runs, train.Run{Trial: job.Trial, Number: 5 + i, Result: []train.Result{train.Passed, train.Failed}[job.Prefix]})
	}
	require.Equal(t, train.Blame, line.Next(runs).Action)
	require.Equal(t, train.Test, line.Next(runs[:3]).Action, "two failures far apart are not enough")
}

func TestAShortTrainWaitsUntilTheOneBeforeIsWellUnderWay(t *testing.T) {
	line := train.Line{Slots: 2, Reach: 8, Early: true, Cars: []train.Car{{Tree: "a", Needs: []train.Suite{"s"}}, {Tree: "ab"}}}
	first := []train.Run{{Trial: train.Trial{Tree: "a", Suite: "s"}, Number: 1}}
	require.Len(t, line.Next(first).Jobs, 1)
	line.Early = false
	require.Len(t, line.Next(first).Jobs, 2)
}

func TestAStreamOfBadNewcomersStarvesNobody(t *testing.T) {
	y := &yard{slots: 1, batch: 32, named: true, fails: brokenBy(upTo(20)[1:]...)}
	y.onBlame = func(b int) {
		if b < 19 && len(y.landed) == 0 {
			y.queue = append(y.queue, b+1)
		}
	}
	y.drain(t, upTo(2))
	require.Equal(t, []int{1, 2, 3}, y.blamed)
}

func TestAMachineThatBreaksChargesNobody(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		y, breaksAfter := drawYard(t), rapid.IntRange(0, 3).Draw(t, "breaks after")
		y.fails = func([]int, train.Trial) []string {
			if y.ended > breaksAfter {
				return []string{"database"}
			}
			return nil
		}
		y.drain(t, upTo(20))
		require.Empty(t, y.blamed)
		require.Equal(t, len(y.landed) < 20, y.redBase)
	})
}

func TestTrainsShrinkOnlyWhileCulpritsAreCostly(t *testing.T) {
	var sizer train.Sizer
	narrow := train.Step{Action: train.Blame, Evidence: train.Run{Trial: train.Trial{Only: []testreport.Test{{}}}}}
	require.Equal(t, 32, sizer.After(narrow).Reach(32, 1))
	for range 3 {
		sizer = sizer.After(train.Step{Action: train.Land, Prefix: 9}).After(train.Step{Action: train.Blame})
	}
	require.Equal(t, []int{10, 5}, []int{sizer.Reach(32, 1), sizer.Reach(32, 4)})
	require.Equal(t, 32, sizer.After(train.Step{Action: train.Land, Prefix: 60}).Reach(32, 1))
}
