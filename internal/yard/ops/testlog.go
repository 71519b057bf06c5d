package ops

import (
	"context"
	"errors"

	"railyard/internal/store"
)

// TestLogArgs name a bead, and the last line already seen of the log of its last failed merge test.
type TestLogArgs struct {
	ID    string
	After int64
	// Run is the test run of the earlier pages. It keeps a reader on one log, even if the bead fails again meanwhile.
	Run string
}

// TestLogPage is the next lines of a test run's log. An empty page is the end. Only the first page has the failed tests.
type TestLogPage struct {
	Run   *store.TestRun   `json:"run"`
	Lines []store.AgentLog `json:"lines"`
}

// Next asks for the page after this one, which must not be empty.
func (p TestLogPage) Next() TestLogArgs {
	return TestLogArgs{Run: p.Run.ID, After: p.Lines[len(p.Lines)-1].Line}
}

func (d *Service) testLog(ctx context.Context, in TestLogArgs) (page TestLogPage, err error) {
	if in.Run == "" {
		b, err := d.store.Bead(ctx, in.ID)
		if err != nil {
			return page, err
		}
		if b.Flow.TestRun == "" {
			return page, notFound(b.ID + " has failed no merge test; `ry logs " + b.ID + "` shows its agent's run")
		}
		in.Run = b.Flow.TestRun
	}
	page.Run, err = d.store.TestRun(ctx, in.Run)
	if errors.Is(err, store.ErrNotFound) {
		return page, notFound("the log of " + in.Run + " is gone, since it is older than logs.retention")
	}
	if err != nil {
		return page, err
	}
	if in.After > 0 {
		page.Run.Failed = page.Run.Failed[:0]
	}
	page.Lines, err = d.store.Logs(ctx, in.Run, in.After, logPageLines)
	return page, err
}
