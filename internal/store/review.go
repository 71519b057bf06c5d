package store

import (
	"context"
	"fmt"

	"railyard/internal/bead"
)

// AskReview takes a bead out of the queue until a person approves its commit.
func (s *Store) AskReview(ctx context.Context, seen *Bead, why string) error {
	return s.queued(ctx, []*Bead{seen}, func(t *tx, _ int, b *Bead) error {
		body := fmt.Sprintf("%s (%s) waits for you: %s\n\nIts commit is %s on %s. `ry approve %[1]s` lands it; `ry reject %[1]s --reason \"…\"` sends it back.",
			b.ID, b.Title, why, b.Commit, b.Branch)
		if _, err := t.send(Message{To: Human, Subject: "review: " + b.ID, Body: body, Bead: b.ID, Priority: 1}); err != nil {
			return err
		}
		return t.move(b, bead.Review, why)
	})
}

// Approve lets the commit that is in review go on to the merge tests.
func (s *Store) Approve(ctx context.Context, id string) ([]*Bead, error) {
	return s.endReview(ctx, id, func(t *tx, b *Bead) error {
		b.Approved = b.Commit
		return t.move(b, bead.Merging, "")
	})
}

// Reject reopens a bead in review with the reason in its next prompt. It costs no attempt.
func (s *Store) Reject(ctx context.Context, id, reason string) ([]*Bead, error) {
	return s.endReview(ctx, id, func(t *tx, b *Bead) error {
		if err := bead.CheckText("reason", reason); err != nil {
			return err
		}
		b.Evidence = "A person reviewed the change and rejected it: " + reason
		return t.move(b, bead.Open, "rejected: "+reason)
	})
}

func (s *Store) endReview(ctx context.Context, id string, verdict func(*tx, *Bead) error) ([]*Bead, error) {
	return s.each(ctx, []string{id}, func(t *tx, b *Bead) error {
		if b.Status != bead.Review {
			return fmt.Errorf("%s is %s, not in review; `ry bead list --status review` shows those that are", b.ID, b.Status)
		}
		return verdict(t, b)
	})
}
