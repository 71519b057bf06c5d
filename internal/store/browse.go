package store

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"railyard/internal/rules/bead"
)

// Search selects the newest few of any number of beads. Zero fields but Limit select everything.
type Search struct {
	Words   string // each must be in the title or the id
	Track   string
	Type    bead.Type
	Parent  string
	Status  bead.Status // open includes the claimable ones, unless Unready is set
	Unready bool
	Before  string // only beads older than this one
	Limit   int
}

// Search lists beads, newest first.
func (s *Store) Search(ctx context.Context, f Search) ([]*Bead, error) {
	return read(ctx, s, func(db *gorm.DB, beads *[]*Bead) error {
		query := f.narrow(db.Model(&Bead{}))
		if f.Before != "" {
			last, err := newGraph(db).resolve(f.Before)
			if err != nil {
				return err
			}
			query = query.Where("seq < ?", last.Seq)
		}
		// Dolt sorts and filters whole rows slowly, so it gets to see only their ids.
		var ids []string
		if err := query.Limit(f.Limit).Pluck("id", &ids).Error; err != nil {
			return err
		}
		found, err := findIn[*Bead](db, "id", ids)
		if err != nil {
			return err
		}
		slices.SortFunc(found, func(a, b *Bead) int { return int(b.Seq - a.Seq) })
		*beads = orEmpty(found)
		return annotate(db, found)
	})
}

func (f Search) narrow(query *gorm.DB) *gorm.DB {
	query = query.Where(&Bead{Track: f.Track, Type: f.Type, Parent: f.Parent})
	for word := range strings.FieldsSeq(strings.ToLower(f.Words)) {
		query = query.Where("INSTR(LOWER(title), ?) > 0 OR INSTR(id, ?) > 0", word, word)
	}
	switch f.Status {
	case "":
		return query.Order("seq DESC")
	case bead.Ready:
		return query.Where("ready = 1").Order("seq DESC")
	case bead.Open:
		if f.Unready {
			query = query.Where("NOT ready")
		}
		return query.Where("status IN ?", []bead.Status{bead.Open, bead.Ready}).Order("seq DESC")
	}
	return query.Where("status = ?", f.Status).Order("status DESC, seq DESC")
}

// Titles reads the titles of beads, by id.
func (s *Store) Titles(ctx context.Context, ids []string) (map[string]string, error) {
	return read(ctx, s, func(db *gorm.DB, titles *map[string]string) error {
		beads, err := findIn[Bead](db.Select("id", "title"), "id", ids)
		*titles = map[string]string{}
		for _, b := range beads {
			(*titles)[b.ID] = b.Title
		}
		return err
	})
}

// Lineage reads the id, type and parent of the beads of some runs, and of all beads above them.
func (s *Store) Lineage(ctx context.Context, runs []Run) (map[string]*Bead, error) {
	return read(ctx, s, func(db *gorm.DB, found *map[string]*Bead) error {
		*found = map[string]*Bead{}
		wanted := map[string]bool{}
		for _, r := range runs {
			wanted[r.Bead] = true
		}
		for len(wanted) > 0 {
			beads, err := findIn[*Bead](db.Select("id", "type", "parent"), "id", slices.Sorted(maps.Keys(wanted)))
			if err != nil {
				return err
			}
			clear(wanted)
			for _, b := range beads {
				(*found)[b.ID] = b
				if b.Parent != "" {
					wanted[b.Parent] = true
				}
			}
		}
		return nil
	})
}

// RecentRuns lists the newest runs first: of one bead or all, and only those older than the run before, if given.
func (s *Store) RecentRuns(ctx context.Context, beadID, before string, limit int) ([]Run, error) {
	return read(ctx, s, func(db *gorm.DB, runs *[]Run) error {
		query := db.Where(&Run{Bead: beadID})
		if before != "" {
			last, err := byID[Run](db, "run", before)
			if err != nil {
				return err
			}
			query = query.Where("seq < ?", last.Seq)
		}
		return query.Order("seq DESC").Limit(limit).Find(runs).Error
	})
}

// LogsBefore lists, in order, the lines of a run that precede the given one. It leaves out their raw form.
func (s *Store) LogsBefore(ctx context.Context, run string, before int64, limit int) ([]AgentLog, error) {
	lines, err := read(ctx, s, func(db *gorm.DB, lines *[]AgentLog) error {
		return db.Omit("raw").Where("run = ? AND line < ?", run, before).Order("run DESC, line DESC").Limit(limit).Find(lines).Error
	})
	slices.Reverse(lines)
	return lines, err
}

// LandingTimes lists when beads landed, from a time on.
func (s *Store) LandingTimes(ctx context.Context, since time.Time) ([]time.Time, error) {
	return read(ctx, s, func(db *gorm.DB, times *[]time.Time) error {
		return db.Model(&Bead{}).Where("merge_commit <> '' AND finished_at >= ?", since).Pluck("finished_at", times).Error
	})
}

// CostByDay sums the known costs of runs for each local date from the first on.
func (s *Store) CostByDay(ctx context.Context, first string) (map[string]float64, error) {
	return read(ctx, s, func(db *gorm.DB, costs *map[string]float64) error {
		var days []Run
		err := db.Select("day, COALESCE(SUM(cost_usd), 0) AS cost_usd").Where("day >= ?", first).Group("day").Find(&days).Error
		*costs = map[string]float64{}
		for _, r := range days {
			(*costs)[r.Day] = *r.CostUSD
		}
		return err
	})
}
