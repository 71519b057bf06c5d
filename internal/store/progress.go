package store

import (
	"cmp"
	"context"
	"strings"
	"time"

	"gorm.io/gorm"

	"railyard/internal/bead"
)

// BeadProgress is a note on a bead, for people and for its later runs.
type BeadProgress struct {
	Bead         string    `json:"bead" gorm:"primaryKey"`
	Seq          int64     `json:"-" gorm:"primaryKey;autoIncrement:false"`
	Cycle        int       `json:"cycle"`
	Engine       string    `json:"engine"`
	Note         string    `json:"note"`
	FilesChanged []string  `json:"files_changed" gorm:"serializer:json"`
	Commit       string    `json:"commit"`
	CreatedAt    time.Time `json:"created_at"`
}

// TableName names BeadProgress's table for GORM.
func (BeadProgress) TableName() string { return "bead_progress" }

// Note adds a progress note. While an engine holds the bead, only its run may.
func (s *Store) Note(ctx context.Context, id, note string) ([]*Bead, error) {
	return s.each(ctx, []string{id}, func(t *tx, b *Bead) error {
		if strings.TrimSpace(note) == "" {
			return bead.Invalid("the note is empty")
		}
		if b.Token != "" && b.Token != t.actor {
			return heldError(b)
		}
		return t.note(b, BeadProgress{Note: note})
	})
}

func (t *tx) note(b *Bead, p BeadProgress) error {
	if err := bead.CheckText("note", p.Note); err != nil {
		return err
	}
	p.Bead, p.Cycle, p.Engine, p.CreatedAt = b.ID, b.Cycles+1, t.actor, t.now
	if b.Token == t.actor {
		p.Engine = b.Assignee
	}
	p.FilesChanged = orEmpty(p.FilesChanged[:min(len(p.FilesChanged), 200)])
	p.Seq = t.log(BeadNoted, b.ID, "%s", p.Note)
	return t.db.Create(&p).Error
}

// Progress lists a bead's notes, newest first.
func (s *Store) Progress(ctx context.Context, id string, limit int) ([]BeadProgress, error) {
	return read(ctx, s, func(db *gorm.DB, notes *[]BeadProgress) error {
		return db.Where("bead = ?", id).Order("seq DESC").Limit(cmp.Or(limit, -1)).Find(notes).Error
	})
}
