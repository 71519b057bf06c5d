package store

import (
	"context"

	"gorm.io/gorm"
)

// Superseded reports whether a claim's bead has been claimed again, so that its workspace is another's.
func (s *Store) Superseded(ctx context.Context, c Claim) (bool, error) {
	claims, err := read(ctx, s, func(db *gorm.DB, claims *int) error {
		return db.Raw("SELECT claims FROM beads WHERE id = ?", c.Bead.ID).Scan(claims).Error
	})
	return claims != c.Bead.Claims, err
}

// Blockers lists the beads that one is blocked by, finished or not.
func (s *Store) Blockers(ctx context.Context, id string) ([]*Bead, error) {
	return read(ctx, s, func(db *gorm.DB, blockers *[]*Bead) (err error) {
		var ids []string
		if err := db.Raw("SELECT blocked_by FROM bead_deps WHERE bead = ? AND type = 'blocks'", id).Scan(&ids).Error; err != nil {
			return err
		}
		*blockers, err = newGraph(db).all(ids)
		return err
	})
}

// Unread lists, oldest first, what waits for this store's engine, which registered at event born, and for a bead.
func (s *Store) Unread(ctx context.Context, born int64, beadID string) ([]Message, error) {
	return read(ctx, s, func(db *gorm.DB, messages *[]Message) (err error) {
		*messages, err = unread(db, s.actor, born, beadID)
		return err
	})
}

// Reconsider retries everything that was given up on. It is called when the config has changed.
func (s *Store) Reconsider(ctx context.Context) error {
	return s.do(ctx, func(t *tx) error {
		t.log(YardChanged, "", "config reloaded")
		return t.retryGivenUp()
	})
}

// Direct lists, oldest first, the unread messages addressed to this store's actor by name.
func (s *Store) Direct(ctx context.Context) ([]Message, error) {
	return read(ctx, s, func(db *gorm.DB, messages *[]Message) error {
		return db.Where("recipient = ? AND acknowledged = 0", s.actor).Order("seq").Find(messages).Error
	})
}
