package store

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"railyard/internal/bead"
	"railyard/internal/workflow"
)

// AskReview takes a bead out of the queue until a person approves its commit.
func (s *Store) AskReview(ctx context.Context, seen *Bead, why string) error {
	return s.queued(ctx, []*Bead{seen}, func(t *tx, _ int, b *Bead) error {
		return t.awaitApproval(b, bead.GateMerge, why)
	})
}

func (t *tx) awaitApproval(b *Bead, gate bead.Gate, why string) error {
	body := fmt.Sprintf("%s (%s) waits for you: %s\n\n", b.ID, b.Title, why)
	if gate == bead.GateMerge {
		body += fmt.Sprintf("Its commit is %s on %s; `ry bead show %s --diff` shows it. ", b.Commit, b.Branch, b.ID)
	}
	body += fmt.Sprintf("`ry approve %s` lets it go on; `ry reject %[1]s --reason \"…\"` sends it back.", b.ID)
	if _, err := t.send(Message{From: Yardmaster, To: Human, Subject: "review: " + b.ID, Body: body, Bead: b.ID, Priority: 1}); err != nil {
		return err
	}
	err := t.move(b, bead.Review, why)
	b.Gate = gate
	return err
}

// Approve lets a bead in review go on, with the commit or document version that
// it has now. If shown names any, they must be those.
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
		if b.Gate == bead.GateMerge {
			b.Approved = b.Commit
		}
		return t.follow(b, workflow.Approved(b))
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
		phase, what := workflow.Rejected(b), "change"
		if phase != bead.Implement {
			what = string(phase)
		}
		b.Evidence = "A person reviewed the " + what + " and rejected it: " + reason
		t.log(VerdictGiven, b.ID, "%s gate: rejected: %s", b.Gate, reason)
		// A failed run replaces the evidence, and later phases never see it.
		if err := t.note(b, BeadProgress{Note: clip(b.Evidence, bead.MaxText)}); err != nil {
			return err
		}
		t.enter(b, phase)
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
