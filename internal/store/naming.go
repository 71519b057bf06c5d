package store

import (
	"cmp"
	"strings"

	"gorm.io/gorm"

	"railyard/internal/rules/bead"
	"railyard/internal/sys/suggest"
)

// Naming is what creating a bead needs from the config.
type Naming struct {
	BranchPrefix string
	Tracks       []string
	Workflows    map[string]bead.Workflow // by track
}

func (n Naming) workflow(track string) bead.Workflow { return cmp.Or(n.Workflows[track], bead.Direct) }

// track finds a configured track in any letter case. None means the only one.
func (n Naming) track(typed string) (string, error) {
	for _, name := range n.Tracks {
		if strings.EqualFold(name, strings.TrimSpace(typed)) || typed == "" && len(n.Tracks) == 1 {
			return name, nil
		}
	}
	if typed == "" {
		return "", bead.Invalidf("the bead needs a track (--track); use one of: %s", strings.Join(n.Tracks, ", "))
	}
	return "", bead.Invalidf("unknown track %q; %s", typed, suggest.Hint(typed, n.Tracks))
}

// freshIDs draws ids that no bead has.
func (t *tx) freshIDs(n int) ([]string, error) {
	existing, err := population(t.db)
	if err != nil {
		return nil, err
	}
	var ids []string
	drawn := map[string]bool{}
	for len(ids) < n {
		var batch []string
		for len(ids)+len(batch) < n {
			if id := bead.NewID(existing + int64(n)); !drawn[id] {
				drawn[id], batch = true, append(batch, id)
			}
		}
		if existing > 0 {
			if err := t.load(batch...); err != nil {
				return nil, err
			}
		}
		for _, id := range batch {
			if t.Beads[id] == nil {
				ids = append(ids, id)
			}
		}
	}
	return ids, nil
}

// population counts the beads, which Dolt does without reading them.
func population(db *gorm.DB) (n int64, err error) {
	err = db.Raw("SELECT COUNT(*) FROM beads").Scan(&n).Error
	return n, err
}
