package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

func (a *app) reportCmd() *cobra.Command {
	var since time.Time
	cmd := &cobra.Command{
		Use:     "report",
		Short:   "Say what needs you, what landed and what it cost",
		Long:    "The morning's read: what needs a person, each with its remedy; what landed, with any deleted tests; pauses and spend;\nflaky tests, the files that conflict most, and where the time went.",
		Example: "  ry report\n  ry report --since 7d",
		Args:    takes(0, 0),
		RunE: a.withService(func(ctx context.Context, d *ops.Service, _ []string) error {
			r, err := d.Report(ctx, since)
			if err != nil {
				return err
			}
			return a.show(r, func() { a.drawReport(r) })
		}),
	}
	cmd.Flags().Var(parsed(&since, parseSince).or("24h"), "since", "the `time` or age to start from")
	return cmd
}

func (a *app) drawReport(r ops.Report) {
	a.line("%s", joined(markupf("Since %s", timeOfDay(r.Since)), plural(len(r.Landed), "bead")+" landed", spendOf(r.Spend)))
	a.drawNeeds(r.NeedsYou)
	if len(r.NeedsYou)+len(r.Flagged) == 0 {
		a.done("Nothing needs you")
	}
	a.drawFlagged(r.Flagged)
	if len(r.Landed) > 0 {
		a.heading("Landed")
	}
	for _, l := range r.Landed {
		a.drawLanding(l)
	}
	a.drawIncidents("Pauses and alerts", r.Pauses)
	a.drawFlakes(r)
	a.drawPace(r.Pace)
}

func (p *printer) drawNeeds(needs []ops.Reason) {
	if len(needs) > 0 {
		p.heading("Needs you")
	}
	for _, need := range needs {
		p.warn(need.Message, need.Remedy)
	}
}

func (a *app) drawLanding(l ops.Landing) {
	a.done("%s  %s", bold.of(l.ID), l.Title)
	a.line("  %s", joined(inert(shortCommit(l.Commit)), plural(l.Files, "file"), green.of(markupf("+%d", l.Added))+" "+red.of(markupf("-%d", l.Removed))))
	a.block("  ", l.Summary)
	if len(l.DeletedTests) > 0 {
		a.line("  %s %s", red.of("Deleted tests:"), listed(l.DeletedTests))
	}
}

func (a *app) drawIncidents(title string, events []store.Event) {
	if len(events) == 0 {
		return
	}
	a.heading(title)
	t := &table{}
	for _, e := range events {
		t.row(dim.of(timeOfDay(e.At)), e.Kind, e.Detail)
	}
	a.table(t)
}
