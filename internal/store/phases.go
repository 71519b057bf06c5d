package store

import (
	"fmt"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
)

// conclude checks that a phase has produced everything that it must, and stores its summary and verdict.
func (t *tx) conclude(b *Bead, summary string, details Details) error {
	verdict, err := workflow.ParseVerdict(b.Phase, details.Verdict)
	if err != nil {
		return err
	}
	if verdict != "" {
		b.Verdict = verdict
		t.log(VerdictGiven, b.ID, "%s: %s", b.Phase, verdict)
	}
	switch kind := workflow.DocumentOf(b.Phase); {
	case b.Phase == bead.Implement:
		b.Summary = summary
		details.describe(b)
	case kind == "":
		err = t.note(b, BeadProgress{Note: summary})
	case b.Flow.Documented:
	case kind.Required():
		err = fmt.Errorf("the %s phase needs its document first: `ry doc put %s %s FILE`", b.Phase, b.ID, kind)
	default:
		_, err = t.putDocument(b, kind, summary)
		b.Flow.Documented = false // a later verdict brings its own reasons
	}
	return err
}
