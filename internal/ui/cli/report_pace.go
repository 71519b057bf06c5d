package cli

import (
	"railyard/internal/yard/ops"
)

// drawFlakes lists the flaky tests by name, or else the flakes of suites that name no tests.
func (a *app) drawFlakes(r ops.Report) {
	if len(r.FlakyTests) == 0 {
		a.drawIncidents("Flaky tests", r.Flakes)
		return
	}
	a.heading("Flaky tests")
	t := &table{}
	for _, f := range r.FlakyTests {
		t.row(plural(f.Flakes, "flake"), f.Track, f.String(), dim.of(markupf("last at %s", timeOfDay(f.LastAt))))
	}
	a.table(t)
}

func (a *app) drawPace(p ops.Pace) {
	if len(p.Conflicts) > 0 {
		a.heading("Conflicts")
	}
	for _, file := range p.Conflicts {
		a.line("%s  %s", file.Path, plural(file.Conflicts, "conflict"))
		a.line("  %s", dim.of(file.Remedy))
	}
	if p.Advice == "" {
		return
	}
	a.heading("Where the beads' time went")
	a.line("%s", joined(markupf("agents %s", minutes(p.Time.Agents/60)), markupf("merge queue %s", minutes(p.Time.Queue/60)), markupf("waiting for people %s", minutes(p.Time.People/60))))
	a.line("  %s", dim.of(p.Advice))
}
