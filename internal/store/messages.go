package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"railyard/internal/rules/bead"
	"railyard/internal/sys/suggest"
)

// The addresses beside those of engines and beads.
const (
	Human      = "human"
	Yardmaster = "yardmaster"
	Dispatch   = "dispatch"
	Broadcast  = "broadcast"
)

var fixedAddresses = []string{Human, Yardmaster, Dispatch, Broadcast}

// Message is a note from one part of the yard to another.
type Message struct {
	ID       string `json:"id"`
	From     string `json:"from" gorm:"column:sender"`
	To       string `json:"to" gorm:"column:recipient"`
	Role     string `json:"role"` // of the agent that spoke in a bead's conversation
	Subject  string `json:"subject"`
	Body     string `json:"body"`
	Bead     string `json:"bead"`
	Thread   string `json:"thread"`
	Priority int    `json:"priority"`
	// Acknowledged is never set on a broadcast, which has a receipt per reader.
	// An engine acknowledges guidance only once it has reached the agent.
	Acknowledged bool      `json:"acknowledged"`
	ReadBy       []string  `json:"read_by" gorm:"-"`
	CreatedAt    time.Time `json:"created_at"`
	Seq          int64     `json:"-"`
}

// Send stores a message. One that names a message as its Thread is a reply to that one's sender.
func (s *Store) Send(ctx context.Context, m Message) (Message, error) {
	return write(ctx, s, func(t *tx) (Message, error) {
		m := m
		if err := t.addressMessage(&m); err != nil {
			return m, err
		}
		if strings.TrimSpace(m.Subject) == "" {
			return m, bead.Invalid("a message needs a subject")
		}
		if err := cmp.Or(bead.CheckLine("subject", m.Subject), bead.CheckText("body", m.Body)); err != nil {
			return m, err
		}
		return t.send(m)
	})
}

func (t *tx) addressMessage(m *Message) (err error) {
	m.From, err = t.address(cmp.Or(m.From, t.actor))
	if err != nil {
		return fmt.Errorf("sender: %w", err)
	}
	if m.Thread != "" {
		return t.addressReply(m)
	}
	m.To, err = t.address(m.To)
	if err != nil {
		return err
	}
	if strings.HasPrefix(m.To, "eng-") {
		if _, err := liveEngine(t.db, m.To); err != nil {
			return err
		}
	}
	if m.Bead != "" {
		about, err := t.resolve(m.Bead)
		if err != nil {
			return err
		}
		m.Bead = about.ID
	}
	return nil
}

func (t *tx) addressReply(m *Message) error {
	first, err := findMessage(t.db, m.Thread)
	if err != nil {
		return err
	}
	m.To = first.From
	if m.To == m.From {
		m.To = first.To
	}
	m.Subject = clip("Re: "+strings.TrimPrefix(first.Subject, "Re: "), bead.MaxTitle)
	m.Thread, m.Bead, m.Priority = first.Thread, first.Bead, first.Priority
	return nil
}

// address spells out a recipient, and refuses one that does not exist.
func (g *graph) address(typed string) (string, error) {
	switch name := strings.ToLower(strings.TrimSpace(typed)); {
	case slices.Contains(fixedAddresses, name):
		return name, nil
	case strings.HasPrefix(name, "eng-"):
		return resolve(g.db, "engines", "engine", typed, name, "ry engine list")
	case strings.HasPrefix(name, bead.IDPrefix):
		b, err := g.resolve(name)
		if err != nil {
			return "", err
		}
		return b.ID, nil
	}
	return "", bead.Invalidf("unknown recipient %q; %s (an engine's or a bead's id works too)", typed, suggest.Hint(typed, fixedAddresses))
}

func (t *tx) send(m Message) (Message, error) {
	m.ID, m.CreatedAt, m.ReadBy = NewID("msg"), t.now, []string{}
	m.From, m.Thread = cmp.Or(m.From, t.actor), cmp.Or(m.Thread, m.ID)
	m.Subject, m.Body = clip(m.Subject, 4*bead.MaxTitle), clip(m.Body, bead.MaxText)
	if m.Thread == m.Bead {
		m.Seq = t.log(Said, m.Bead, "%s: %s", cmp.Or(m.Role, m.From), m.Body)
	} else {
		m.Seq = t.log(MessageSent, m.Bead, "to %s: %s", m.To, m.Subject)
	}
	if err := t.db.Create(&m).Error; err != nil {
		return m, err
	}
	if m.From == Human && strings.HasPrefix(m.To, bead.IDPrefix) {
		if err := t.heard(m); err != nil {
			return m, err
		}
	}
	switch {
	case m.To == Yardmaster:
		t.change.Yardmaster = true
	case m.To == Broadcast:
		t.change.AllEngines = true
	case t.Beads[m.To] != nil:
		t.change.Engines = append(t.change.Engines, t.Beads[m.To].Assignee)
	default:
		t.change.Engines = append(t.change.Engines, m.To)
	}
	return m, nil
}

func findMessage(db *gorm.DB, typed string) (*Message, error) {
	prefix := "msg-" + strings.TrimPrefix(strings.ToLower(typed), "msg-")
	id, err := resolve(db, "messages", "message", typed, prefix, "ry inbox --all")
	if err != nil {
		return nil, err
	}
	return byID[Message](db, "message", id)
}
