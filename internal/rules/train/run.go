package train

import (
	"slices"

	"railyard/internal/rules/testreport"
)

// Freshness says how much of earlier runs a result may rest on.
type Freshness int

// The degrees of freshness.
const (
	Remembered Freshness = iota // an earlier pass of the same tree counts
	Rerun                       // the suite runs, whatever happened before
	Cold                        // it also runs without the caches that other trees have left
)

// Trial is a suite, or some of its tests, on a tree.
type Trial struct {
	Tree  Tree
	Suite Suite
	// Only narrows the run to these tests. A narrow run can accuse a bead, but never land one.
	Only      []testreport.Test
	Freshness Freshness
	// Twin tells apart two runs of the same tests on the same files, which are wanted side by side.
	Twin bool
}

// Whole reports whether the trial runs the whole suite.
func (t Trial) Whole() bool { return t.Only == nil }

// Same reports whether one run serves for both trials.
func (t Trial) Same(other Trial) bool {
	return t.Tree == other.Tree && t.Suite == other.Suite && slices.Equal(t.Only, other.Only) && t.Twin == other.Twin
}

// covers reports whether the trial runs all of the tests. No tests at all stand for the whole suite.
func (t Trial) covers(tests []testreport.Test) bool {
	return t.Whole() || len(tests) > 0 && !slices.ContainsFunc(tests, func(test testreport.Test) bool { return !slices.Contains(t.Only, test) })
}

// Result is how a run ended, or that it has not.
type Result int

// The results.
const (
	Running Result = iota
	Passed
	Failed
)

// Run is a trial that has started. One that was stopped is not among a line's runs.
type Run struct {
	Trial
	// Number counts the starts from 1. It is 0 for a pass that is remembered from an earlier time.
	Number int
	Work   []string // of the cars that its tree had
	Result Result
	// Failures is empty unless the tests that failed are known, and can be run alone.
	Failures []testreport.Failed
}

// mostHunted bounds the tests of a narrow run. One broken function can fail thousands, and a few are enough to find it.
const mostHunted = 20

// Tests lists the tests that would show a failure again, or nil if that takes the whole suite.
func (r Run) Tests() (tests []testreport.Test) {
	for _, f := range r.Failures {
		if len(tests) < mostHunted && r.covers([]testreport.Test{f.Test}) {
			tests = append(tests, f.Test)
		}
	}
	if tests == nil {
		return slices.Clone(r.Only)
	}
	return tests
}

// Contradicts reports whether r has passed what an earlier run failed on the same tree.
func (r Run) Contradicts(earlier Run) bool {
	return r.Result == Passed && earlier.Result == Failed && r.Number > earlier.Number &&
		r.Tree == earlier.Tree && r.Suite == earlier.Suite && r.covers(earlier.Tests())
}

// on lists a suite's runs on a prefix.
func (p planner) on(k int, s Suite) (runs []Run) {
	for _, r := range p.runs {
		if r.Tree == p.TreeAt(k) && r.Suite == s {
			runs = append(runs, r)
		}
	}
	return runs
}

// green reports whether the latest whole run of a suite on a prefix has passed.
func (p planner) green(k int, s Suite) bool {
	for _, r := range slices.Backward(p.on(k, s)) {
		if r.Whole() && r.Result != Running {
			return r.Result == Passed
		}
	}
	return false
}

// standing lists the failures on a prefix that no later pass has contradicted.
func (p planner) standing(k int) (failures []Run) {
	for _, r := range p.runs {
		if r.Result != Failed || r.Tree != p.TreeAt(k) {
			continue
		}
		trusted := p.trustsNarrow(r.Suite)
		contradicted := slices.ContainsFunc(p.runs, func(later Run) bool { return later.Contradicts(r) && (trusted || later.Whole()) })
		if !contradicted && (trusted || r.Whole() || k == 0) {
			failures = append(failures, r)
		}
	}
	return failures
}

// trustsNarrow reports whether a suite's narrow runs have agreed with its whole ones. They have not if they keep
// failing on the base, or if they pass on a tree that keeps failing whole, as it does when one test spoils another.
func (p planner) trustsNarrow(s Suite) bool {
	failedWhole, passedAlone, failuresOnBase := map[Tree]bool{}, map[Tree]bool{}, 0
	for _, r := range p.runs {
		switch {
		case r.Suite != s:
		case r.Whole() && r.Result == Failed && passedAlone[r.Tree]:
			return false
		case r.Whole():
			failedWhole[r.Tree] = failedWhole[r.Tree] || r.Result == Failed
		case r.Result == Passed && r.Tree == p.Base:
			failuresOnBase = 0
		case r.Result == Passed:
			passedAlone[r.Tree] = failedWhole[r.Tree]
		case r.Result == Failed && r.Tree == p.Base:
			failuresOnBase++
		}
	}
	return failuresOnBase < 2
}
