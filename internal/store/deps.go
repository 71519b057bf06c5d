package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
)

// BeadDep says that Bead waits for BlockedBy, or merely relates to it.
type BeadDep struct {
	Bead      string `gorm:"primaryKey"`
	BlockedBy string `gorm:"primaryKey"`
	Type      bead.DepType
}

// depsOf reads the dependencies of these beads. Looking one up costs as much
// as scanning ten, so for a large share of the yard it reads the whole table.
func depsOf(db *gorm.DB, ids []string) (deps []BeadDep, err error) {
	if len(ids) <= batchIDs {
		return findIn[BeadDep](db, "bead", ids)
	}
	all, err := population(db.Session(&gorm.Session{NewDB: true}))
	if err != nil {
		return nil, err
	}
	if int64(len(ids))*10 < all {
		return findIn[BeadDep](db, "bead", ids)
	}
	wanted := make(map[string]bool, len(ids))
	for _, id := range ids {
		wanted[id] = true
	}
	err = db.Find(&deps).Error
	return slices.DeleteFunc(deps, func(d BeadDep) bool { return !wanted[d.Bead] }), err
}

// AddDep makes a bead wait for another, or relate to it. Adding it twice is harmless.
func (s *Store) AddDep(ctx context.Context, id, otherID string, kind bead.DepType) error {
	return s.changeDep(ctx, id, otherID, func(t *tx, b, other *Bead) error {
		if b == other {
			return fmt.Errorf("%s cannot depend on itself: that makes a cycle (%[1]s → %[1]s)", b.ID)
		}
		if kind != bead.Blocks {
			if blocks, err := exists(t.db.Model(&BeadDep{}).Where(&BeadDep{b.ID, other.ID, bead.Blocks})); blocks || err != nil {
				return orError(err, "%s is blocked by %s; `ry bead dep remove %[1]s --blocked-by %[2]s` first, if it should no longer wait", b.ID, other.ID)
			}
		}
		if err := lifecycle.CheckNotPushing(b); err != nil && kind == bead.Blocks {
			return err
		}
		t.log(DepChanged, b.ID, "added: %s %s", kind, other.ID)
		dep := BeadDep{b.ID, other.ID, kind}
		if err := t.db.Clauses(clause.OnConflict{UpdateAll: true}).Create(&dep).Error; err != nil || kind != bead.Blocks {
			return err
		}
		t.chained = append(t.chained, b)
		cycle, err := t.cycleFrom(b)
		if cycle != nil {
			return fmt.Errorf("%s cannot be blocked by %s: that makes a cycle (%s)", b.ID, other.ID, strings.Join(cycle, " → "))
		}
		return err
	})
}

// RemoveDep removes the link from a bead to another, if it is of that kind. "" is either.
func (s *Store) RemoveDep(ctx context.Context, id, otherID string, kind bead.DepType) error {
	return s.changeDep(ctx, id, otherID, func(t *tx, b, other *Bead) error {
		t.log(DepChanged, b.ID, "removed: %s", other.ID)
		removed := t.db.Where(&BeadDep{b.ID, other.ID, kind}).Delete(&BeadDep{})
		if removed.Error == nil && removed.RowsAffected == 0 {
			return fmt.Errorf("%s does not depend on %s%s; `ry bead dep list %[1]s` shows its dependencies", b.ID, other.ID, after(" by ", string(kind)))
		}
		t.unchained = append(t.unchained, other)
		return removed.Error
	})
}

func (s *Store) changeDep(ctx context.Context, id, otherID string, change func(t *tx, b, other *Bead) error) error {
	return s.do(ctx, func(t *tx) error {
		b, err := t.resolve(id)
		if err != nil {
			return err
		}
		other, err := t.resolve(otherID)
		if err != nil {
			return err
		}
		t.stale[b.ID], t.moved = true, append(t.moved, b)
		return change(t, b, other)
	})
}

// Link is a bead at the other end of a dependency.
type Link struct {
	ID     string      `json:"id"`
	Title  string      `json:"title"`
	Status bead.Status `json:"status"`
	Track  string      `json:"track"`
	// Direction is seen from the bead that was asked about.
	Direction Direction    `json:"direction"`
	Type      bead.DepType `json:"type"`
}

// Direction says which end of a dependency a bead is at.
type Direction string

// The two ends.
const (
	Upstream   Direction = "blocked_by"
	Downstream Direction = "blocks"
)

// Links lists a bead's dependencies in both directions.
func (s *Store) Links(ctx context.Context, id string) ([]Link, error) {
	return snapshot(ctx, s, func(db *gorm.DB, links *[]Link) error {
		g := newGraph(db)
		b, err := g.resolve(id)
		if err != nil {
			return err
		}
		*links = []Link{}
		for _, end := range []struct {
			Direction
			here, there string
		}{{Upstream, "bead", "blocked_by"}, {Downstream, "blocked_by", "bead"}} {
			var found []Link
			err := db.Raw("SELECT /*+ LOOKUP_JOIN(d,b) JOIN_ORDER(d,b) */ b.id, b.title, b.status, b.track, d.type, ? AS direction FROM bead_deps d JOIN beads b ON b.id = d."+
				end.there+" WHERE d."+end.here+" = ? ORDER BY b.seq", end.Direction, b.ID).Scan(&found).Error
			if err != nil {
				return err
			}
			*links = append(*links, found...)
		}
		return nil
	})
}
