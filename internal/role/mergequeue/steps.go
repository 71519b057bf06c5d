package mergequeue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"railyard/internal/config"
	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
	"railyard/internal/rules/train"
	"railyard/internal/store"
	"railyard/internal/sys/safetext"
)

// advance brings the line up to date with the queue, and takes the next step. It returns how long to wait if that was only to test.
func (l *line) advance(ctx context.Context, lineup store.Lineup) (wait time.Duration, err error) {
	q := l.queue
	lineup = q.refusals.narrow(lineup)
	l.trim(lineup)
	// The line is longer than the trains, so that conflicts are found while beads wait.
	batch := q.config.Merge.Batch
	most := min(batch*(q.config.Merge.Slots+1), q.lander().MostBeads(), cmp.Or(q.refusals.limit, math.MaxInt))
	l.cars = l.cars[:min(len(l.cars), most)]
	// No slot should stand idle while more is merged than its next run needs.
	urgent := !q.Tester.busy()
	stopped, err := l.extend(ctx, &lineup, most, func() bool { return len(l.cars) >= batch && (urgent || q.Tester.hasResult()) })
	if err != nil {
		return 0, err
	}
	if err := l.release(ctx, lineup.Beads); err != nil {
		return 0, err
	}
	if changed, err := l.step(ctx); changed || stopped || err != nil {
		return 0, err
	}
	if wait := q.Tester.untilNextTrain(q.config.Merge.Slots); wait > 0 {
		return min(wait, lookAgain), nil
	}
	return lookAgain, nil
}

// release lets dependents start on the beads that have joined the line, or stops that if the config no longer allows it.
// An engine has usually seen to it already, but not for work that a person has handed in or approved.
func (l *line) release(ctx context.Context, beads []*bead.Bead) error {
	stacks := l.queue.config.Stacks()
	wrong := slices.DeleteFunc(slices.Clone(beads), func(b *bead.Bead) bool { return b.Flow.Releases == stacks || stacks && !holds(l.cars, b.ID) })
	if len(wrong) == 0 {
		return nil
	}
	return l.queue.Store.SetReleases(ctx, wrong, stacks)
}

// step does what the planner asks for, and reports whether that has changed the queue.
func (l *line) step(ctx context.Context) (changed bool, err error) {
	q := l.queue
	if err := l.takeResults(ctx); err != nil {
		return false, err
	}
	plan := l.plan()
	q.Tester.forget(func(r train.Run) bool { return !plan.Concerns(r) })
	step := train.Step{Action: train.Test}
	if len(l.cars) > 0 {
		step = plan.Next(q.Tester.runs())
	}
	switch step.Action {
	case train.Test:
		l.test(ctx, step.Jobs)
		return false, nil
	case train.Land:
		err = l.land(ctx, step.Prefix, plan.Needs(step.Prefix))
	case train.Blame:
		err = l.blame(ctx, step.Prefix, q.Tester.trialOf(step.Evidence))
	case train.RedBase:
		err = l.turnRed(ctx, q.Tester.trialOf(step.Evidence))
	}
	if err == nil {
		q.sizer = q.sizer.After(step)
	}
	return true, err
}

// test has the tester run exactly these jobs.
func (l *line) test(ctx context.Context, jobs []train.Job) {
	orders := make([]order, len(jobs))
	for i, job := range jobs {
		track, _ := trackOf(l.queue.config, job.Suite) // the suites come from this config
		orders[i] = order{Trial: job.Trial, commit: l.commitAt(job.Prefix), track: track, beads: beadsOf(l.cars[:job.Prefix])}
	}
	l.queue.Tester.follow(ctx, orders)
}

// takeResults notes the runs that have ended.
func (l *line) takeResults(ctx context.Context) error {
	ended, err := l.queue.Tester.collect()
	for _, t := range ended {
		cars := l.cars[:1+slices.IndexFunc(l.cars, func(c car) bool { return train.Tree(c.Tree) == t.run.Tree })]
		switch {
		case t.run.Result == train.Passed:
			err = errors.Join(err, l.queue.Tester.noteFlake(ctx, t))
		case l.excusesMissingFolder(t, cars):
			t.run.Result = train.Passed
		default:
			err = errors.Join(err, l.require(ctx, t.track, cars))
		}
	}
	return err
}

// excusesMissingFolder reports whether a run failed only because it was on a commit from before the track's
// folder was made. The bead that makes the folder is responsible for the first tests in it.
func (l *line) excusesMissingFolder(t *trial, cars []car) bool {
	return t.failure.NoFolder && l.queue.Tester.failedInFolder(t.run.Suite) && !slices.ContainsFunc(cars, func(c car) bool { return l.touches(c, t.run.Suite) })
}

// touches reports whether a car needs a suite for its own sake, and not merely because one of its trains failed that suite.
func (l *line) touches(c car, s train.Suite) bool {
	return slices.Contains(suitesOf(l.queue.config.TracksFor(c.bead.Track, c.Paths)), s)
}

// require makes a suite that has failed necessary for the beads that would not otherwise need it, since any of
// them may have broken it.
func (l *line) require(ctx context.Context, track config.Track, cars []car) error {
	owing := beadsOf(slices.DeleteFunc(slices.Clone(cars), func(c car) bool { return slices.Contains(suitesOf(l.tracksOf(c)), suiteOf(track)) }))
	if len(owing) == 0 {
		return nil
	}
	for _, b := range owing {
		b.Flow.Owes = append(b.Flow.Owes, track.Name)
	}
	return l.queue.Store.RequireSuite(ctx, owing, track.Name)
}

// mostNamedTests bounds the names of failed tests that are kept on a bead.
const mostNamedTests = 100

// blame sends back the last of k cars, which fails tests that the commit before it passes.
func (l *line) blame(ctx context.Context, k int, t *trial) error {
	if err := l.checkConfig(); err != nil {
		return err
	}
	<-t.done // its log is stored, so the agent can read it
	b := l.cars[k-1].bead
	l.queue.Log.Infof("%s goes back: %v", b.ID, t.failure)
	with := "the latest " + l.base
	if k > 1 {
		with += " and the work ahead of it in the merge queue"
	}
	e := lifecycle.SendBack{
		Why: "merge test failed: " + t.failure.Error(), Policy: l.queue.Settings.Policy(), TestRun: t.id, Ahead: stackOf(l.cars[:k-1]),
		Evidence: fmt.Sprintf("%s\n\nThe work was finished, but these tests failed once it was merged with %s, which is now in your branch.", t.failure.Evidence(16<<10), with),
	}
	for _, test := range t.failure.Tests[:min(len(t.failure.Tests), mostNamedTests)] {
		e.FailedTests = append(e.FailedTests, safetext.Short(test.String(), bead.MaxTitle))
	}
	l.queue.noteSentBack(b)
	return l.queue.Store.Blame(ctx, b, e)
}

// checkConfig ends a line that was built under an earlier config. Only the suites that have changed are run again.
func (l *line) checkConfig() error {
	l.queue.Settings.Reload()
	if l.queue.Settings.Config() != l.queue.config {
		return errConfigChanged
	}
	return nil
}

// land lands the first k cars, which have passed these suites.
func (l *line) land(ctx context.Context, k int, passed []train.Suite) error {
	if l.queue.Row().Paused {
		return ErrPaused
	}
	if err := l.checkConfig(); err != nil {
		return err
	}
	if err := l.callRoll(ctx, k, passed); err != nil {
		return err
	}
	cars := l.cars[:k]
	tip, err := l.push(ctx, cars)
	if refusal, ok := errors.AsType[*repo.Obstacle](err); ok && refusal.Refused {
		tip, err = l.refused(ctx, cars, refusal)
	}
	if err != nil {
		return err
	}
	if tip == l.tip {
		return l.queue.unobstructed(ctx) // a pull request leaves the base where it is
	}
	l.queue.refusals.landed(beadsOf(cars))
	tested := l.commitAt(k)
	l.tip, l.tree, l.cars = tip, train.Tree(cars[k-1].Tree), l.cars[k:]
	l.noteLanded(passed)
	if tip != tested {
		l.cars = nil // they were built on another commit
	}
	return errors.Join(l.queue.unobstructed(ctx), l.turnGreen(ctx, passed))
}

// push hands cars to the lander, and returns the base's tip afterwards.
func (l *line) push(ctx context.Context, cars []car) (repo.Commit, error) {
	landing := Landing{Base: l.base, Onto: l.tip, Beads: beadsOf(cars)}
	for _, c := range cars {
		landing.Commits = append(landing.Commits, string(c.Commit))
	}
	return l.queue.Lander(l.queue.config.Merge.Mode).Land(ctx, landing)
}

// recover settles beads whose push has an unknown outcome.
func (l *line) recover(ctx context.Context, beads []*bead.Bead) error {
	for _, b := range beads {
		there, err := l.git.Contains(ctx, l.tip, repo.Commit(b.Candidate))
		switch {
		case err != nil:
		case there:
			err = l.queue.record(ctx, []*bead.Bead{b}, []string{b.Candidate})
		default:
			err = l.queue.Store.Withdraw(ctx, []*bead.Bead{b})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
