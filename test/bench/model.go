package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"
)

// minutes is modelled time, which passes faster than real time.
type minutes float64

// The modelled project has one test for each module. Its whole suite takes ten minutes, and one test alone takes one.
const (
	modules              = 19
	suiteStart   minutes = 0.5
	oneTest      minutes = 0.5
	wholeSuite           = suiteStart + modules*oneTest
	usualWork    minutes = 15 // the median
	longestWork  minutes = 45
	resolveWork  minutes = 2
	repairWork   minutes = 5
	featureBeads         = 6
)

// The files that several beads change.
const (
	changelog = "CHANGELOG.md" // merged by git's union driver
	lockFile  = "sources.lock" // made from the names of all sources
	lists     = 4
)

func listFile(n int) string      { return fmt.Sprintf("shared/list%d.txt", n) }
func testName(module int) string { return fmt.Sprintf("m%d", module) }

// model is a backlog, and how the agents and the suite that play it behave. They read it from the rig's folder.
type model struct {
	Seed   uint64
	Minute time.Duration // how long a modelled one takes
	Flaky  float64       // the share of test runs in which the first test fails by chance
	Locked bool          // every bead also brings lockFile up to date
	Tasks  []task
}

// task is one bead of a model.
type task struct {
	Title, File string
	Work        minutes
	Blocker     *int     // an earlier task
	AppendsTo   []string // it adds its title to each of these files
	Breaks      string   // the test that fails on its first try
}

// mix says how often each kind of trouble occurs in a backlog, as shares of its beads.
type mix struct{ blocked, bad, inChangelog, inList float64 }

var usualNight = mix{blocked: 0.7, bad: 0.08, inChangelog: 0.3, inList: 0.2}

// draw makes a backlog of features. A feature's beads change one module, and may wait for one another.
func (x mix) draw(seed uint64, n int) []task {
	random := rand.New(rand.NewPCG(seed, 0))
	happens := func(share float64) bool { return random.Float64() < share }
	moduleOf := func(i int) string { return testName(i / featureBeads % modules) }
	tasks := make([]task, n)
	for i := range tasks {
		t := &tasks[i]
		t.Title = fmt.Sprintf("t%d", i)
		t.File = fmt.Sprintf("src/%s/%s.txt", moduleOf(i), t.Title)
		t.Work = min(usualWork*minutes(math.Exp(random.NormFloat64()/2)), longestWork)
		if earlier := i % featureBeads; earlier > 0 && happens(x.blocked) {
			t.Blocker = new(i - 1 - random.IntN(earlier))
		}
		if happens(x.inChangelog) {
			t.AppendsTo = append(t.AppendsTo, changelog)
		}
		if happens(x.inList) {
			byPopularity := [...]int{0, 0, 0, 0, 1, 1, 2, 3}
			t.AppendsTo = append(t.AppendsTo, listFile(byPopularity[random.IntN(len(byPopularity))]))
		}
	}
	for _, i := range random.Perm(n)[:int(math.Round(x.bad*float64(n)))] {
		tasks[i].Breaks = moduleOf(i)
		if happens(0.5) {
			tasks[i].Breaks = testName(random.IntN(modules))
		}
	}
	return tasks
}

// floor is a time that no yard can beat: the longest chain of agents, or all their work shared out, and then one suite.
func (m model) floor(engines int) minutes {
	var longest, total minutes
	ends := make([]minutes, len(m.Tasks))
	for i, t := range m.Tasks {
		ends[i] = t.Work
		if t.Blocker != nil {
			ends[i] += ends[*t.Blocker]
		}
		longest, total = max(longest, ends[i]), total+t.Work
	}
	return max(longest, total/minutes(engines)) + wholeSuite
}

func (m model) real(d minutes) time.Duration { return time.Duration(float64(d) * float64(m.Minute)) }

const modelFile = "model.json"

// inRig names a file in the folder of the rig that is being measured.
func inRig(name string) string { return filepath.Join(os.Getenv("BENCH"), name) }

func readModel() (m model, err error) {
	content, err := os.ReadFile(inRig(modelFile))
	if err != nil {
		return m, err
	}
	return m, json.Unmarshal(content, &m)
}
