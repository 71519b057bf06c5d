package suite

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/config"
	"railyard/internal/rules/testreport"
	"railyard/internal/sys/proc"
	"railyard/internal/yard"
)

func TestMain(m *testing.M) {
	proc.Guard()
	os.Exit(m.Run())
}

// bed is a folder in which a track's tests run.
type bed struct {
	t      *testing.T
	runner Runner
	track  config.Track
	dir    string
	log    strings.Builder // of the latest run
}

func newBed(t *testing.T, track config.Track, moreConfig ...string) *bed {
	t.Setenv("RY_HOME", t.TempDir())
	b := &bed{t: t, track: track, dir: t.TempDir()}
	b.track.Name, b.track.Dir = "main", "."
	b.write("railyard.yaml", "owner: tester\nrepo: .\ntracks: [{name: main, test: 'true'}]\n"+strings.Join(moreConfig, "\n"))
	b.write(".git/description", "")
	y, err := yard.Locate(filepath.Join(b.dir, "railyard.yaml"))
	require.NoError(t, err)
	b.runner = RunnerOf(y)
	return b
}

func (b *bed) write(name, content string) {
	path := filepath.Join(b.dir, name)
	require.NoError(b.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(b.t, os.WriteFile(path, []byte(content), 0o644))
}

// run returns nil if the tests pass.
func (b *bed) run(o Options) *Failure {
	b.t.Helper()
	b.log.Reset()
	err := b.runner.test(b.t.Context(), Place{Path: b.dir, Record: filepath.Join(b.dir, ".git", "record"), Output: &b.log}, b.track, o)
	failure, failed := errors.AsType[*Failure](err)
	if !failed {
		require.NoError(b.t, err)
	}
	return failure
}

func (b *bed) fail(only ...testreport.Test) *Failure {
	b.t.Helper()
	failure := b.run(Options{Only: only})
	require.NotNil(b.t, failure, b.log.String())
	return failure
}

func (b *bed) pass(only ...testreport.Test) (summary Summary, ran []testreport.Test) {
	b.t.Helper()
	failure := b.run(Options{Only: only, Summarized: func(s Summary) { summary = s }, Ran: func(tests []testreport.Test) { ran = tests }})
	require.Nil(b.t, failure, b.log.String())
	return summary, ran
}

func named(failure *Failure) (tests []testreport.Test) {
	for _, failed := range failure.Tests {
		tests = append(tests, failed.Test)
	}
	return tests
}

func test(class, name string) testreport.Test { return testreport.Test{Class: class, Name: name} }
