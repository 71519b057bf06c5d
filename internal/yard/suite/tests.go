package suite

import (
	"context"
	"errors"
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

// test runs a track's tests, or some of them, and reads what they report.
func (r Runner) test(ctx context.Context, p Place, t config.Track, o Options) error {
	command, env := t.Test, []string(nil)
	if len(o.Only) > 0 && t.Retest != "" {
		// This copy of the git folder is written anew for each run, and a sandbox can see it.
		list := filepath.Join(p.Path, ".git", "ry-tests")
		if err := os.WriteFile(list, []byte(testreport.List(o.Only)), 0o644); err != nil {
			return err
		}
		command, env = t.Retest, []string{"RY_TESTS=" + list}
	}
	before := findResults(p.Path, t.Dir, t.Results)
	err := r.run(ctx, p, t, command, env...)
	report, _ := findResults(p.Path, t.Dir, t.Results).readWrittenSince(before)
	if failure, ok := errors.AsType[*Failure](err); ok {
		failure.Tests = report.Failed
		failure.Narrowable = len(report.Failed) > 0 && t.Retest != ""
	}
	if err == nil && len(o.Only) == 0 && o.Ran != nil && report.NamesAll() {
		o.Ran(report.Passed)
	}
	if err == nil && len(o.Only) == 0 && o.Summarized != nil {
		o.Summarized(Summary{Formats: report.Formats, Count: report.Count, Counted: report.Readable(), Narrowable: report.Readable() && t.Retest != ""})
	}
	return err
}
