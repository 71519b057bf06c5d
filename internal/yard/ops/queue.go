package ops

import (
	"context"
	"fmt"
	"slices"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/clock"
)

// QueueView is the merge queue: what is under test, and who is next.
type QueueView struct {
	Slots   int             `json:"slots"`
	Tests   []store.TestRun `json:"tests"` // the runs under way, by slot
	Test    *store.TestRun  `json:"test"`  // the first of them, or nil
	Testing []*bead.Bead    `json:"testing"`
	Output  []string        `json:"output"` // the last lines of that one's output
	Waiting []*bead.Bead    `json:"waiting"`
	// EstimateSeconds is the time to empty the queue if all passes; nil before any test has run.
	EstimateSeconds *float64 `json:"estimate_seconds"`
}

// Queue looks at the merge queue.
func (d *Service) Queue(ctx context.Context) (QueueView, error) {
	v := QueueView{Slots: d.Yard.Config().Merge.Slots, Tests: []store.TestRun{}, Testing: []*bead.Bead{}, Output: []string{}, Waiting: []*bead.Bead{}}
	queue, err := d.store.Queue(ctx)
	queue, err = d.reread(ctx, queue, err)
	if err != nil {
		return v, err
	}
	row, err := d.store.Yard(ctx)
	if err != nil {
		return v, err
	}
	master, err := d.Yard.Fleet().Master(ctx, row)
	if err != nil {
		return v, err
	}
	recent, err := d.store.RecentTestRuns(ctx, 40*v.Slots) // a hunt makes many short runs beside a long one
	if err != nil {
		return v, err
	}
	for _, r := range recent {
		if r.Result == store.Testing && master.PID != 0 {
			v.Tests = append(v.Tests, r)
		}
	}
	slices.SortFunc(v.Tests, func(a, b store.TestRun) int { return a.Slot - b.Slot })
	if len(v.Tests) > 0 {
		v.Test = &v.Tests[0]
		lines, err := d.store.LogTail(ctx, v.Test.ID, 20)
		if err != nil {
			return v, err
		}
		for _, line := range lines {
			v.Output = append(v.Output, line.Text)
		}
	}
	for _, b := range queue {
		if slices.ContainsFunc(v.Tests, func(r store.TestRun) bool { return slices.Contains(r.Beads, b.ID) }) {
			v.Testing = append(v.Testing, b)
		} else {
			v.Waiting = append(v.Waiting, b)
		}
	}
	v.estimate(recent, d.Yard.Config().Merge.Batch*v.Slots)
	return v, nil
}

// estimate assumes that a batch takes as long as the latest passing test runs of all tracks added together.
func (v *QueueView) estimate(recent []store.TestRun, batch int) {
	var round float64
	timed := map[string]bool{}
	for _, r := range recent {
		if r.Result == store.TestPassed && len(r.NarrowedTo) == 0 && !timed[r.Track] {
			timed[r.Track], round = true, round+r.Seconds
		}
	}
	if len(timed) == 0 {
		return
	}
	seconds := round * float64((len(v.Waiting)+batch-1)/batch)
	if v.Test != nil {
		seconds += max(round-clock.Since(v.Test.StartedAt).Seconds(), 0)
	}
	v.EstimateSeconds = &seconds
}

// RunOf returns the first run under way that has a bead's work, or nil.
func (v QueueView) RunOf(id string) *store.TestRun {
	for i, r := range v.Tests {
		if slices.Contains(r.Beads, id) {
			return &v.Tests[i]
		}
	}
	return nil
}

// Hunt says which tests a run is narrowed to, or "" for a whole suite.
func Hunt(r store.TestRun) string {
	if len(r.NarrowedTo) == 0 {
		return ""
	}
	if len(r.NarrowedTo) == 1 {
		return "looks for the bead that fails " + r.NarrowedTo[0].String()
	}
	return fmt.Sprintf("looks for the beads that fail %s and %d more", r.NarrowedTo[0], len(r.NarrowedTo)-1)
}
