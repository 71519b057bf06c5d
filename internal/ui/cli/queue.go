package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/clock"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard/ops"
)

func (a *app) queueCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "queue",
		Short:   "Show the merge queue",
		Long:    "Show what each slot is testing, with the latest output, then the beads that are next, and an estimate.",
		Example: "  ry queue",
		Args:    takes(0, 0),
		RunE: a.withService(func(ctx context.Context, d *ops.Service, _ []string) error {
			q, err := d.Queue(ctx)
			if err != nil {
				return err
			}
			return a.show(q, func() { a.drawQueue(q) })
		}),
	}
}

func (a *app) drawQueue(q ops.QueueView) {
	queued := len(q.Testing) + len(q.Waiting)
	switch {
	case queued == 0:
		a.line("%s", dim.of("The merge queue is empty."))
	case q.EstimateSeconds == nil || *q.EstimateSeconds < 1:
		a.line("%s in the merge queue", plural(queued, "bead"))
	default:
		a.line("%s in the merge queue · about %s if all pass", plural(queued, "bead"), minutes(*q.EstimateSeconds/60))
	}
	if q.Test != nil {
		a.heading("Testing")
		a.drawSlots(q.Tests)
		a.drawQueued(q.Testing)
		a.block(dim.of("│")+" ", strings.Join(q.Output, "\n"))
	}
	if len(q.Waiting) > 0 {
		a.heading("Next")
		a.drawQueued(q.Waiting)
	}
}

func (a *app) drawSlots(runs []store.TestRun) {
	for _, r := range runs {
		what := markupf("The base branch by itself, to see whether it is at fault")
		if n := len(r.Beads); n > 0 {
			what = markupf("%s, up to %s", plural(n, "bead"), r.Beads[n-1])
		}
		a.line("%s  %s", dim.of(joined(markupf("slot %d", r.Slot), inert(r.Track), span(clock.Since(r.StartedAt)))), joined(what, inert(safetext.Short(ops.Hunt(r), 200))))
	}
}

func (a *app) drawQueued(beads []*bead.Bead) {
	t := &table{}
	for _, b := range beads {
		var stacked string
		if n := len(b.StackedOn); n > 0 {
			stacked = "on " + b.StackedOn[n-1]
		}
		t.row(b.ID, b.Track, b.Title, dim.of(stacked), yellow.of(safetext.Short(b.Reason, 200)))
	}
	a.fitted(t)
}
