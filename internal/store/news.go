package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"railyard/internal/rules/bead"
)

// News is what a person would want to hear of, among the events after some number.
type News struct {
	Items []NewsItem // oldest first
	UpTo  int64      // the last event that was looked at
}

// NewsItem is a message that the person has not read, or else an epic that is done.
type NewsItem struct {
	Seq     int64
	At      time.Time
	Age     time.Duration // by the database's clock
	Message *Message
	Bead    *Bead // as it is now; nil for a message about none
}

// News reads what has happened after an event, as far back as maxAge.
func (s *Store) News(ctx context.Context, after int64, maxAge time.Duration) (News, error) {
	return snapshot(ctx, s, func(db *gorm.DB, news *News) error {
		y, err := readYard(db)
		if err != nil {
			return err
		}
		since := y.Now.Add(-maxAge)
		var messages []*Message
		if err := db.Where("acknowledged = 0 AND recipient = ? AND seq > ? AND created_at > ?", Human, after, since).Find(&messages).Error; err != nil {
			return err
		}
		finishes, err := movesOfDoneEpics(db, after, since)
		if err != nil {
			return err
		}
		news.UpTo = y.Seq
		news.Items, err = newsItems(db, y.Now, messages, finishes)
		return err
	})
}

// movesOfDoneEpics lists, oldest first, the recent moves of epics that are done now. The last move of each is its finish.
func movesOfDoneEpics(db *gorm.DB, after int64, since time.Time) ([]Event, error) {
	var moves []Event
	if err := db.Select("seq", "at", "bead").Where("seq > ? AND at > ? AND kind = ?", after, since, BeadMoved).Order("seq").Find(&moves).Error; err != nil {
		return nil, err
	}
	moved := make([]string, len(moves))
	for i, e := range moves {
		moved[i] = e.Bead
	}
	epics, err := findIn[*Bead](db.Select("id").Where("type = ? AND status = ?", bead.Epic, bead.Done), "id", sorted(moved))
	done := idsOf(epics)
	return slices.DeleteFunc(moves, func(e Event) bool { return !slices.Contains(done, e.Bead) }), err
}

func newsItems(db *gorm.DB, now time.Time, messages []*Message, finishes []Event) (items []NewsItem, err error) {
	var ids []string
	lastFinish := map[string]Event{}
	for _, e := range finishes {
		ids, lastFinish[e.Bead] = append(ids, e.Bead), e
	}
	for _, m := range messages {
		ids = append(ids, m.Bead)
	}
	found, err := findIn[*Bead](db, "id", ids)
	beads := map[string]*Bead{}
	for _, b := range found {
		beads[b.ID] = b
	}
	for id, e := range lastFinish {
		items = append(items, NewsItem{Seq: e.Seq, At: e.At, Age: now.Sub(e.At), Bead: beads[id]})
	}
	for _, m := range messages {
		items = append(items, NewsItem{Seq: m.Seq, At: m.CreatedAt, Age: now.Sub(m.CreatedAt), Message: m, Bead: beads[m.Bead]})
	}
	slices.SortFunc(items, func(a, b NewsItem) int { return cmp.Compare(a.Seq, b.Seq) })
	return items, err
}

// Cursor reads the last event that a reader of the news has dealt with, and reports whether the reader has ever recorded one.
func (s *Store) Cursor(ctx context.Context, reader string) (seq int64, known bool, err error) {
	seqs, err := read(ctx, s, func(db *gorm.DB, seqs *[]int64) error {
		return db.Model(&cursor{}).Where("reader = ?", reader).Pluck("seq", seqs).Error
	})
	return cmp.Or(seqs...), len(seqs) > 0, err
}

// SetCursor records that a reader has dealt with everything up to an event. It logs no event of its own.
func (s *Store) SetCursor(ctx context.Context, reader string, seq int64) error {
	_, err := s.pool.ExecContext(ctx, "REPLACE INTO cursors VALUES (?, ?)", reader, seq)
	return explain(err)
}

// cursor is the last event that a reader of the news has dealt with.
type cursor struct {
	Reader string `gorm:"primaryKey"`
	Seq    int64
}
