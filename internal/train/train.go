// Package train decides what the merge queue tests, lands and blames next. It
// does no I/O.
//
// The yardmaster stacks n merge commits on the base. Prefix k is the commit
// with the first k beads, and prefix 0 is the base. It then follows the steps:
//
//	for t := train.New(n); t.Next().Action != train.Done; {
//		step := t.Next()
//		t = t.After(step, perform(step))
//	}
package train

// Action is a kind of step.
type Action string

// The actions. Test, CheckBase and Confirm ask for a verdict; the others ignore it.
const (
	// Test runs the suite on the prefix.
	Test Action = "test"
	// Land makes the prefix, which itself passed, the base.
	Land Action = "land"
	// CheckBase asks whether the base, which is the prefix, is green.
	CheckBase Action = "check-base"
	// Confirm runs the suite again on a prefix that failed. A pass is a flake.
	Confirm Action = "confirm"
	// Blame sends back the last bead of the prefix and ends the train. The beads
	// behind it were only ever tested on top of it, and wait for the next train.
	Blame Action = "blame"
	// RedBase ends the train with nobody at fault.
	RedBase Action = "red-base"
	// Done means that nothing is left to do.
	Done Action = "done"
)

// Step is an action and the prefix it applies to.
type Step struct {
	Action Action
	Prefix int
}

// colour is what a train knows of its base.
type colour int

const (
	unknown colour = iota
	green
	red
)

// failuresToBlame is how many runs in a row a prefix must fail. Failures far
// apart prove less: a suite that fails every fourth run produces those.
const failuresToBlame = 2

// Train is what is known so far about one stack of beads.
type Train struct {
	beads  int
	landed int // the prefix that is the base now
	passed int // the longest prefix that passed
	failed int // the shortest prefix that failed, or 0
	streak int // how many of the latest runs of beads were failures of that prefix
	base   colour
	ended  bool
}

// New starts a train of n beads.
func New(n int) Train { return Train{beads: n} }

// Next is the step to take now: the tip first, then bisection if that fails.
func (t Train) Next() Step {
	switch {
	case t.ended || t.landed >= t.beads:
		return Step{Done, t.landed}
	case t.passed > t.landed:
		return Step{Land, t.passed}
	case t.failed == 0:
		return Step{Test, t.beads}
	case t.base == unknown:
		return Step{CheckBase, t.landed}
	case t.base == red:
		return Step{RedBase, t.landed}
	case t.failed > t.landed+1:
		return Step{Test, (t.landed + t.failed) / 2}
	case t.streak < failuresToBlame:
		return Step{Confirm, t.failed}
	default:
		return Step{Blame, t.failed}
	}
}

// After returns the train once step, which Next gave, has been taken.
func (t Train) After(step Step, passed bool) Train {
	switch step.Action {
	case Test, Confirm:
		return t.afterRun(step.Prefix, passed)
	case CheckBase:
		t.base = red
		if passed {
			t.base = green
		}
	case Land:
		t.landed, t.base = step.Prefix, green
	case Blame, RedBase, Done:
		t.ended = true
	}
	return t
}

func (t Train) afterRun(prefix int, passed bool) Train {
	switch {
	case passed && prefix == t.failed:
		// A flake. It casts doubt on the earlier failures too, so the tip is next.
		t.passed, t.failed, t.streak = prefix, 0, 0
	case passed:
		t.passed, t.streak = prefix, 0
	case prefix == t.failed:
		t.streak++
	default:
		t.failed, t.streak = prefix, 1
	}
	return t
}
