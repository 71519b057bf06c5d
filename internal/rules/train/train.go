// Package train decides what the merge queue tests, lands and blames next. It does no I/O.
//
// The queue keeps a line: one commit for each waiting bead, each on the one before, on top of the base.
// Prefix k is the commit with the first k beads, and prefix 0 is the base. A train is a prefix that
// is tested whole. Line.Next is given every run so far, in whatever order they ended, and returns one step.
//
// One rule decides: a prefix lands only if every suite that it needs has passed whole on that very tree.
// Everything else here is a guess at which run will help most, and a poor guess costs only time.
package train

import (
	"slices"

	"railyard/internal/rules/testreport"
)

// Tree names the files of a commit. A verdict belongs to a tree and a suite, so it outlasts the line.
type Tree string

// Suite names a set of tests.
type Suite string

// Car is one bead's commit in the line.
type Car struct {
	Work  string // names the bead's work, and changes when the bead is repaired
	Tree  Tree
	Needs []Suite
	Paths []string // the files that it changes
}

// Line is what waits to land, and how it may be tested.
type Line struct {
	Base  Tree
	Cars  []Car
	Slots int
	// Reach is the most cars by which a train may be longer than the one before it.
	Reach int
	// Early is set while the newest train has only just started. A train for a few more cars would use up a slot
	// that is worth more a little later.
	Early bool
	Flaky []testreport.Test // the tests that are known to fail by chance
}

// Action is a kind of step.
type Action string

// The actions.
const (
	// Test runs exactly the step's jobs, and stops any other run.
	Test Action = "test"
	// Land makes the prefix the base.
	Land Action = "land"
	// Blame sends back the last bead of the prefix.
	Blame Action = "blame"
	// RedBase says that the base fails a suite, so that nobody is at fault.
	RedBase Action = "red-base"
)

// Step is what to do now.
type Step struct {
	Action   Action
	Prefix   int
	Evidence Run   // the failure behind Blame and RedBase
	Jobs     []Job // for Test, at most one for each slot
}

// Job is a run that is wanted, whether or not it has started.
type Job struct {
	Prefix int
	Trial
}

// planner answers questions about a line and its runs.
type planner struct {
	Line
	runs []Run // in the order of their starts
}

// Next is the step to take, given the runs that have started so far.
func (l Line) Next(runs []Run) Step {
	p := planner{l, slices.SortedStableFunc(slices.Values(runs), func(a, b Run) int { return a.Number - b.Number })}
	for k := len(l.Cars); k > 0; k-- {
		if !slices.ContainsFunc(l.Needs(k), func(s Suite) bool { return !p.green(k, s) }) {
			return Step{Action: Land, Prefix: k}
		}
	}
	for k := range len(l.Cars) + 1 {
		if failures := p.standing(k); len(failures) > 0 {
			return p.trace(k, failures[len(failures)-1])
		}
	}
	jobs, longest := p.trainsUnderWay(len(l.Cars))
	return p.test(jobs, p.rechecks(longest), p.newTrains(longest))
}

// TreeAt is the tree of a prefix.
func (l Line) TreeAt(k int) Tree {
	if k == 0 {
		return l.Base
	}
	return l.Cars[k-1].Tree
}

// Needs lists the suites that a prefix must pass.
func (l Line) Needs(k int) (suites []Suite) {
	for _, car := range l.Cars[:k] {
		for _, s := range car.Needs {
			if !slices.Contains(suites, s) {
				suites = append(suites, s)
			}
		}
	}
	return suites
}

// Concerns reports whether a run can still bear on the line. Other runs may be forgotten.
func (l Line) Concerns(r Run) bool { return l.has(r.Tree) || l.lastCarOf(r) > 0 }

func (l Line) has(tree Tree) bool {
	return tree == l.Base || slices.ContainsFunc(l.Cars, func(c Car) bool { return c.Tree == tree })
}

// lastCarOf returns the shortest prefix with all the cars of a run that are still in the line.
func (l Line) lastCarOf(r Run) int {
	for i, car := range slices.Backward(l.Cars) {
		if slices.Contains(r.Work, car.Work) {
			return i + 1
		}
	}
	return 0
}

// test makes a step of as many jobs as there are slots. They are given in order of urgency.
func (p planner) test(groups ...[]Job) Step {
	step := Step{Action: Test}
	for _, job := range slices.Concat(groups...) {
		if len(step.Jobs) < p.Slots && !slices.ContainsFunc(step.Jobs, func(j Job) bool { return j.Same(job.Trial) }) {
			step.Jobs = append(step.Jobs, job)
		}
	}
	return step
}

// job asks for a run. A pass from an earlier time may answer it, unless that tree has been tried since.
func (p planner) job(k int, s Suite, only []testreport.Test) Job {
	job := Job{k, Trial{Tree: p.TreeAt(k), Suite: s, Only: only}}
	if only != nil || slices.ContainsFunc(p.on(k, s), func(r Run) bool { return r.Result != Running }) {
		job.Freshness = Rerun
	}
	return job
}

// trainsUnderWay lists what is missing of the trains that have begun and have at most that many cars. It also returns the longest.
func (p planner) trainsUnderWay(most int) (jobs []Job, longest int) {
	for k := 1; k <= most; k++ {
		begun := slices.ContainsFunc(p.runs, func(r Run) bool { return r.Tree == p.TreeAt(k) && r.Whole() && r.Result != Failed })
		if begun && p.TreeAt(k) != p.Base {
			jobs, longest = append(jobs, p.missing(k)...), k
		}
	}
	return jobs, longest
}

// missing lists the suites that a prefix has yet to pass.
func (p planner) missing(k int) (jobs []Job) {
	for _, s := range p.Needs(k) {
		if !p.green(k, s) {
			jobs = append(jobs, p.job(k, s, nil))
		}
	}
	// A run that has started must not give way to another suite of the same train.
	slices.SortStableFunc(jobs, func(a, b Job) int { return p.waits(a) - p.waits(b) })
	return jobs
}

// waits is 0 for a job that is running, and otherwise 1.
func (p planner) waits(job Job) int {
	if slices.ContainsFunc(p.runs, func(r Run) bool { return r.Result == Running && r.Same(job.Trial) }) {
		return 0
	}
	return 1
}

// newTrains starts each train on the tip of the one before, as if that were sure to pass.
func (p planner) newTrains(longest int) (jobs []Job) {
	for longest < len(p.Cars) && len(jobs) < p.Slots {
		end := p.endOfTrain(longest)
		if p.Early && longest > 0 && end == len(p.Cars) && end-longest < p.Reach {
			break
		}
		jobs, longest = append(jobs, p.missing(end)...), end
	}
	return jobs
}

// endOfTrain says how far the train after a prefix goes. Cars that have been in two red trains take
// no newcomers along, because a stream of bad newcomers could otherwise keep them waiting for ever.
func (p planner) endOfTrain(after int) int {
	end := min(after+max(p.Reach, 1), len(p.Cars))
	if p.redTrains(p.Cars[after]) < 2 {
		return end
	}
	for p.redTrains(p.Cars[end-1]) < 2 {
		end--
	}
	return end
}

func (p planner) redTrains(car Car) (n int) {
	for _, r := range p.runs {
		if r.Whole() && r.Result == Failed && slices.Contains(r.Work, car.Work) {
			n++
		}
	}
	return n
}

// rechecks tries the tests that failed in an earlier train on the beads that are left of it. That finds
// its other culprits without another run of the whole suite.
func (p planner) rechecks(longest int) (jobs []Job) {
	for _, red := range p.runs {
		survivors := p.lastCarOf(red)
		if !red.Whole() || len(red.Failures) == 0 || survivors == 0 || p.has(red.Tree) || !p.trustsNarrow(red.Suite) {
			continue
		}
		if job, wanted := p.recheck(red, survivors, longest); wanted {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

func (p planner) recheck(red Run, survivors, longest int) (job Job, wanted bool) {
	open := red.Tests()
	for k := survivors; k <= len(p.Cars); k++ {
		for _, r := range p.on(k, red.Suite) {
			if r.Result == Running && !r.Whole() {
				return Job{k, r.Trial}, true
			}
			open = slices.DeleteFunc(open, func(t testreport.Test) bool { return r.Result == Passed && r.covers([]testreport.Test{t}) })
		}
	}
	if longest < survivors {
		survivors = max(survivors, p.endOfTrain(longest)) // newcomers may break the same tests
	}
	return p.job(survivors, red.Suite, open), len(open) > 0
}
