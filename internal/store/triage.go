package store

import (
	"context"

	"railyard/internal/bead"
)

// NextTriage reads the oldest bead that waits for the supervisor, if any.
func (s *Store) NextTriage(ctx context.Context) (*Bead, error) {
	due, err := newGraph(nil).find(s.db.WithContext(ctx).Where("status = ? AND triage = ?", bead.Blocked, bead.TriageDue).Order("seq").Limit(1))
	if len(due) == 0 {
		return nil, explain(err)
	}
	return due[0], nil
}

// EndTriage closes the supervisor's one look at a bead. If that left it blocked,
// it reopens to wait for new children, or else a person is told, unless one was.
func (s *Store) EndTriage(ctx context.Context, id, diagnosis string, told bool) error {
	_, err := s.each(ctx, []string{id}, func(t *tx, b *Bead) error {
		if b.Triage != bead.TriageDue {
			return nil
		}
		b.Triage = bead.TriageDone
		t.log(BeadEdited, b.ID, "triaged")
		switch {
		case b.Status != bead.Blocked:
			return nil
		case b.OpenChildren > 0:
			return t.retry(b, "")
		case told:
			return nil
		}
		return t.escalate(b, diagnosis)
	})
	return err
}
