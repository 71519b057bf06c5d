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
	// ByFinish puts the beads that finished last first. It goes with a finished Status, and Before then follows that order.
	ByFinish bool
	Limit    int
}

// Search lists beads, newest first.
func (s *Store) Search(ctx context.Context, f Search) ([]*Bead, error) {
	return read(ctx, s, func(db *gorm.DB, beads *[]*Bead) error {
		query, err := f.query(db)
		if err != nil {
			return err
		}
		// Dolt sorts and filters whole rows slowly, so it gets to see only their ids.
		var ids []string
		if err := query.Limit(f.Limit).Pluck("id", &ids).Error; err != nil {
			return err
		}
		*beads, err = annotatedInOrder(db, ids)
		return err
	})
}

// SearchLinked is Search among the beads that have a parent or a blocker.
func (s *Store) SearchLinked(ctx context.Context, f Search) ([]*Bead, error) {
	return read(ctx, s, func(db *gorm.DB, beads *[]*Bead) error {
		var ids []string
		for len(ids) < f.Limit {
			query, err := f.query(db)
			if err != nil {
				return err
			}
			var page []*Bead
			if err := query.Select("id", "parent").Limit(batchIDs).Find(&page).Error; err != nil {
				return err
			}
			deps, err := depsOf(db.Where("type = ?", bead.Blocks), idsOf(page))
			if err != nil {
				return err
			}
			for _, b := range page {
				if b.Parent != "" || slices.ContainsFunc(deps, func(d BeadDep) bool { return d.Bead == b.ID }) {
					ids = append(ids, b.ID)
				}
				f.Before = b.ID
			}
			if len(page) < batchIDs {
				break
			}
		}
		found, err := annotatedInOrder(db, ids[:min(len(ids), f.Limit)])
		*beads = found
		return err
	})
}

func annotatedInOrder(db *gorm.DB, ids []string) ([]*Bead, error) {
	found, err := findIn[*Bead](db, "id", ids)
	if err != nil {
		return nil, err
	}
	place := map[string]int{}
	for i, id := range ids {
		place[id] = i
	}
	slices.SortFunc(found, func(a, b *Bead) int { return place[a.ID] - place[b.ID] })
	return orEmpty(found), annotate(db, found)
}

func (f Search) query(db *gorm.DB) (*gorm.DB, error) {
	query := f.narrow(db.Model(&Bead{}))
	if f.Before == "" {
		return query, nil
	}
	last, err := newGraph(db).resolve(f.Before)
	if err != nil {
		return nil, err
	}
	if f.ByFinish && last.FinishedAt != nil {
		return query.Where("finished_at < ? OR finished_at = ? AND seq < ?", last.FinishedAt, last.FinishedAt, last.Seq), nil
	}
	return query.Where("seq < ?", last.Seq), nil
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
	if f.ByFinish {
		return query.Where("status = ?", f.Status).Order("finished_at DESC, seq DESC")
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

// unknownCosts counts, in SQL, the runs whose agent was started and whose cost is not known.
const unknownCosts = "CAST(COALESCE(SUM(launched AND cost_usd IS NULL), 0) AS SIGNED)"

// DayCost is what the runs of one local date have cost.
type DayCost struct {
	Day     string
	CostUSD float64 // of the runs whose cost is known
	Unknown int     // the other runs
}

// CostByDay sums the costs of runs for each local date from the first on.
func (s *Store) CostByDay(ctx context.Context, first string) (map[string]DayCost, error) {
	return read(ctx, s, func(db *gorm.DB, costs *map[string]DayCost) error {
		var days []DayCost
		err := db.Model(&Run{}).Select("day, COALESCE(SUM(cost_usd), 0) AS cost_usd, "+unknownCosts+" AS `unknown`").Where("day >= ?", first).Group("day").Scan(&days).Error
		*costs = map[string]DayCost{}
		for _, day := range days {
			(*costs)[day.Day] = day
		}
		return err
	})
}

// Correspondence lists what the person has sent or been sent, newest first, and only those older than the message
// before, if given.
func (s *Store) Correspondence(ctx context.Context, before string, limit int) ([]Message, error) {
	return read(ctx, s, func(db *gorm.DB, messages *[]Message) error {
		query := db.Where("recipient IN ? OR sender = ?", []string{Human, Broadcast}, Human)
		if before != "" {
			last, err := findMessage(db, before)
			if err != nil {
				return err
			}
			query = query.Where("seq < ?", last.Seq)
		}
		if err := query.Order("seq DESC").Limit(limit).Find(messages).Error; err != nil {
			return err
		}
		return addReceipts(db, *messages)
	})
}
