package ops

import (
	"context"
	"slices"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/clock"
)

// QueueView is the merge queue: what is under test, and who is next.
type QueueView struct {
	Test    *store.TestRun `json:"test"` // nil while nothing is under test
	Testing []*bead.Bead   `json:"testing"`
	Output  []string       `json:"output"` // the last lines of the test's output
	Waiting []*bead.Bead   `json:"waiting"`
	// EstimateSeconds is the time to empty the queue if all passes; nil before any test has run.
	EstimateSeconds *float64 `json:"estimate_seconds"`
}

// Queue looks at the merge queue.
func (d *Service) Queue(ctx context.Context) (QueueView, error) {
	v := QueueView{Testing: []*bead.Bead{}, Output: []string{}, Waiting: []*bead.Bead{}}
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
	recent, err := d.store.RecentTestRuns(ctx, 20)
	if err != nil {
		return v, err
	}
	if len(recent) > 0 && recent[0].Result == store.Testing && master.PID != 0 {
		v.Test = &recent[0]
		lines, err := d.store.LogTail(ctx, v.Test.ID, 20)
		if err != nil {
			return v, err
		}
		for _, line := range lines {
			v.Output = append(v.Output, line.Text)
		}
	}
	for _, b := range queue {
		if v.Test != nil && slices.Contains(v.Test.Beads, b.ID) {
			v.Testing = append(v.Testing, b)
		} else {
			v.Waiting = append(v.Waiting, b)
		}
	}
	v.estimate(recent, d.Yard.Config().Merge.Batch)
	return v, nil
}

// estimate assumes that a batch takes as long as the latest passing test runs of all tracks added together.
func (v *QueueView) estimate(recent []store.TestRun, batch int) {
	var round float64
	timed := map[string]bool{}
	for _, r := range recent {
		if r.Result == store.TestPassed && !timed[r.Track] {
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
