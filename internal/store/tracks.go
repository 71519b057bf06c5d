package store

import (
	"context"
	"maps"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// Track is a track as last configured, with the number of engines wanted on it.
type Track struct {
	Name         string `gorm:"primaryKey"`
	Language     string
	FilePatterns []string `gorm:"serializer:json"`
	EngineSlots  int
	Wanted       int
}

// RailyardConfig is the yard's config as last seeded, for people who query the database.
type RailyardConfig struct {
	ID           int
	Owner        string
	Repo         string
	BranchPrefix string
}

// TableName names RailyardConfig's table for GORM.
func (RailyardConfig) TableName() string { return "railyard_config" }

// Seed stores the config and its tracks. Wanted counts change only where engine_slots has.
func (s *Store) Seed(ctx context.Context, c RailyardConfig, tracks []Track) error {
	return s.do(ctx, func(t *tx) error {
		c.ID = 1
		t.log(YardChanged, "", "config stored")
		t.change.Keeper = true
		if err := t.db.Clauses(clause.OnConflict{UpdateAll: true}).Create(&c).Error; err != nil {
			return err
		}
		var were []Track
		if err := t.db.Find(&were).Error; err != nil {
			return err
		}
		tracks := slices.Clone(tracks)
		names := make([]string, len(tracks))
		for i, track := range tracks {
			names[i] = track.Name
			if t.yard.Started {
				tracks[i].Wanted = wantedAfterEdit(track, were)
			}
		}
		if err := t.db.Where("name NOT IN ?", names).Delete(&Track{}).Error; err != nil {
			return err
		}
		described := []string{"language", "file_patterns", "engine_slots"}
		if t.yard.Started {
			described = append(described, "wanted")
		}
		return t.db.Clauses(clause.OnConflict{DoUpdates: clause.AssignmentColumns(described)}).Create(&tracks).Error
	})
}

// wantedAfterEdit returns how many engines a track should have after the tracks are edited in a started yard. A track
// that filled all of its slots still does, and any other track is capped at its new slots. A new track fills its slots
// if all other tracks do, and otherwise gets one engine.
func wantedAfterEdit(is Track, were []Track) int {
	i := slices.IndexFunc(were, func(was Track) bool { return was.Name == is.Name })
	if i < 0 || were[i].EngineSlots == 0 && is.EngineSlots > 0 {
		if slices.ContainsFunc(were, func(was Track) bool { return was.Wanted < was.EngineSlots }) {
			return min(is.EngineSlots, 1)
		}
		return is.EngineSlots
	}
	switch was := were[i]; {
	case was.Wanted == was.EngineSlots:
		return is.EngineSlots
	case is.EngineSlots < was.EngineSlots:
		return min(was.Wanted, is.EngineSlots)
	default:
		return was.Wanted
	}
}

// Wanted reads how many engines each track should have.
func (s *Store) Wanted(ctx context.Context) (map[string]int, error) {
	return read(ctx, s, readWanted)
}

func readWanted(db *gorm.DB, wanted *map[string]int) error {
	var tracks []Track
	err := db.Select("name", "wanted").Find(&tracks).Error
	*wanted = map[string]int{}
	for _, track := range tracks {
		(*wanted)[track.Name] = track.Wanted
	}
	return err
}

// Scale stores how many engines the given tracks should have.
func (s *Store) Scale(ctx context.Context, engines map[string]int, roaming bool) error {
	return s.do(ctx, func(t *tx) error { return t.scale(engines, roaming) })
}

func (t *tx) scale(engines map[string]int, roaming bool) error {
	t.yard.Roaming, t.change.Keeper = roaming, true
	for _, track := range slices.Sorted(maps.Keys(engines)) {
		t.log(YardChanged, "", "%d engines wanted on %s", engines[track], track)
		if err := t.db.Model(&Track{Name: track}).Update("wanted", engines[track]).Error; err != nil {
			return err
		}
	}
	return nil
}

// shiftWanted adjusts a track's wanted count, so that the keeper does not undo an order given to one of its engines.
func (t *tx) shiftWanted(e *Engine, track string, by int) error {
	if !e.Managed {
		return nil
	}
	t.change.Keeper = true
	return t.db.Exec("UPDATE tracks SET wanted = GREATEST(wanted + ?, 0) WHERE name = ?", by, track).Error
}
