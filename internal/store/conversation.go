package store

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"gorm.io/gorm"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
	"railyard/internal/rules/review"
	"railyard/internal/rules/workflow"
)

// A bead's conversation is the thread of messages that has the bead's id. These are their subjects.
const (
	Remark   = "remark"
	Question = "question"
	FollowUp = "follow-up"
	// LineComments is the subject under which a review's comments are sent.
	LineComments = "line comments"
)

// Reaches reports whether the run of a phase gets a message. Only a person's remark can be for another role.
func (m Message) Reaches(phase bead.Phase) bool {
	return m.Thread != m.To || m.From != Human || m.Subject == FollowUp || m.Subject == LineComments || workflow.Addresses(m.Body, phase)
}

// Say adds to a bead's conversation: a person's remark for its agents, or a
// run's for the person. A run's question parks the bead when the run ends.
func (s *Store) Say(ctx context.Context, id, text string, ask bool) (Message, error) {
	return write(ctx, s, func(t *tx) (Message, error) {
		b, err := t.resolve(id)
		if err != nil {
			return Message{}, err
		}
		if ask {
			return t.say(b, Question, text)
		}
		return t.say(b, Remark, text)
	})
}

func (t *tx) say(b *Bead, subject, text string) (Message, error) {
	if strings.TrimSpace(text) == "" {
		return Message{}, bead.Invalid("there is nothing to say: the text is empty")
	}
	if err := bead.CheckText("text", text); err != nil {
		return Message{}, err
	}
	m := Message{From: Human, To: b.ID, Subject: subject, Body: text, Bead: b.ID, Thread: b.ID, Priority: bead.DefaultPriority}
	if t.actor != Human {
		m.From, m.To, m.Role = b.ID, Human, workflow.RoleOf(b.Phase)
	}
	if subject == Question {
		m.Priority = 1
		b.Flow.Next, b.Flow.NextWhy = bead.AskUser, clip(text, 4<<10)
	}
	return t.send(m)
}

// Conversation lists what has been said on a bead, oldest first.
func (s *Store) Conversation(ctx context.Context, id string) ([]Message, error) {
	return read(ctx, s, func(db *gorm.DB, said *[]Message) error {
		if err := db.Where("thread = ?", id).Order("seq").Find(said).Error; err != nil {
			return err
		}
		return addReceipts(db, *said)
	})
}

// Continuation is a bead that will carry on an agent's session.
type Continuation struct {
	*Bead
	// Session is empty if there is none to resume, and the agent starts afresh with the notes.
	Session  string `json:"session_id"`
	FollowUp bool   `json:"follow_up"` // the bead is new, as the one named is done
	Comments int    `json:"comments_sent"`
}

// Continue has a bead's last session resumed with a follow-up and all unsent comments, through the normal claim.
func (s *Store) Continue(ctx context.Context, n Naming, id, text string) (Continuation, error) {
	return write(ctx, s, func(t *tx) (c Continuation, err error) {
		b, err := t.resolve(id)
		if err != nil {
			return c, err
		}
		if err := checkContinuable(b); err != nil {
			return c, err
		}
		phase := workflow.Continued(b)
		c.Session, err = t.lastSession(b, phase)
		if err != nil {
			return c, err
		}
		unread, err := t.unread(b)
		if err != nil {
			return c, err
		}
		c.Bead, c.FollowUp, c.Comments = b, b.Status == bead.Done, len(unread.Comments)
		if strings.TrimSpace(text) == "" && c.Comments == 0 && (c.FollowUp || unread.request(phase) == "") {
			return c, bead.Invalid("there is nothing to say: the follow-up is empty, and there is no comment to send")
		}
		if c.FollowUp {
			c.Bead, err = t.followUp(n, b, text, unread.Comments)
		} else {
			err = t.reopenWith(b, phase, text, unread.Comments)
		}
		if err != nil {
			return c, err
		}
		c.Bead.Session = c.Session
		return c, annotate(t.db, []*Bead{c.Bead})
	})
}

// lastSession returns the agent session in which a bead last ran a phase, or "".
func (t *tx) lastSession(b *Bead, phase bead.Phase) (string, error) {
	var sessions []string
	err := t.db.Model(&Run{}).Where("bead = ? AND phase = ? AND session_id <> ''", b.ID, phase).Order("seq DESC").Limit(1).Pluck("session_id", &sessions).Error
	return cmp.Or(sessions...), err
}

func checkContinuable(b *Bead) error {
	switch {
	case b.Token != "":
		return fmt.Errorf("%s is running; `ry say %[1]s \"…\"` reaches its agent", b.ID)
	case b.Status == bead.Cancelled || b.Container || b.Claims == 0:
		return fmt.Errorf("%s is %s and has no work to continue; `ry say` adds to an open bead, and `ry bead create` makes a new one", b.ID, b.Status)
	}
	return lifecycle.CheckNotPushing(b)
}

func (t *tx) reopenWith(b *Bead, phase bead.Phase, text string, comments []review.Comment) error {
	if workflow.HandedIn(b) || len(comments) > 0 {
		b.LastRead = b.Commit
	}
	if err := t.apply(b, lifecycle.Continue{Phase: phase}); err != nil {
		return err
	}
	if strings.TrimSpace(text) != "" {
		if _, err := t.say(b, FollowUp, text); err != nil {
			return err
		}
	}
	return t.sendComments(b, comments)
}

func (t *tx) followUp(n Naming, done *Bead, text string, comments []review.Comment) (*Bead, error) {
	title, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if len(comments) > 0 {
		title, text = cmp.Or(title, "Address the review of "+done.Title), strings.TrimSpace(text+"\n\n"+review.Brief(comments))
	}
	created, err := t.create(n, []bead.Spec{{
		Title: clip(title, 100), Description: text, Track: done.Track, Priority: &done.Priority,
		Workflow: done.Workflow, RelatesTo: []string{done.ID},
	}})
	if err != nil {
		return nil, err
	}
	created[0].Flow.Follows, created[0].Phase = done.ID, bead.Implement
	return created[0], t.markSent(done, created[0])
}

// SetKeepPolicy says when a bead's workspace may be removed.
func (s *Store) SetKeepPolicy(ctx context.Context, id string, policy bead.KeepPolicy) ([]*Bead, error) {
	return s.each(ctx, []string{id}, func(t *tx, b *Bead) error {
		b.KeepPolicy = policy
		t.log(BeadEdited, b.ID, "workspace policy %s", policy)
		return nil
	})
}
