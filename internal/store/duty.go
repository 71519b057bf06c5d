package store

import (
	"context"

	"gorm.io/gorm"
)

// Duty is what an engine must know to carry on.
type Duty struct {
	Engine
	Yard   Yard
	Token  string    // the claim token on the engine's bead; another run's token, or empty, if the engine lost the claim
	Unread []Message // to the engine, to all engines, and to its bead
}

// Duty reads the state of this store's engine.
func (s *Store) Duty(ctx context.Context) (Duty, error) {
	return read(ctx, s, func(db *gorm.DB, d *Duty) (err error) {
		// The yard comes first, so that its Seq is never newer than the rest.
		d.Yard, err = readYard(db)
		if err != nil {
			return err
		}
		e, err := byID[Engine](db, "engine", s.actor)
		if err != nil {
			return err
		}
		d.Engine = *e
		if !e.Live {
			return ErrDead
		}
		if e.Bead != "" {
			if err := db.Model(&Bead{}).Where("id = ?", e.Bead).Pluck("token", &d.Token).Error; err != nil {
				return err
			}
		}
		d.Unread, err = unread(db, e.ID, e.Seq, e.Bead)
		return err
	})
}
