package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"railyard/internal/config"
	"railyard/internal/git/repo"
	"railyard/internal/yard"
	"railyard/internal/yard/suite"
)

// shownBytes is how much of a failing suite's output a check quotes.
const shownBytes = 2 << 10

// tests runs each track's setup and tests on a checkout of base that holds nothing else.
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
		if t.Test == config.NoTest && t.Setup == "" {
			continue
		}
		began := time.Now()
		err := runSuite(ctx, y, scratch, base, t)
		e.judge("tests "+t.Name, err, "passed on %s in %s", base.Short(), time.Since(began).Round(10*time.Millisecond))
	}
}

func runSuite(ctx context.Context, y *yard.Yard, scratch *repo.Scratch, base repo.Commit, t config.Track) error {
	err := suite.RunnerOf(y).Run(ctx, scratch, base, t, suite.Options{Cold: true})
	if failure, ok := errors.AsType[*suite.Failure](err); ok {
		return fmt.Errorf("%s\nMend the base branch, or the track's `setup:` or `test:`", strings.TrimSpace(failure.Evidence(shownBytes)))
	}
	return err
}
