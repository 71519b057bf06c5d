package store

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"railyard/internal/rules/bead"
)

// Receipt says that one reader has acknowledged a message.
type Receipt struct {
	Message string `gorm:"primaryKey"`
	Reader  string `gorm:"primaryKey"`
	At      time.Time
}

// Ack acknowledges a message for a reader: by default its recipient, or for a broadcast the actor.
func (s *Store) Ack(ctx context.Context, id, reader string) (*Message, error) {
	return write(ctx, s, func(t *tx) (*Message, error) {
		m, err := findMessage(t.db, id)
		if err != nil {
			return nil, err
		}
		usual := m.To
		if m.To == Broadcast {
			usual = t.actor
		}
		who, err := t.address(cmp.Or(reader, usual))
		if err != nil {
			return nil, err
		}
		if m.To != Broadcast && who != m.To {
			return nil, fmt.Errorf("%s is addressed to %s, not to %s", m.ID, m.To, who)
		}
		m.ReadBy = []string{who}
		return m, t.acknowledge(m, who)
	})
}

// Deliver acknowledges messages that have reached this store's actor, or its agent.
func (s *Store) Deliver(ctx context.Context, messages ...Message) error {
	return s.do(ctx, func(t *tx) error { return t.deliver(messages) })
}

// HandOver is Deliver for an agent in the middle of a run on a bead.
func (s *Store) HandOver(ctx context.Context, beadID string, messages ...Message) error {
	_, err := s.each(ctx, []string{beadID}, func(t *tx, b *Bead) error { return t.handOver(b, messages) })
	return err
}

// handOver acknowledges messages that a bead's agent has been given. Its run may end before it has acted on them. Later
// runs are told the bead's conversation, so guidance and a person's other messages are kept as notes for them.
func (t *tx) handOver(b *Bead, messages []Message) error {
	for _, m := range messages {
		note := "Guidance from " + m.From + ": " + m.Body
		if m.Order() != Guidance {
			if m.From != Human || m.Thread == b.ID {
				continue
			}
			note = "Message from " + m.From + ": " + m.Subject + after("\n\n", m.Body)
		}
		if err := t.note(b, BeadProgress{Note: clip(note, bead.MaxText)}); err != nil {
			return err
		}
	}
	return t.deliver(messages)
}

func (t *tx) deliver(messages []Message) error {
	for _, m := range messages {
		if err := t.acknowledge(&m, t.actor); err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) acknowledge(m *Message, reader string) error {
	t.log(MessageRead, "", "%s read by %s", m.ID, reader)
	if err := t.db.Clauses(clause.Insert{Modifier: "IGNORE"}).Create(&Receipt{m.ID, reader, t.now}).Error; err != nil {
		return err
	}
	return edit(t, m, func() { m.Acknowledged = m.To != Broadcast })
}

func addReceipts(db *gorm.DB, messages []Message) error {
	index := map[string]*Message{}
	ids := make([]string, len(messages))
	for i := range messages {
		m := &messages[i]
		index[m.ID], ids[i], m.ReadBy = m, m.ID, []string{}
	}
	receipts, err := findIn[Receipt](db, "message", ids)
	for _, r := range receipts {
		index[r.Message].ReadBy = append(index[r.Message].ReadBy, r.Reader)
	}
	return err
}
