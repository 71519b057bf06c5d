package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"railyard/internal/rules/bead"
	"railyard/internal/sys/clock"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard/ops"
)

func (a *app) queueCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "queue",
		Short:   "Show the merge queue",
		Long:    "Show the batch under test with its latest output, the beads that are next, and an estimate.",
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
	case q.EstimateSeconds == nil:
		a.line("%s in the merge queue", plural(queued, "bead"))
	default:
		a.line("%s in the merge queue · about %s if all pass", plural(queued, "bead"), minutes(*q.EstimateSeconds/60))
	}
	if q.Test != nil {
		a.line("\n%s  %s", bold.of("Testing"), dim.of(joined(inert(q.Test.Track), span(clock.Since(q.Test.StartedAt)))))
		if len(q.Test.Beads) == 0 {
			a.line("The base branch by itself, to see whether it is at fault")
		}
		a.drawQueued(q.Testing)
		a.block(dim.of("│")+" ", strings.Join(q.Output, "\n"))
	}
	if len(q.Waiting) > 0 {
		a.heading("Next")
		a.drawQueued(q.Waiting)
	}
}

func (a *app) drawQueued(beads []*bead.Bead) {
	t := &table{}
	for _, b := range beads {
		t.row(b.ID, b.Track, b.Title, yellow.of(safetext.Short(b.Reason, 200)))
	}
	a.fitted(t)
}
