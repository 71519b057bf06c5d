package store

import "context"

// Annotate fills in the links and costs of beads that a change returned.
func (s *Store) Annotate(ctx context.Context, beads []*Bead) error {
	return explain(annotate(s.db.WithContext(ctx), beads))
}
