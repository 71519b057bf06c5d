package suite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"railyard/internal/config"
	"railyard/internal/rules/testreport"
)

// Summary is what a passing run of a whole suite showed about its tests.
type Summary struct {
	// Formats says how the suite reports. If there is any, a failure will name its tests.
	Formats []testreport.Format
	// Count is how many tests ran. It means nothing unless Counted is set: plain `go test`, for one, does not say.
	Count   int
	Counted bool
	// Narrowable says that failed tests can be run alone.
	Narrowable bool
	// Problem says why the track's `results` could not be read, if it could not.
	Problem error
}

// errUnsettled means that only the whole suite can tell whether some tests pass.
var errUnsettled = errors.New("the tests could not be run alone")

// test runs a track's tests, or some of them, and reads what they report.
func (r Runner) test(ctx context.Context, p Place, t config.Track, o Options) error {
	if len(o.Only) > 0 {
		if err := r.testSome(ctx, p, t, o.Only); !errors.Is(err, errUnsettled) {
			return err
		}
		p.announce(t.Test)
	}
	read, err := r.observe(ctx, p, t, t.Test)
	if err != nil || len(o.Only) > 0 || o.Ran == nil && o.Summarized == nil {
		return err
	}
	found := read()
	report := found.best()
	if o.Ran != nil && report.NamesAll() {
		for i, test := range report.Passed {
			report.Passed[i] = r.cleanName(test)
		}
		o.Ran(report.Passed)
	}
	if o.Summarized != nil {
		o.Summarized(Summary{
			Formats: report.Formats, Count: report.Count, Counted: report.Readable() && !report.Uncounted,
			Narrowable: found.byRetest() || found.byRunner(), Problem: found.problem,
		})
	}
	return nil
}

// testSome runs `retest`, or else the command that is derived from the test line.
func (r Runner) testSome(ctx context.Context, p Place, t config.Track, tests []testreport.Test) error {
	command, env, err := narrowCommand(p, t, tests)
	if err != nil {
		return err
	}
	p.announce(r.Secrets.Mask(command))
	read, err := r.observe(ctx, p, t, command, env...)
	failure, failed := errors.AsType[*Failure](err)
	if !failed {
		return err
	}
	if t.Retest == "" {
		failure.Command, failure.What = t.Test, failure.What+" when only some of its tests were run"
	}
	switch {
	case len(failure.Tests) > 0 || failure.Other != "" || failure.timedOut:
		return failure
	case t.Retest == "" && read().byRunner():
		// The runner has finished and no test has failed. It objects that none was selected, or that coverage is low.
		return nil
	}
	return errUnsettled
}

func narrowCommand(p Place, t config.Track, tests []testreport.Test) (command string, env []string, err error) {
	if t.Retest != "" {
		// This copy of the git folder is written anew for each run, and a sandbox can see it.
		list := filepath.Join(p.Path, ".git", "ry-tests")
		return t.Retest, []string{"RY_TESTS=" + list}, os.WriteFile(list, []byte(testreport.List(tests)), 0o644)
	}
	command, _, derived := derive(p.Path, t, tests)
	if !derived {
		return "", nil, errUnsettled
	}
	return command, nil, nil
}

// announce puts a command in the log, where that is not simply the track's test line.
func (p Place) announce(command string) {
	if p.Output != nil {
		fmt.Fprintf(p.Output, "$ %s\n", command)
	}
}
