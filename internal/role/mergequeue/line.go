package mergequeue

import (
	"context"
	"maps"
	"slices"

	"railyard/internal/config"
	"railyard/internal/git/merge"
	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/train"
	"railyard/internal/store"
	"railyard/internal/yard/suite"
)

// line is one commit for each waiting bead, each on the one before, on top of the base. It lasts until the base or the
// config changes in a way that the queue has not caused.
type line struct {
	queue   *Queue
	git     *merge.Merger
	base    string
	tip     repo.Commit // where the base is now
	tree    train.Tree  // of tip
	cars    []car
	fetched bool                 // the base has been looked at in this round
	works   map[int64]merge.Work // of the beads that have been looked at, by place in the queue
}

// car is one bead's commit in the line.
type car struct {
	merge.Candidate
	bead *bead.Bead
}

// openLine starts an empty line on the base as it is now.
func (q *Queue) openLine(ctx context.Context) (l *line, err error) {
	l = &line{queue: q, base: q.Settings.Base(q.Row()), fetched: true, works: map[int64]merge.Work{}}
	if l.tip, err = q.Repo.Fetch(ctx, l.base); err != nil {
		return nil, err
	}
	if l.git, err = merge.Open(q.Repo); err != nil {
		return nil, err
	}
	l.git.Settle = q.Settler
	tree, err := l.git.Tree(l.tip)
	l.tree = train.Tree(tree)
	return l, err
}

// fetch brings the beads' branches into the mirror, and fails with repo.ErrBaseMoved if someone else has moved the base.
func (l *line) fetch(ctx context.Context, beads []*bead.Bead) error {
	branches := make([]string, len(beads))
	for i, b := range beads {
		branches[i] = b.Branch
	}
	tip, err := l.queue.Repo.Fetch(ctx, l.base, branches...)
	if err == nil && tip != l.tip {
		return repo.ErrBaseMoved
	}
	return err
}

// trim cuts the line before the first car whose bead may no longer be there. The cars behind it hold its changes.
func (l *line) trim(lineup store.Lineup) {
	queued := map[int64]*bead.Bead{}
	for _, b := range lineup.Beads {
		queued[b.QueueSeq] = b
	}
	maps.DeleteFunc(l.works, func(place int64, _ merge.Work) bool { return queued[place] == nil })
	for i, c := range l.cars {
		b := queued[c.bead.QueueSeq]
		if b == nil || slices.ContainsFunc(lineup.Blockers[b.ID], func(id string) bool { return !holds(l.cars[:i], id) }) {
			l.cars = l.cars[:i]
			return
		}
		l.cars[i].bead = b
	}
}

func holds(cars []car, id string) bool {
	return slices.ContainsFunc(cars, func(c car) bool { return c.bead.ID == id })
}

// commitAt is the commit with the first k cars.
func (l *line) commitAt(k int) repo.Commit {
	if k == 0 {
		return l.tip
	}
	return l.cars[k-1].Commit
}

// plan describes the line to the planner.
func (l *line) plan() train.Line {
	q := l.queue
	slots := q.config.Merge.Slots
	plan := train.Line{
		Base: l.tree, Slots: slots, Reach: q.sizer.Reach(q.config.Merge.Batch, slots),
		Early: q.Tester.untilNextTrain(slots) > 0, Flaky: q.Tester.flaky,
	}
	for _, c := range l.cars {
		plan.Cars = append(plan.Cars, train.Car{Work: c.bead.Commit, Tree: train.Tree(c.Tree), Needs: suitesOf(l.tracksOf(c)), Paths: c.Paths})
	}
	return plan
}

func (l *line) tracksOf(c car) []config.Track {
	return distinctSuites(tracksFor(l.queue.config, c.bead, c.Paths))
}

// tracksFor lists the tracks whose tests a bead must pass: its own, those whose files it touches, and those whose tests
// failed in an earlier train that included it.
func tracksFor(c *config.Config, b *bead.Bead, paths []string) []config.Track {
	tracks := c.TracksFor(b.Track, paths)
	for _, name := range b.Flow.Owes {
		if track, unknown := c.Track(name); unknown == nil {
			tracks = append(tracks, track)
		}
	}
	return tracks
}

// distinctSuites keeps one track for each set of commands, and none that has no tests.
func distinctSuites(tracks []config.Track) []config.Track {
	seen := map[train.Suite]bool{}
	return slices.DeleteFunc(tracks, func(track config.Track) bool {
		repeat := seen[suiteOf(track)]
		seen[suiteOf(track)] = true
		return repeat || track.Test == config.NoTest
	})
}

// suiteOf names a track's suite by its commands, so that a verdict does not outlast a change to them.
func suiteOf(track config.Track) train.Suite { return train.Suite(suite.Digest(track)) }

func suitesOf(tracks []config.Track) (suites []train.Suite) {
	for _, track := range tracks {
		suites = append(suites, suiteOf(track))
	}
	return suites
}

// trackOf returns the first track that runs a suite, or false if the config has none any more.
func trackOf(c *config.Config, s train.Suite) (config.Track, bool) {
	for _, track := range c.Tracks {
		if suiteOf(track) == s {
			return track, true
		}
	}
	return config.Track{}, false
}

func beadsOf(cars []car) []*bead.Bead {
	beads := make([]*bead.Bead, len(cars))
	for i, c := range cars {
		beads[i] = c.bead
	}
	return beads
}

// stackOf lists the work of cars, for another bead to be built on.
func stackOf(cars []car) (under bead.Stack) {
	for _, c := range cars {
		under = under.With(c.bead)
	}
	return under
}
