package store

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/claim"
)

// Filter selects beads. Zero fields select everything.
type Filter struct {
	IDs       []string
	Track     string
	Statuses  []bead.Status
	Type      bead.Type
	Assignee  string
	Parent    string
	CreatedBy string
	Since     *time.Time // finished at or after
	Search    string     // each of its words must be in the id, the title, the description or the acceptance criteria
	Limit     int
}

// Bead reads one bead by its id or a unique prefix.
func (s *Store) Bead(ctx context.Context, id string) (*Bead, error) {
	return read(ctx, s, func(db *gorm.DB, b **Bead) (err error) {
		*b, err = newGraph(db).resolve(id)
		if err != nil {
			return err
		}
		return annotate(db, []*Bead{*b})
	})
}

// Beads lists beads, oldest first.
func (s *Store) Beads(ctx context.Context, f Filter) ([]*Bead, error) {
	return read(ctx, s, func(db *gorm.DB, beads *[]*Bead) error {
		query := db.Where(&Bead{Track: f.Track, Type: f.Type, Assignee: f.Assignee, Parent: f.Parent, CreatedBy: f.CreatedBy})
		if f.IDs != nil {
			query = query.Where("id IN ?", f.IDs)
		}
		if f.Statuses != nil {
			query = query.Where(hasStatus(db, f.Statuses))
		}
		for word := range strings.FieldsSeq(strings.ToLower(f.Search)) {
			query = query.Where("INSTR(LOWER(CONCAT_WS(' ', id, title, description, acceptance)), ?) > 0", word)
		}
		if f.Since != nil {
			query = query.Where("finished_at >= ?", f.Since)
		}
		if err := query.Order("seq").Limit(cmp.Or(f.Limit, -1)).Find(beads).Error; err != nil {
			return err
		}
		return annotate(db, *beads)
	})
}

// hasStatus reads "open" as including claimable beads, and "ready" as only those.
func hasStatus(db *gorm.DB, statuses []bead.Status) *gorm.DB {
	switch {
	case slices.Contains(statuses, bead.Open):
		return db.Where("status IN ?", append(slices.Clone(statuses), bead.Ready))
	case slices.Equal(statuses, []bead.Status{bead.Ready}):
		return db.Where("ready = 1")
	case slices.Contains(statuses, bead.Ready):
		return db.Where("status IN ?", statuses).Or("ready = true")
	}
	return db.Where("status IN ?", statuses)
}

// ReadyBeads lists the claimable beads of these tracks in claim order.
func (s *Store) ReadyBeads(ctx context.Context, tracks []string, order claim.Order, limit int) ([]*Bead, error) {
	return read(ctx, s, func(db *gorm.DB, beads *[]*Bead) error {
		*beads = []*Bead{}
		for _, track := range tracks {
			var found []*Bead
			if err := inClaimOrder(db, track, order).Limit(cmp.Or(limit, -1)).Find(&found).Error; err != nil {
				return err
			}
			*beads = append(*beads, found...)
		}
		slices.SortFunc(*beads, order.Compare)
		if limit > 0 && len(*beads) > limit {
			*beads = (*beads)[:limit]
		}
		return annotate(db, *beads)
	})
}

// inClaimOrder names every column of an index, or Dolt would sort all rows.
func inClaimOrder(db *gorm.DB, track string, order claim.Order) *gorm.DB {
	ready := db.Model(&Bead{}).Where("ready = 1 AND track = ?", track)
	if order == claim.ByChain {
		return ready.Order("ready, track, priority, chain_rank, seq")
	}
	return ready.Order("ready, track, priority, seq")
}

// Waits reads a bead together with what holds it back.
func (s *Store) Waits(ctx context.Context, id string) (*Bead, []bead.Wait, error) {
	var b *Bead
	waits, err := snapshot(ctx, s, func(db *gorm.DB, waits *[]bead.Wait) (err error) {
		g := newGraph(db)
		b, err = g.resolve(id)
		if err != nil {
			return err
		}
		if err := g.surround([]string{b.ID}); err != nil {
			return err
		}
		*waits = g.Waits(b)
		return annotate(db, []*Bead{b})
	})
	return b, waits, err
}

// Family lists a bead and all below it, parents first.
func (s *Store) Family(ctx context.Context, id string) ([]*Bead, error) {
	return snapshot(ctx, s, func(db *gorm.DB, family *[]*Bead) error {
		g := newGraph(db)
		root, err := g.resolve(id)
		if err != nil {
			return err
		}
		below, err := g.descendants(root)
		if err != nil {
			return err
		}
		*family = append([]*Bead{root}, below...)
		return annotate(db, *family)
	})
}

// Completions lists ids and titles for a shell, unfinished beads first.
func (s *Store) Completions(ctx context.Context, prefix string) ([]*Bead, error) {
	return read(ctx, s, func(db *gorm.DB, beads *[]*Bead) error {
		return db.Select("id", "title").Where("id >= ? AND id < ?", prefix, prefix+"~").
			Order("finished_at IS NOT NULL, seq DESC").Limit(200).Find(beads).Error
	})
}
