// Package train decides what the merge queue tests, lands and blames next. It
// does no I/O.
//
// The yardmaster stacks n merge commits on the base. Prefix k is the commit
// with the first k beads, and prefix 0 is the base. It then follows the steps:
//
//	for t := train.New(needs); t.Next().Action != train.Done; {
//		step := t.Next()
//		t = t.After(step, perform(step))
//	}
//
// A verdict belongs to a tree and a suite. Once a suite has failed, every later
// run in the train includes it, since any of the beads may have broken it.
package train

import "slices"

// Suite names a set of tests.
type Suite string

// Passed is the result of a step in which no suite failed.
const Passed Suite = ""

// Action is a kind of step.
type Action string

// The actions. Test and CheckBase ask for a result, and the others ignore it.
const (
	// Test runs the suites on the prefix, until one fails.
	Test Action = "test"
	// CheckBase runs the suite that has failed on the base, which is the prefix.
	CheckBase Action = "check-base"
	// Land makes the prefix, which passed the suites, the base.
	Land Action = "land"
	// Blame sends back the last bead of the prefix and ends the train. The beads
	// behind it were only ever tested on top of it, and wait for the next train.
	Blame Action = "blame"
	// RedBase ends the train with nobody at fault.
	RedBase Action = "red-base"
	// Done means that nothing is left to do.
	Done Action = "done"
)

// Freshness says how much of earlier runs a result may rest on.
type Freshness int

// The degrees of freshness.
const (
	Remembered Freshness = iota // an earlier pass of the same tree counts
	Rerun                       // the suites run, whatever happened before
	Cold                        // they also run without the caches that other trees have left
)

// Step is an action and what it applies to.
type Step struct {
	Action    Action
	Prefix    int
	Suites    []Suite
	Freshness Freshness
}

// Train is what is known so far about one stack of beads.
type Train struct {
	needs  [][]Suite
	landed int     // the prefix that is the base now
	passed int     // the longest prefix that passed
	failed int     // the shortest prefix that failed, or 0
	broken []Suite // the suites that have failed in this train, latest first
	green  []Suite // the suites that the base is known to pass

	// A bead is blamed only if it fails a suite, the base then passes that suite, and the
	// bead then fails it again. A flake or a machine that has broken does not do that.
	greenSince []Suite // the suites that the base has passed since the prefix failed
	confirmed  bool
	// Failures far apart prove less, since a suite that fails every fourth run produces those.
	streak int // how many of the latest runs of beads were failures of that prefix

	baseFailures int // in a row; the base is red after two
	ended        bool
}

// New starts a train. needs lists, for each bead, the suites that it must pass.
func New(needs [][]Suite) Train { return Train{needs: needs} }

// Next is the step to take now: the tip first, and bisection if that fails.
func (t Train) Next() Step {
	switch {
	case t.ended || t.landed >= len(t.needs):
		return Step{Action: Done, Prefix: t.landed}
	case t.passed > t.landed:
		return Step{Action: Land, Prefix: t.passed, Suites: t.suites(t.passed)}
	case t.failed == 0:
		return t.test(len(t.needs), Remembered)
	case t.baseFailures == 1:
		return Step{CheckBase, t.landed, t.broken[:1], Cold}
	case t.baseFailures > 1:
		return Step{Action: RedBase, Prefix: t.landed, Suites: t.broken[:1]}
	case t.failed > t.landed+1 && !slices.Contains(t.green, t.broken[0]):
		return Step{CheckBase, t.landed, t.broken[:1], Remembered}
	case t.failed > t.landed+1:
		return t.test((t.landed+t.failed)/2, Rerun)
	case !slices.Contains(t.greenSince, t.broken[0]):
		return Step{CheckBase, t.landed, t.broken[:1], Rerun}
	case !t.confirmed || t.streak < 2:
		return t.test(t.failed, Cold)
	}
	return Step{Action: Blame, Prefix: t.failed, Suites: t.broken[:1]}
}

func (t Train) test(prefix int, how Freshness) Step {
	return Step{Test, prefix, t.suites(prefix), how}
}

// suites lists what a prefix must pass, with the likeliest to fail first.
func (t Train) suites(prefix int) []Suite {
	return union(t.broken, slices.Concat(t.needs[t.landed:prefix]...))
}

// After returns the train once step, which Next gave, has been taken. failed is the suite that failed, or Passed.
func (t Train) After(step Step, failed Suite) Train {
	switch step.Action {
	case Test:
		return t.afterTest(step.Prefix, failed)
	case CheckBase:
		return t.afterCheck(step, failed)
	case Land:
		t.landed, t.green, t.greenSince = step.Prefix, step.Suites, step.Suites
	case Blame, RedBase, Done:
		t.ended = true
	}
	return t
}

func (t Train) afterCheck(step Step, failed Suite) Train {
	if failed != Passed {
		t.baseFailures++
		return t
	}
	t.baseFailures, t.green = 0, union(t.green, step.Suites)
	if step.Freshness != Remembered {
		t.greenSince = union(t.greenSince, step.Suites)
	}
	return t
}

func (t Train) afterTest(prefix int, failed Suite) Train {
	if failed == Passed {
		t.passed, t.streak = prefix, 0
		if prefix == t.failed {
			t.failed = 0 // It was a flake. That casts doubt on the earlier failures too, so the tip is next.
		}
		return t
	}
	if prefix != t.failed {
		t.failed, t.greenSince, t.streak = prefix, nil, 0
	}
	t.streak++
	t.broken, t.confirmed = union([]Suite{failed}, t.broken), slices.Contains(t.greenSince, failed)
	return t
}

// union keeps the order of its arguments, and changes neither.
func union(first, second []Suite) (all []Suite) {
	for _, suite := range slices.Concat(first, second) {
		if !slices.Contains(all, suite) {
			all = append(all, suite)
		}
	}
	return all
}
