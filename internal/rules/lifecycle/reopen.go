package lifecycle

import (
	"fmt"

	"railyard/internal/rules/bead"
)

// Reopen undoes a cancel. A bead that was a draft is one again, and any other is open, with its work and fresh attempts.
type Reopen struct{}

func (Reopen) happen(c *change) error {
	if c.b.Flow.WasDraft {
		return c.move(Move{On: DraftReopened})
	}
	return c.move(Move{On: Reopened})
}

// CheckReopenable refuses a bead that Reopen is not for.
func CheckReopenable(b *bead.Bead) error {
	switch {
	case b.Status != bead.Cancelled:
		return fmt.Errorf("%s is %s, and only a cancelled bead can be reopened; `ry bead retry` reopens a blocked one, and `ry continue` follows up a done one", b.ID, b.Status)
	case b.Reverts != "":
		return fmt.Errorf("%s was a revert, which must be made afresh: `ry revert %s`", b.ID, b.Reverts)
	}
	return nil
}
