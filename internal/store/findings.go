package store

import (
	"context"

	"railyard/internal/rules/bead"
)

// RecordFindings replaces what the guards have found in a queued bead's work.
func (s *Store) RecordFindings(ctx context.Context, seen *Bead, findings bead.Findings) error {
	return s.queued(ctx, []*Bead{seen}, func(t *tx, _ int, b *Bead) error {
		b.Flow.Findings = findings
		t.log(BeadLanding, b.ID, "the guards have %d findings", len(findings))
		return nil
	})
}
