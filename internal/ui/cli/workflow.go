package cli

import (
	"cmp"

	"railyard/internal/rules/bead"
	"railyard/internal/yard/ops"
)

// drawJourney shows a bead's way through its workflow. A direct bead that has only been run has none.
func (a *app) drawJourney(d ops.Detail) {
	if d.Workflow != bead.Direct && !d.Container {
		a.drawPhases(d)
	}
	if len(d.Steps) > 0 {
		a.heading("Steps")
		a.drawSteps(d.Steps)
	}
	a.section("Remaining work", d.Remaining)
	a.section("Evidence", d.Evidence)
	if len(d.Documents) > 0 {
		a.heading("Documents")
		a.drawDocuments(d.Documents)
	}
	if len(d.Conversation) > 0 {
		a.heading("Conversation")
	}
	for _, m := range d.Conversation {
		a.line("  %s", dim.of(joined(inert(timeOfDay(m.CreatedAt)), inert(cmp.Or(m.Role, m.From)))))
		a.block("    ", m.Body)
	}
	a.drawReview(d.ReviewState)
}

func (a *app) drawPhases(d ops.Detail) {
	a.heading("Workflow")
	route := markupf("%s:", d.Workflow)
	for i, phase := range d.Route {
		if i > 0 {
			route += " →"
		}
		if phase == d.Phase && !d.Status.Finished() {
			route += markupf(" [%s]", bold.of(phase))
		} else {
			route += markupf(" %s", phase)
		}
	}
	a.line("%s", route)
	if len(d.Phases) == 0 {
		return
	}
	t := newTable("PHASE", "STARTED", "TOOK", "RUNS", "VERDICT")
	for _, p := range d.Phases {
		took := orDash("")
		if p.EndedAt != nil {
			took = span(p.EndedAt.Sub(p.StartedAt))
		}
		t.row(p.Phase, timeOfDay(p.StartedAt), took, p.Runs, p.Verdict)
	}
	a.table(t)
}
