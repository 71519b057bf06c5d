package store

import (
	"cmp"
	"context"
	"strings"
	"time"

	"gorm.io/gorm"

	"railyard/internal/rules/bead"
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
	return s.Report(ctx, id, Report{Note: note})
}

func (t *tx) note(b *Bead, p BeadProgress) error {
	if err := bead.CheckText("note", p.Note); err != nil {
		return err
	}
	p.Bead, p.Cycle, p.Engine, p.CreatedAt = b.ID, cmp.Or(p.Cycle, b.Cycles+1), t.actor, t.now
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

// Report is a progress note together with updates to the plan. Empty fields change nothing.
type Report struct {
	Note, Remaining, Evidence string
	Next                      bead.Action
}

// Report is Note for a note that also updates the plan. The next action that a run reports is taken when the run ends.
func (s *Store) Report(ctx context.Context, id string, r Report) ([]*Bead, error) {
	return s.each(ctx, []string{id}, func(t *tx, b *Bead) error {
		switch {
		case strings.TrimSpace(r.Note) == "":
			return bead.Invalid("the note is empty")
		case b.Token != "" && b.Token != t.actor:
			return heldError(b)
		case r.Next != "" && b.Token == "":
			return bead.Invalid("only a bead's own run can name a next action; `ry bead update --phase` and `--status` move a bead by hand")
		case r.Next == bead.Replan && b.Phase != bead.Implement:
			return bead.Invalid("only the implement phase can ask to replan")
		}
		if err := cmp.Or(bead.CheckText("remaining work", r.Remaining), bead.CheckText("evidence", r.Evidence)); err != nil {
			return err
		}
		if err := t.note(b, BeadProgress{Note: r.Note}); err != nil || r == (Report{Note: r.Note}) {
			return err
		}
		if r.Next != "" {
			b.Flow.Next, b.Flow.NextWhy = r.Next, clip(r.Note, 4<<10)
		}
		if r.Next == bead.AskUser {
			if _, err := t.say(b, Question, r.Note); err != nil {
				return err
			}
		}
		return t.changeView(b, func(v *PlanView) error {
			v.Remaining, v.Evidence, v.Next = cmp.Or(r.Remaining, v.Remaining), cmp.Or(r.Evidence, v.Evidence), cmp.Or(r.Next, v.Next)
			return nil
		})
	})
}
