package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"railyard/internal/config"
	"railyard/internal/git/repo"
	"railyard/internal/rules/testreport"
	"railyard/internal/yard"
	"railyard/internal/yard/suite"
)

// shownBytes is how much of a failing suite's output a check quotes.
const shownBytes = 2 << 10

// tests runs each track's setup, tests and check on a checkout of base that holds nothing else.
func (e *checkup) tests(ctx context.Context, y *yard.Yard, base repo.Commit) {
	// The scratch checkout serves one process at a time.
	turn := flock.New(y.State.Path("doctor.lock"))
	if _, err := turn.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		e.note("tests", Failed, "wait for another `ry doctor --tests`: %v", err)
		return
	}
	defer turn.Close()
	scratch := y.Repo.Scratch("doctor")
	defer func() { _ = scratch.Remove() }()
	for _, t := range y.Config().Tracks {
		if t.Test == config.NoTest && t.Setup == "" && t.Check == "" {
			continue
		}
		if e.suite(ctx, y, scratch, base, t) && t.Check != "" {
			e.check(ctx, y, scratch, base, t)
		}
	}
}

func (e *checkup) suite(ctx context.Context, y *yard.Yard, scratch *repo.Scratch, base repo.Commit, t config.Track) (passed bool) {
	var summary suite.Summary
	name, began := "tests "+t.Name, time.Now()
	err := suite.RunnerOf(y).Run(ctx, scratch, base, t, suite.Options{Cold: true, Summarized: func(s suite.Summary) { summary = s }})
	outcome := fmt.Sprintf("passed on %s in %s", base.Short(), since(began))
	if t.Setup != "" {
		outcome += ", setup included"
	}
	if err != nil || t.Test == config.NoTest {
		return e.judge(name, withEvidence(err, "`setup:` or `test:`"), "%s", outcome)
	}
	verdict, findings := describe(summary)
	e.note(name, verdict, "%s\n%s", outcome, findings)
	return true
}

// describe says what a passing suite is worth as a gate, and how quickly the merge queue will find the cause of a failure.
func describe(s suite.Summary) (Verdict, string) {
	var count string
	if s.Counted {
		count = fmt.Sprintf("Tests run: %d. ", s.Count)
	} else if slices.Contains(s.Formats, testreport.GoTest) {
		count = "With `go test -v`, the guard `tests` would also notice a test that no longer runs. "
	}
	switch {
	case s.Counted && s.Count == 0:
		return Warning, "No test ran, so any change would pass. See whether `test:` needs a build first, or another `dir:`"
	case s.Problem != nil:
		return Warning, fmt.Sprintf("%sThe track's `results:` is of no use: %v", count, s.Problem)
	case len(s.Formats) == 0:
		return Warning, "It is not known whether any test ran, and failed tests cannot be told apart, so each failure is traced " +
			"with the whole suite. Have the tests write JUnit XML, and set the track's `results:`"
	case !s.Narrowable:
		return OK, count + "Failed tests can be told apart. With a `retest:` they could also be run alone, which finds a culprit sooner"
	}
	return OK, count + "Failed tests can be told apart, and run alone"
}

// check runs a track's check as a new workspace would, after setup and without what the suite has left. One that fails on
// the base would hold up every bead.
func (e *checkup) check(ctx context.Context, y *yard.Yard, scratch *repo.Scratch, base repo.Commit, t config.Track) {
	t.Test = config.NoTest
	err := suite.RunnerOf(y).Run(ctx, scratch, base, t, suite.Options{Cold: true})
	began := time.Now()
	if err == nil {
		err = suite.RunnerOf(y).Check(ctx, suite.Place{Path: scratch.Path(), Record: scratch.Record()}, t)
	}
	e.judge("check "+t.Name, withEvidence(err, "`check:`"), "passed in %s", since(began))
}

func since(began time.Time) time.Duration { return time.Since(began).Round(10 * time.Millisecond) }

func withEvidence(err error, keys string) error {
	if failure, ok := errors.AsType[*suite.Failure](err); ok {
		return fmt.Errorf("%s\nMend the base branch, or the track's %s", strings.TrimSpace(failure.Evidence(shownBytes)), keys)
	}
	return err
}
