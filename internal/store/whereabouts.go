package store

import (
	"cmp"
	"context"

	"gorm.io/gorm"

	"railyard/internal/rules/bead"
)

// Whereabouts names the machines that hold what a bead's earlier runs left behind; "" for none.
type Whereabouts struct {
	Work    string // where an agent last implemented it
	Session string // where the session that it would resume took place
}

// Whereabouts looks at a bead's runs, and at those of the bead that it follows up.
func (s *Store) Whereabouts(ctx context.Context, b *Bead) (Whereabouts, error) {
	return read(ctx, s, func(db *gorm.DB, w *Whereabouts) error {
		var runs []struct {
			Bead, SessionID, Machine string
			Phase                    bead.Phase
		}
		err := db.Raw(`SELECT r.bead, r.phase, r.session_id, e.machine FROM runs r JOIN engines e ON e.id = r.engine
			WHERE r.bead IN (?, ?) AND r.launched ORDER BY r.seq`, b.ID, cmp.Or(b.Flow.Follows, b.ID)).Scan(&runs).Error
		for _, r := range runs {
			if r.Bead == b.ID && r.Phase == bead.Implement {
				w.Work = r.Machine
			}
			if b.Session != "" && r.SessionID == b.Session {
				w.Session = r.Machine
			}
		}
		return err
	})
}
