package store

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
	"railyard/internal/rules/workflow"
)

// AskReview takes a bead out of the queue until a person approves its commit.
func (s *Store) AskReview(ctx context.Context, seen *Bead, why string) error {
	return s.queued(ctx, []*Bead{seen}, func(t *tx, _ int, b *Bead) error {
		return t.apply(b, lifecycle.AskApproval{Why: why})
	})
}

// Approve lets a bead in review go on with its current commit or document version. If shown names a commit or version,
// it must be the current one.
func (s *Store) Approve(ctx context.Context, id string, shown ...string) ([]*Bead, error) {
	return s.endReview(ctx, id, func(t *tx, b *Bead) error {
		if b.AwaitsPull() {
			return fmt.Errorf("%s lands when its pull request is merged: %s", b.ID, b.PullRequest)
		}
		subject := b.Commit
		if b.Gate != bead.GateMerge {
			version, err := latestVersion(t.db, b.ID, workflow.Kind(b.Gate))
			if err != nil {
				return err
			}
			subject = strconv.Itoa(version)
		}
		for _, seen := range shown {
			if seen != "" && seen != subject && (len(seen) < 7 || !strings.HasPrefix(subject, seen)) {
				return fmt.Errorf("the %s gate of %s now holds %s, not %s; look again before approving", b.Gate, b.ID, subject, seen)
			}
		}
		t.log(VerdictGiven, b.ID, "%s gate: approved %s", b.Gate, subject)
		return t.apply(b, lifecycle.Approve{})
	})
}

// Reject has a bead in review repeat its phase, with the reason in the prompt. It costs no attempt.
func (s *Store) Reject(ctx context.Context, id, reason string) ([]*Bead, error) {
	if strings.TrimSpace(reason) == "" {
		return nil, bead.Invalid("the reason is empty; say what the next run should do differently")
	}
	return s.endReview(ctx, id, func(t *tx, b *Bead) error {
		if err := bead.CheckText("reason", reason); err != nil {
			return err
		}
		t.log(VerdictGiven, b.ID, "%s gate: rejected: %s", b.Gate, reason)
		return t.apply(b, lifecycle.Reject{Reason: reason})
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
