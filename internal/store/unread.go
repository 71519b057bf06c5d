package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
	"railyard/internal/rules/review"
	"railyard/internal/rules/workflow"
)

// UnreadMessages lists what a person has written for a bead's agents, and none of them has been given. The oldest comes first.
func (s *Store) UnreadMessages(ctx context.Context, b *Bead) ([]Message, error) {
	return read(ctx, s, func(db *gorm.DB, messages *[]Message) (err error) {
		*messages, err = unreadMessages(db, b)
		return err
	})
}

func unreadMessages(db *gorm.DB, b *Bead) ([]Message, error) {
	var waiting []Message
	err := db.Where("acknowledged = 0 AND recipient = ? AND sender = ?", b.ID, Human).Order("seq").Find(&waiting).Error
	waiting = slices.DeleteFunc(waiting, func(m Message) bool { return m.Order().ForEngine() })
	for i := range waiting {
		waiting[i].ReadBy = []string{}
	}
	return orEmpty(waiting), err
}

// Unread is all that a person has written on a bead and no agent has been given.
type Unread struct {
	Messages []Message
	Comments []review.Comment
}

func (t *tx) unread(b *Bead) (u Unread, err error) {
	u.Messages, err = unreadMessages(t.db, b)
	if err != nil {
		return u, err
	}
	u.Comments, err = unsentComments(t.db, b.ID)
	return u, err
}

// Empty reports whether nothing is unread.
func (u Unread) Empty() bool { return len(u.Messages)+len(u.Comments) == 0 }

// without leaves out the messages and comments that have these ids.
func (u Unread) without(ids []string) Unread {
	return Unread{
		slices.DeleteFunc(slices.Clone(u.Messages), func(m Message) bool { return slices.Contains(ids, m.ID) }),
		slices.DeleteFunc(slices.Clone(u.Comments), func(c review.Comment) bool { return slices.Contains(ids, c.ID) }),
	}
}

// String says what is unread, as in: no agent has read your message "Use tabs" and 2 line comments.
func (u Unread) String() string {
	var parts []string
	switch n := len(u.Messages); {
	case n == 1:
		parts = append(parts, fmt.Sprintf("message %q", u.Messages[0].gist()))
	case n > 1:
		parts = append(parts, fmt.Sprintf("%d messages (the first is %q)", n, u.Messages[0].gist()))
	}
	if len(u.Comments) > 0 {
		parts = append(parts, review.Count(len(u.Comments)))
	}
	return "no agent has read your " + strings.Join(parts, " and ")
}

// request words what is unread as a task for the run of a phase. It is empty if that run would be given none of it.
func (u Unread) request(phase bead.Phase) string {
	switch {
	case len(u.Comments) > 0:
		return "address the " + review.Count(len(u.Comments))
	case slices.ContainsFunc(u.Messages, func(m Message) bool { return m.Reaches(phase) }):
		return "act on the messages that came too late for the last run"
	}
	return ""
}

// gist is the start of what a message says.
func (m Message) gist() string {
	const most = 80
	text := strings.Join(strings.Fields(m.Body), " ")
	switch {
	case text == "":
		return clip(m.Subject, most)
	case len(text) > most:
		return clip(text, most) + "…"
	}
	return text
}

// holdIfUnread takes a bead from the merge queue to review if a person has written something on it that no agent has read.
func (t *tx) holdIfUnread(b *Bead) error {
	if state := lifecycle.StateOf(b); state != lifecycle.Queued && state != lifecycle.Held {
		return nil
	}
	unread, err := t.unread(b)
	if err != nil || unread.Empty() {
		return err
	}
	return t.apply(b, lifecycle.AskApproval{Why: unread.String()})
}

// checkReadable refuses a person's message to a bead if no agent could ever be given it.
func checkReadable(b *Bead, m Message) error {
	switch {
	case b.Container:
		return fmt.Errorf("%s only holds other beads, so no agent would read this; write to one of its children", b.ID)
	case b.Status == bead.Cancelled:
		return fmt.Errorf("%s is cancelled, so no agent would read this; `ry bead reopen %[1]s` takes it up again", b.ID)
	case b.Status == bead.Done:
		return fmt.Errorf("%s is done, so no agent would read this; `ry continue %[1]s \"…\"` follows it up", b.ID)
	case !slices.ContainsFunc(append(workflow.Phases(b), b.Phase), m.Reaches):
		return fmt.Errorf("the %s workflow of %s lacks the role that this mentions, so no agent would read it; leave the mention out", b.Workflow, b.ID)
	}
	return lifecycle.CheckNotPushing(b)
}

// heard acts on a person's message to a bead, which has just been stored. The message answers the agent's question unless
// it is for another role, and it keeps the bead from landing while no agent has read it.
func (t *tx) heard(m Message) error {
	b, err := t.bead(m.To)
	if err != nil {
		return err
	}
	if b.Flow.Next == bead.AskUser && m.Reaches(b.Phase) {
		if err := t.apply(b, lifecycle.Answer{}); err != nil {
			return err
		}
	}
	if m.Order().ForEngine() {
		return nil
	}
	if err := checkReadable(b, m); err != nil {
		return err
	}
	return t.holdIfUnread(b)
}

// unreadAfter words what stays unread on a bead when a run of it ends, or returns "". Guidance that a person sent to the
// engine during the run was meant for this bead, so the bead takes over any that did not reach the agent.
func (t *tx) unreadAfter(b *Bead, r *Run) (string, error) {
	var waiting []Message
	err := t.db.Where("acknowledged = 0 AND recipient = ? AND seq > ? AND sender = ?", r.Engine, r.Seq, Human).Find(&waiting).Error
	if err != nil {
		return "", err
	}
	for _, m := range waiting {
		if m.Order() != Guidance || m.Bead != "" && m.Bead != b.ID {
			continue
		}
		if err := edit(t, &m, func() { m.To, m.Bead = b.ID, b.ID }); err != nil {
			return "", err
		}
	}
	unread, err := t.unread(b)
	if err != nil || unread.Empty() {
		return "", err
	}
	return unread.String(), nil
}
