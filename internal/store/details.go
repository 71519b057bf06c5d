package store

import (
	"cmp"

	"railyard/internal/rules/bead"
)

// Details is what `ry complete` may record besides the summary.
type Details struct {
	Verdict     string // if the phase takes one
	Subject     string // "" keeps the earlier one, so that a repair does not rename the change
	Findings    bead.Findings
	Explanation string
}

func (d Details) describe(b *Bead) {
	b.Flow.Subject, b.Flow.Findings, b.Flow.Explanation = cmp.Or(d.Subject, b.Flow.Subject), d.Findings, d.Explanation
}

func firstOf(details []Details) Details {
	if len(details) == 0 {
		return Details{}
	}
	return details[0]
}
