package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard/ops"
)

// followed are the events worth a line while waiting.
var followed = []store.EventKind{store.BeadMoved, store.AlertRaised, store.AlertCleared, store.TestFlaked}

// follower shows a yard at work: a line for each event and, on a terminal, a progress bar below them.
type follower struct {
	*printer
	service *ops.Service
	began   time.Time // by the database's clock
	seen    int64     // the last event printed
	drawn   int       // the lines of the bar that are on the screen
}

func (a *app) follow(ctx context.Context, d *ops.Service) (*follower, error) {
	row, err := d.Feed().Yard(ctx)
	return &follower{printer: a.printer, service: d, began: row.Now, seen: row.Seq}, err
}

// update prints what is new. A read that fails is made up for by the next.
func (f *follower) update(ctx context.Context) {
	if f.json {
		return
	}
	f.drawEvents(ctx)
	if !f.terminal {
		return
	}
	if s, err := ops.Status.Call(ctx, ops.Client{Service: f.service}, ops.None{}); err == nil {
		lines := f.capture(func() { f.drawProgress(s) })
		f.erase()
		fmt.Fprintln(f.out, strings.Join(lines, "\n"))
		f.drawn = len(lines)
	}
}

func (f *follower) erase() {
	if f.drawn > 0 {
		fmt.Fprint(f.out, "\r", ansi.CursorUp(f.drawn), ansi.EraseScreenBelow)
	}
	f.drawn = 0
}

func (f *follower) drawEvents(ctx context.Context) {
	events, _ := f.service.Feed().Events(ctx, store.EventFilter{After: f.seen, Kinds: followed})
	titles := f.titles(ctx, events)
	for _, e := range events {
		f.erase()
		f.seen = e.Seq
		if at, detail := dim.of(timeOfDay(e.At)), safetext.Short(e.Detail, 200); e.Bead != "" {
			f.line("%s  %s  %s  %s", at, bold.of(e.Bead), detail, dim.of(safetext.Short(titles[e.Bead], 60)))
		} else {
			f.line("%s  %s  %s", at, yellow.of(e.Kind), detail)
		}
	}
}

func (f *follower) titles(ctx context.Context, events []store.Event) map[string]string {
	ids := make([]string, len(events))
	for i, e := range events {
		ids[i] = e.Bead
	}
	titles, _ := f.service.Titles(ctx, ids) // the lines are of use without them
	return titles
}

func (f *follower) drawProgress(s ops.YardStatus) {
	const width = 24
	total := 0
	for status, n := range s.Beads {
		if status != bead.Draft && status != bead.Cancelled {
			total += n
		}
	}
	full := width * s.Beads[bead.Done] / max(total, 1)
	f.line("\n%s%s  %s", green.of(strings.Repeat("█", full)), dim.of(strings.Repeat("░", width-full)), tally(s.Beads))
	for _, alert := range s.Alerts {
		f.line("%s %s: %s", yellow.of("!"), alert.Kind, ops.Remedy(alert))
	}
}

// outcome is how `ry work` or `ry wait` ended.
type outcome struct {
	Finished bool `json:"finished"`
	ops.Summary
}

// conclude prints the summary of a wait that has ended with verdict, and returns verdict.
func (f *follower) conclude(ctx context.Context, verdict error) error {
	f.erase()
	if verdict != nil && !errors.Is(verdict, ops.ErrWorkLeft) {
		return verdict
	}
	ctx = context.WithoutCancel(ctx)
	if !f.json {
		f.drawEvents(ctx)
	}
	s, err := f.service.Summarize(ctx, f.began)
	if err != nil {
		return errors.Join(verdict, err)
	}
	o := outcome{verdict == nil, s}
	return errors.Join(verdict, f.stream(o, func() { f.drawOutcome(o) }))
}

func (f *follower) drawOutcome(o outcome) {
	mark := green.of("✓")
	if !o.Finished {
		mark = yellow.of("!")
	}
	f.line("\n%s Landed %s in %s", mark, plural(len(o.Landed), "bead"), minutes(o.Seconds/60))
	t := &table{}
	t.field("Beads", tally(o.Beads))
	t.field("Spend", spendOf(o.Spend))
	f.table(t)
	f.drawNeeds(o.NeedsYou)
}
