package cli

import (
	"railyard/internal/rules/bead"
	"railyard/internal/yard/ops"
)

// drawFindings shows what the guards found in a bead's work, and what was said for it.
func (a *app) drawFindings(b *bead.Bead) {
	a.section("Findings", b.Findings.List())
	a.section("Explanation", b.Explanation)
}

func (a *app) drawFlagged(all []ops.Flagged) {
	if len(all) > 0 {
		a.heading("Findings of the guards")
	}
	for _, f := range all {
		a.line("%s  %s", bold.of(f.ID), joined(inert(f.Title), inert(f.Outcome)))
		a.block("  ", f.Findings.List())
		if f.Explanation != "" {
			a.block("  ", "Explanation: "+f.Explanation)
		}
	}
}
