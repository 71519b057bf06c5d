package suite

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"railyard/internal/config"
	"railyard/internal/rules/retest"
	"railyard/internal/rules/testreport"
	"railyard/internal/sys/safetext"
)

// A failure is stored, so there are bounds on what it keeps of its tests.
const (
	maxFailedTests = 1000
	maxNameBytes   = 500
	maxOutputBytes = 1 << 20 // of all its tests together
)

// findings are what one run of a test command reported, in both ways.
type findings struct {
	track   config.Track
	junit   testreport.Report
	problem error // why junit is empty although the track has `results`
	output  testreport.Report
	// runner is the one that the test line starts, if the line can be narrowed.
	runner testreport.Format
}

// observe runs a command that runs tests. If it fails, the Failure says which tests did. Reading the reports takes
// some work, which a pass seldom needs, so that is left to the function that it returns.
func (r Runner) observe(ctx context.Context, p Place, t config.Track, command string, env ...string) (func() findings, error) {
	output := &boundedWriter{}
	if p.Output == nil {
		p.Output = io.Discard
	}
	p.Output = io.MultiWriter(output, p.Output)
	before := findResults(p.Path, t.Dir, t.Results)
	err := r.run(ctx, p, t, command, env...)
	read := sync.OnceValue(func() findings {
		found := findings{track: t, output: testreport.ReadOutput(relativeTo(filepath.Join(p.Path, t.Dir), safetext.Text(output.kept.String())))}
		if t.Results != "" {
			found.junit, found.problem = findResults(p.Path, t.Dir, t.Results).readWrittenSince(before)
		}
		_, found.runner, _ = derive(p.Path, t, nil)
		return found
	})
	if failure, ok := errors.AsType[*Failure](err); ok {
		r.explain(failure, read(), p.Path)
	}
	return read, err
}

// relativeTo takes a folder out of the paths in a text, so that a test has one name in every checkout.
func relativeTo(dir, text string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return strings.NewReplacer("file://"+dir+"/", "", dir+"/", "").Replace(text)
}

// derive reads a track's test line. It gives the command that runs only these tests, and the runner that the line starts.
func derive(checkout string, t config.Track, tests []testreport.Test) (command string, runner testreport.Format, ok bool) {
	root, err := os.OpenRoot(checkout)
	if err != nil {
		return "", "", false
	}
	defer root.Close()
	line, ok := retest.Parse(t.Test, root.FS(), t.Dir)
	if !ok {
		return "", "", false
	}
	command, ok = line.Only(tests)
	return command, line.Format(), ok
}

// best is the JUnit report if there is one, and otherwise what the output says.
func (f findings) best() testreport.Report {
	if f.junit.Readable() {
		return f.junit
	}
	return f.output
}

// byRetest reports whether the track's `retest` would understand the names in best.
func (f findings) byRetest() bool {
	return f.track.Retest != "" && f.problem == nil && f.best().Readable()
}

// byRunner reports whether a derived command would understand the names in the output.
func (f findings) byRunner() bool { return f.track.Retest == "" && f.fromOneRunner() }

// fromOneRunner reports whether the test line starts one runner, and the output is that runner's.
func (f findings) fromOneRunner() bool {
	return slices.Equal(f.output.Formats, []testreport.Format{f.runner})
}

// explain adds the failed tests to a failure.
func (r Runner) explain(failure *Failure, found findings, checkout string) {
	failed, derivable := found.best().Failed, found.byRunner() && len(found.output.Failed) > 0
	if derivable || len(failed) == 0 && found.track.Retest == "" {
		failed = found.output.Failed
	}
	failure.Unlisted = max(len(failed)-maxFailedTests, 0)
	failure.Tests = failed[:len(failed)-failure.Unlisted]
	var names []testreport.Test
	var outputs []string
	for i, test := range failure.Tests {
		failure.Tests[i].Test, failure.Tests[i].File = r.cleanName(test.Test), r.cleanLine(test.File)
		names, outputs = append(names, failure.Tests[i].Test), append(outputs, r.clean(test.Output))
	}
	for i, output := range shareOut(outputs, maxOutputBytes) {
		failure.Tests[i].Output = output
	}
	failure.Other = excerpt(r.clean(found.output.Other), evidenceBytes)
	failure.explained = found.fromOneRunner() && !failure.timedOut
	if derivable {
		_, _, derivable = derive(checkout, found.track, names)
	}
	failure.Narrowable = len(names) > 0 && failure.Other == "" && !failure.timedOut && (derivable || found.byRetest())
}

func (r Runner) clean(text string) string { return r.Secrets.Mask(safetext.Text(text)) }

func (r Runner) cleanLine(text string) string {
	line := strings.ReplaceAll(r.clean(text), "\n", " ")
	return strings.Clone(strings.ToValidUTF8(line[:min(len(line), maxNameBytes)], ""))
}

func (r Runner) cleanName(t testreport.Test) testreport.Test {
	return testreport.Test{Class: r.cleanLine(t.Class), Name: r.cleanLine(t.Name)}
}

// boundedWriter keeps all that is written to it, or nothing once that is more than maxReportBytes.
type boundedWriter struct {
	kept    strings.Builder
	written int
}

func (w *boundedWriter) Write(p []byte) (int, error) {
	w.written += len(p)
	if w.written > maxReportBytes {
		w.kept.Reset()
		return len(p), nil
	}
	return w.kept.Write(p)
}
