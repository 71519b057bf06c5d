package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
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

// Approve lets a bead in review go on. shown names what the person has looked at. A commit or a document's version among
// it must be the current one. Before a merge, it must include the id of every message and comment that no agent has read.
func (s *Store) Approve(ctx context.Context, id string, shown ...string) ([]*Bead, error) {
	return s.endReview(ctx, id, func(t *tx, b *Bead) error {
		if b.AwaitsPull() {
			return fmt.Errorf("%s lands when its pull request is merged: %s", b.ID, b.PullRequest)
		}
		subject, err := t.reviewed(b, "approving", slices.DeleteFunc(slices.Clone(shown), isWords))
		if err != nil {
			return err
		}
		unread, err := t.unread(b)
		if err != nil {
			return err
		}
		if unseen := unread.without(shown); b.Gate == bead.GateMerge && !unseen.Empty() {
			return fmt.Errorf("%s is not approved, as %s; `ry reject %[1]s` has its agent act on that, and `ry approve %[1]s --ignore-unread` lands it as it is", b.ID, unseen)
		}
		t.log(VerdictGiven, b.ID, "%s gate: approved %s", b.Gate, subject)
		return t.apply(b, lifecycle.Approve{})
	})
}

// isWords reports whether an id is that of a message or a comment.
func isWords(id string) bool { return strings.HasPrefix(id, "msg-") || strings.HasPrefix(id, "com-") }

// Names reports whether what a person was shown is this commit or version. Nothing shown names any.
func Names(shown, subject string) bool {
	return shown == "" || shown == subject || len(shown) >= 7 && strings.HasPrefix(subject, strings.ToLower(shown))
}

// reviewed returns the commit or document version that a bead in review waits with, and notes that a person has read it.
// It refuses if they were shown another.
func (t *tx) reviewed(b *Bead, doing string, shown []string) (string, error) {
	subject := b.Commit
	if workflow.HandedIn(b) {
		b.LastRead = b.Commit
	} else {
		version, err := latestVersion(t.db, b.ID, workflow.Kind(b.Gate))
		if err != nil {
			return "", err
		}
		subject = strconv.Itoa(version)
	}
	for _, seen := range shown {
		if !Names(seen, subject) {
			return "", fmt.Errorf("the %s gate of %s now holds %s, not %s; look again before %s", b.Gate, b.ID, subject, seen, doing)
		}
	}
	return subject, nil
}

// Reject has a bead in review repeat its phase in its agent's session, with the reason and all unsent comments in the
// prompt. It costs no attempt. If shown names a commit or version, it must be the current one.
func (s *Store) Reject(ctx context.Context, id, reason string, shown ...string) ([]*Bead, error) {
	return s.endReview(ctx, id, func(t *tx, b *Bead) error {
		if err := bead.CheckText("reason", reason); err != nil {
			return err
		}
		if _, err := t.reviewed(b, "rejecting", shown); err != nil {
			return err
		}
		phase := workflow.Rejected(b)
		unread, err := t.unread(b)
		if err != nil {
			return err
		}
		why := cmp.Or(strings.TrimSpace(reason), unread.request(phase))
		if why == "" {
			return bead.Invalid("the reason is empty and there is no comment to send; say what the next run should do differently with --reason, or use `ry comment`")
		}
		t.log(VerdictGiven, b.ID, "%s gate: rejected: %s", b.Gate, why)
		if err := t.apply(b, lifecycle.Reject{Reason: why}); err != nil {
			return err
		}
		b.Session, err = t.lastSession(b, phase)
		if err != nil {
			return err
		}
		return t.sendComments(b, unread.Comments)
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
