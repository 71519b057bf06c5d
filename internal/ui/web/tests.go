package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"railyard/internal/rules/testreport"
	"railyard/internal/store"
	"railyard/internal/sys/safetext"
)

// How much of a test run a page shows.
const (
	failedTestRows = 50
	testTailLines  = 60
)

// testView is a run of a suite, with the tests that failed in it.
type testView struct {
	*store.TestRun
	Shown []testreport.Failed
	More  int    // failed tests that are left out
	Tail  string // the end of its log, if it names no test
}

func (s *server) testRun(r *http.Request) (*store.TestRun, error) {
	return s.service.Feed().TestRun(r.Context(), r.PathValue("id"))
}

func (s *server) testView(r *http.Request) (*testView, error) {
	return s.readTest(r.Context(), r.PathValue("id"))
}

func (s *server) readTest(ctx context.Context, id string) (*testView, error) {
	run, err := s.service.Feed().TestRun(ctx, id)
	if err != nil {
		return nil, err
	}
	v := &testView{TestRun: run, Shown: run.Failed[:min(len(run.Failed), failedTestRows)], More: max(len(run.Failed)-failedTestRows, 0)}
	if len(v.Shown) > 0 {
		return v, nil
	}
	lines, err := s.service.Feed().LogsBefore(ctx, id, endOfLog, testTailLines)
	var tail strings.Builder
	for _, line := range lines {
		fmt.Fprintln(&tail, safetext.Tail(line.Text, longestEntry))
	}
	v.Tail = tail.String()
	return v, err
}

// keptTest is readTest for a run that may be past its retention, and is then nil.
func (s *server) keptTest(ctx context.Context, id string) (*testView, error) {
	v, err := s.readTest(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	return v, err
}

// wholeTestLog sends all that a test run has printed, as plain text.
func (s *server) wholeTestLog(w http.ResponseWriter, r *http.Request) {
	run, err := s.testRun(r)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	for after := int64(0); ; {
		lines, err := s.service.Feed().Logs(r.Context(), run.ID, after, maxLimit)
		if err != nil {
			fmt.Fprintf(w, "[the rest of the log could not be read: %v]\n", err)
		}
		for _, line := range lines {
			fmt.Fprintln(w, safetext.Text(line.Text))
			after = line.Line
		}
		if len(lines) < maxLimit {
			return
		}
	}
}
