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
)

// Commented is the kind of event that adds, edits or removes a line comment.
const Commented EventKind = "comment"

// maxBrief bounds a bead's unsent comments, which travel as one text beside a reason or a follow-up.
const maxBrief = bead.MaxText / 2

// AddComment stores a comment on a bead whose change is still as it was seen. Adding the same one again adds nothing.
// A bead in the merge queue leaves it for review, so that it does not land with the comment unsent.
func (s *Store) AddComment(ctx context.Context, seen *Bead, c review.Comment) (review.Comment, error) {
	return write(ctx, s, func(t *tx) (review.Comment, error) {
		c := c
		b, err := t.bead(seen.ID)
		if err != nil {
			return c, err
		}
		if b.Commit != seen.Commit {
			return c, fmt.Errorf("the change of %s has just been replaced; look again before commenting", b.ID)
		}
		if err := lifecycle.CheckNotPushing(b); err != nil {
			return c, err
		}
		unsent, err := unsentComments(t.db, b.ID)
		if err != nil {
			return c, err
		}
		for _, known := range unsent {
			if known.Place == c.Place && known.Commit == c.Commit && known.Text == c.Text {
				return known, nil
			}
		}
		if err := checkComment(c, unsent); err != nil {
			return c, err
		}
		c.ID, c.Bead, c.CreatedAt = NewID("com"), b.ID, t.now
		c.Seq = t.log(Commented, b.ID, "on %s: %s", c.Place, c.Text)
		if err := t.db.Create(&c).Error; err != nil {
			return c, err
		}
		return c, t.holdIfUnread(b)
	})
}

func checkComment(c review.Comment, unsent []review.Comment) error {
	if err := review.CheckText(c.Text); err != nil {
		return err
	}
	others := slices.DeleteFunc(unsent, func(known review.Comment) bool { return known.ID == c.ID })
	if len(review.Brief(append(others, c))) > maxBrief {
		return bead.Invalidf("the unsent comments of one bead may have %d kB with their code; send them with `ry reject` or `ry continue` first", maxBrief>>10)
	}
	return nil
}

// EditComment replaces the text of a comment that has not been sent.
func (s *Store) EditComment(ctx context.Context, id, text string) (review.Comment, error) {
	return s.changeComment(ctx, id, func(t *tx, c *review.Comment) error {
		unsent, err := unsentComments(t.db, c.Bead)
		if err != nil {
			return err
		}
		c.Text = text
		if err := checkComment(*c, unsent); err != nil {
			return err
		}
		t.log(Commented, c.Bead, "edited on %s: %s", c.Place, text)
		return t.db.Model(c).Update("text", text).Error
	})
}

// RemoveComment deletes a comment that has not been sent.
func (s *Store) RemoveComment(ctx context.Context, id string) (review.Comment, error) {
	return s.changeComment(ctx, id, func(t *tx, c *review.Comment) error {
		t.log(Commented, c.Bead, "removed on %s", c.Place)
		return t.db.Delete(c).Error
	})
}

func (s *Store) changeComment(ctx context.Context, typed string, change func(*tx, *review.Comment) error) (review.Comment, error) {
	return write(ctx, s, func(t *tx) (review.Comment, error) {
		id, err := resolve(t.db, "comments", "comment", typed, "com-"+strings.TrimPrefix(strings.ToLower(typed), "com-"), "ry comment list ID")
		if err != nil {
			return review.Comment{}, err
		}
		c, err := byID[review.Comment](t.db, "comment", id)
		if err != nil {
			return review.Comment{}, err
		}
		if c.SentTo != "" {
			return *c, fmt.Errorf("%s has been sent to the agent of %s, so it stays as it is; add another comment instead", c.ID, c.SentTo)
		}
		err = change(t, c)
		return *c, err
	})
}

// Comments lists a bead's comments, oldest first. For a follow-up, that includes those which it was made to address.
func (s *Store) Comments(ctx context.Context, b *Bead) ([]review.Comment, error) {
	return read(ctx, s, func(db *gorm.DB, comments *[]review.Comment) error {
		err := db.Where("bead IN ?", []string{b.ID, b.Flow.Follows}).Where("bead = ? OR sent_to = ?", b.ID, b.ID).Order("seq").Find(comments).Error
		*comments = orEmpty(*comments)
		if hasCode(err, codeNoTable) { // a look at a past that had no comments
			return nil
		}
		return err
	})
}

func unsentComments(db *gorm.DB, beadID string) (unsent []review.Comment, err error) {
	err = db.Where("bead = ? AND sent_to = ''", beadID).Order("seq").Find(&unsent).Error
	return unsent, err
}

// markSent records that the unsent comments of one bead have gone to the agent of another, or to its own.
func (t *tx) markSent(from, to *Bead) error {
	return t.db.Model(&review.Comment{}).Where("bead = ? AND sent_to = ''", from.ID).Update("sent_to", to.ID).Error
}

// sendComments puts a bead's unsent comments into its conversation, which all of its later runs are told.
func (t *tx) sendComments(b *Bead, unsent []review.Comment) error {
	if len(unsent) == 0 {
		return nil
	}
	if _, err := t.say(b, LineComments, review.Brief(unsent)); err != nil {
		return err
	}
	return t.markSent(b, b)
}
