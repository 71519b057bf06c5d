package train_test

import (
	"fmt"
	"slices"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/testreport"
	"railyard/internal/rules/train"
)

// yard plays the merge queue. Beads are numbers, and a tree is a list of them.
type yard struct {
	slots, batch int
	named        bool // the suite names its failed tests
	// fails lists the tests that would fail in a whole run. The name "" is a failure that belongs to no test.
	fails     func(tree []int, trial train.Trial) []string
	needs     map[int][]train.Suite // nil is one suite for all
	paths     map[int][]string
	flaky     []testreport.Test
	nextToEnd func(running int) int // nil is the oldest
	onBlame   func(bead int)

	queue, landed, blamed []int
	trees                 map[train.Tree][]int
	runs                  []train.Run
	steps                 []string
	started, ended, whole int
	redBase               bool
}

func (y *yard) treeOf(k int) train.Tree {
	beads := slices.Concat(y.landed, y.queue[:k])
	name := make([]byte, len(beads))
	for i, b := range beads {
		name[i] = byte('0' + b)
	}
	y.trees[train.Tree(name)] = beads
	return train.Tree(name)
}

func (y *yard) line(sizer train.Sizer) train.Line {
	line := train.Line{Base: y.treeOf(0), Slots: y.slots, Reach: sizer.Reach(y.batch, y.slots), Flaky: y.flaky}
	for i, b := range y.queue {
		car := train.Car{Work: string(rune('0' + b)), Tree: y.treeOf(i + 1), Needs: y.needs[b], Paths: y.paths[b]}
		if y.needs == nil {
			car.Needs = []train.Suite{"all"}
		}
		line.Cars = append(line.Cars, car)
	}
	return line
}

// drain takes steps until the queue is empty or the base is red, and checks each of them.
func (y *yard) drain(t require.TestingT, beads []int) {
	y.queue, y.trees = beads, map[train.Tree][]int{}
	var sizer train.Sizer
	for line := y.line(sizer); len(y.queue) > 0 && !y.redBase; {
		require.Less(t, y.ended, 2000, "the queue never empties")
		y.runs = slices.DeleteFunc(y.runs, func(r train.Run) bool { return !line.Concerns(r) })
		step := line.Next(y.runs)
		switch step.Action {
		case train.Test:
			y.follow(t, line, step.Jobs)
			y.endOne()
			continue
		case train.Land:
			for _, s := range line.Needs(step.Prefix) {
				require.True(t, y.has(line.TreeAt(step.Prefix), train.Passed, func(r train.Run) bool { return r.Suite == s && r.Whole() }), "landed without a whole pass")
			}
			y.landed, y.queue = append(y.landed, y.queue[:step.Prefix]...), y.queue[step.Prefix:]
		case train.Blame:
			require.Equal(t, line.TreeAt(step.Prefix), step.Evidence.Tree)
			require.Equal(t, train.Failed, step.Evidence.Result)
			require.True(t, y.has(line.TreeAt(step.Prefix-1), train.Passed, func(r train.Run) bool { return r.Suite == step.Evidence.Suite }), "blamed without a pass before it")
			culprit := y.queue[step.Prefix-1]
			y.blamed, y.queue = append(y.blamed, culprit), slices.Delete(y.queue, step.Prefix-1, step.Prefix)
			if y.onBlame != nil {
				y.onBlame(culprit)
			}
		case train.RedBase:
			y.redBase = true
		}
		y.steps, sizer = append(y.steps, fmt.Sprint(step.Action, " ", step.Prefix)), sizer.After(step)
		line = y.line(sizer)
	}
}

func (y *yard) has(tree train.Tree, result train.Result, matches func(train.Run) bool) bool {
	return slices.ContainsFunc(y.runs, func(r train.Run) bool { return r.Tree == tree && r.Result == result && matches(r) })
}

func (y *yard) follow(t require.TestingT, line train.Line, jobs []train.Job) {
	require.True(t, len(jobs) > 0 && len(jobs) <= y.slots, "%d jobs for %d slots", len(jobs), y.slots)
	y.runs = slices.DeleteFunc(y.runs, func(r train.Run) bool {
		return r.Result == train.Running && !slices.ContainsFunc(jobs, func(j train.Job) bool { return j.Same(r.Trial) })
	})
	for _, job := range jobs {
		if y.has(job.Tree, train.Running, func(r train.Run) bool { return r.Same(job.Trial) }) {
			continue
		}
		y.started++
		run := train.Run{Trial: job.Trial, Number: y.started}
		for _, car := range line.Cars[:job.Prefix] {
			run.Work = append(run.Work, car.Work)
		}
		y.runs, y.steps = append(y.runs, run), append(y.steps, fmt.Sprint(map[bool]string{true: "test ", false: "narrow "}[job.Whole()], job.Prefix))
	}
}

func (y *yard) endOne() {
	var running []*train.Run
	for i, r := range y.runs {
		if r.Result == train.Running {
			running = append(running, &y.runs[i])
		}
	}
	r := running[0]
	if y.nextToEnd != nil {
		r = running[y.nextToEnd(len(running))]
	}
	y.ended++
	if r.Whole() {
		y.whole++
	}
	r.Result = train.Passed
	for _, name := range y.fails(y.trees[r.Tree], r.Trial) {
		test := testreport.Test{Name: name}
		if name != "" && !r.Whole() && !slices.Contains(r.Only, test) {
			continue
		}
		r.Result = train.Failed
		if y.named && name != "" {
			r.Failures = append(r.Failures, testreport.Failed{Test: test})
		}
	}
}
