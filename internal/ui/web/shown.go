package web

import (
	"context"
	"fmt"

	"railyard/internal/rules/bead"
)

// standing names where a bead stands. An action that was chosen for one standing is refused at another.
func standing(b *bead.Bead) string { return fmt.Sprintf("%s:%d", b.Status, b.Iterations) }

// checkStanding refuses an action on a bead that has moved on since it was shown. Nothing shown fits any standing.
func (s *server) checkStanding(ctx context.Context, id, shown string) error {
	if shown == "" {
		return nil
	}
	b, err := s.service.Bead(ctx, id)
	if err != nil {
		return err
	}
	if standing(b) != shown {
		return fmt.Errorf("%s has moved on since it was shown, and is now %s, so nothing was done; look again", b.ID, b.Counted())
	}
	return nil
}
