package store

import (
	"fmt"

	"railyard/internal/bead"
)

// mostLosses is how often a bead may lose its engine before a person is asked.
// A loss spends no attempt, so work that kills its engine would otherwise run for ever.
const mostLosses = 20

// orphan reopens a bead whose engine is gone, at no charge. If its agent had asked a question, it waits for the answer.
func (t *tx) orphan(b *Bead, why string) error {
	if b.Status == bead.InProgress {
		b.Flow.Forgiven++
	}
	if b.Status == bead.InProgress && b.Flow.Next == bead.AskUser {
		b.Completed = false
		_, err := t.followAction(b)
		return err
	}
	var losses int64
	if err := t.db.Model(&Run{}).Where("bead = ? AND status = ?", b.ID, Lost).Count(&losses).Error; err != nil {
		return err
	}
	if losses == 0 || losses%mostLosses != 0 {
		return t.giveBack(b, why)
	}
	if err := t.move(b, bead.Blocked, fmt.Sprintf("it has lost its engine %d times", losses)); err != nil {
		return err
	}
	return t.escalate(b, "The last time, "+why+". Its agent or its setup may be using up the machine's memory, or killing other processes.")
}
