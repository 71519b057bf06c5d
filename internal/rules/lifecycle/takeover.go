package lifecycle

import (
	"cmp"
	"fmt"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
)

// TakeOver gives a bead to a person, who works on it in its workspace. A run that holds it is stopped at no charge.
type TakeOver struct{}

func (TakeOver) happen(c *change) error {
	b := c.b
	switch {
	case b.Container:
		return fmt.Errorf("%s only holds other beads; take over one of its children", b.ID)
	case b.Status == bead.Done:
		return fmt.Errorf("%s is done; `ry try %[1]s` runs it, and `ry continue %[1]s \"…\"` follows it up", b.ID)
	case b.Status == bead.Draft:
		return fmt.Errorf("%s is a draft; `ry bead publish %[1]s` opens it", b.ID)
	case b.Status == bead.Cancelled:
		return fmt.Errorf("%s is cancelled; `ry bead reopen %[1]s` takes it up again", b.ID)
	case c.state == StartedByHand:
		return nil
	}
	// Whatever the person changes must be judged again, so a bead that is being judged goes back to its author.
	c.enter(workflow.Continued(b))
	if err := c.move(Move{On: TakenOver, Reason: "taken over in a terminal"}); err != nil {
		return err
	}
	// A new claim would tell the stopped run that a successor saves its files, so only a first one is counted.
	b.Assignee, b.Claims = cmp.Or(b.Assignee, c.Actor), max(b.Claims, 1)
	b.ChainRank = bead.RankBegun
	return nil
}
