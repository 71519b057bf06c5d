package store

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gorm.io/gorm"
)

// Inbox lists a reader's unread messages, or all of them, by priority and then age.
// An engine sees only the broadcasts sent in its lifetime.
func (s *Store) Inbox(ctx context.Context, reader string, all bool) ([]Message, error) {
	return read(ctx, s, func(db *gorm.DB, inbox *[]Message) error {
		reader, err := newGraph(db).address(reader)
		if err != nil {
			return err
		}
		var born int64
		if strings.HasPrefix(reader, "eng-") {
			if err := db.Model(&Engine{}).Where("id = ?", reader).Pluck("seq", &born).Error; err != nil {
				return err
			}
		}
		if all {
			err = db.Where("recipient = ? OR recipient = ? AND seq > ?", reader, Broadcast, born).Find(inbox).Error
		} else {
			*inbox, err = unread(db, reader, born, "")
		}
		slices.SortStableFunc(*inbox, func(a, b Message) int { return cmp.Or(a.Priority-b.Priority, cmp.Compare(a.Seq, b.Seq)) })
		if err != nil {
			return err
		}
		return addReceipts(db, *inbox)
	})
}

// unread lists, oldest first, what waits for a reader and for the bead that it works on.
func unread(db *gorm.DB, reader string, born int64, beadID string) ([]Message, error) {
	var waiting []Message
	err := db.Where("recipient IN ? AND acknowledged = 0 OR recipient = ? AND acknowledged = 0 AND seq > ?",
		[]string{reader, cmp.Or(beadID, reader)}, Broadcast, born).Order("seq").Find(&waiting).Error
	if err != nil {
		return nil, err
	}
	// Broadcasts pile up, each with a receipt per engine, so the ones already read are filtered out first.
	var broadcasts []string
	for _, m := range waiting {
		if m.To == Broadcast {
			broadcasts = append(broadcasts, m.ID)
		}
	}
	mine, err := findIn[Receipt](db.Where("reader = ?", reader), "message", broadcasts)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, r := range mine {
		seen[r.Message] = true
	}
	waiting = slices.DeleteFunc(waiting, func(m Message) bool { return seen[m.ID] })
	return waiting, addReceipts(db, waiting)
}

// Thread lists the conversation that a message belongs to, oldest first.
func (s *Store) Thread(ctx context.Context, id string) ([]Message, error) {
	return read(ctx, s, func(db *gorm.DB, thread *[]Message) error {
		m, err := findMessage(db, id)
		if err != nil {
			return err
		}
		if err := db.Where("thread = ?", m.Thread).Order("seq").Find(thread).Error; err != nil {
			return err
		}
		return addReceipts(db, *thread)
	})
}

// MessageDepth counts the direct messages that nobody has acknowledged, by recipient.
func (s *Store) MessageDepth(ctx context.Context) (map[string]int, error) {
	return read(ctx, s, func(db *gorm.DB, depth *map[string]int) error {
		var rows []struct {
			Recipient string
			N         int
		}
		err := db.Model(&Message{}).Select("recipient, COUNT(*) AS n").
			Where("recipient <> ? AND acknowledged = 0", Broadcast).Group("recipient").Scan(&rows).Error
		*depth = map[string]int{}
		for _, row := range rows {
			(*depth)[row.Recipient] = row.N
		}
		return err
	})
}
