package store

import (
	"cmp"
	"slices"

	"gorm.io/gorm"

	"railyard/internal/rules/bead"
)

// Bead is the model of the beads table.
type Bead = bead.Bead

// graph loads beads on demand and holds one copy of each.
type graph struct {
	bead.Graph
	db          *gorm.DB
	stored      map[string]Bead     // each bead as it was read; a new one is absent
	newChildren map[string][]*Bead  // by parent, the beads that are not stored yet
	blocks      map[string][]string // the beads that each one blocks; nil until loadDownstream
}

func newGraph(db *gorm.DB) *graph {
	return &graph{
		Graph: bead.Graph{Beads: map[string]*Bead{}, Blockers: map[string][]string{}},
		db:    db, stored: map[string]Bead{}, newChildren: map[string][]*Bead{},
	}
}

// resolve finds a bead by its id or a unique prefix.
func (g *graph) resolve(typed string) (*Bead, error) {
	id := bead.NormalID(typed)
	if err := g.load(clip(id, 32)); err != nil || g.Beads[id] != nil {
		return g.Beads[id], err
	}
	id, err := resolve(g.db, "beads", "bead", typed, id, "ry bead list")
	if err != nil {
		return nil, err
	}
	return g.bead(id)
}

// bead returns a bead that is known to exist.
func (g *graph) bead(id string) (*Bead, error) {
	if err := g.load(id); err != nil {
		return nil, err
	}
	if g.Beads[id] == nil {
		return byID[Bead](g.db, "bead", id)
	}
	return g.Beads[id], nil
}

func (g *graph) load(ids ...string) error {
	missing := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id == "" || g.Beads[id] != nil })
	slices.Sort(missing)
	rows, err := findIn[*Bead](g.db, "id", slices.Compact(missing))
	g.adopt(rows)
	return err
}

// find runs a query for beads and returns the graph's copies of them.
func (g *graph) find(query *gorm.DB) ([]*Bead, error) {
	var rows []*Bead
	err := query.Find(&rows).Error
	return g.adopt(rows), err
}

func (g *graph) adopt(rows []*Bead) []*Bead {
	for i, b := range rows {
		if g.Beads[b.ID] == nil {
			g.Beads[b.ID], g.stored[b.ID] = b, *b
		}
		rows[i] = g.Beads[b.ID]
	}
	return rows
}

// surround loads what the rules need to judge these beads: their ancestors,
// and the blockers of all of them.
func (g *graph) surround(ids []string) error {
	for len(ids) > 0 {
		if err := g.load(ids...); err != nil {
			return err
		}
		var unknown, next []string
		for _, id := range ids {
			if _, known := g.Blockers[id]; !known {
				g.Blockers[id], unknown = nil, append(unknown, id)
			}
			if parent := g.Beads[id].Parent; parent != "" {
				next = append(next, parent)
			}
		}
		deps, err := depsOf(g.db.Where("type = ?", bead.Blocks), unknown)
		if err != nil {
			return err
		}
		for _, d := range deps {
			g.Blockers[d.Bead] = append(g.Blockers[d.Bead], d.BlockedBy)
		}
		var blockers []string
		for _, id := range ids {
			blockers = append(blockers, g.Blockers[id]...)
		}
		if err := g.load(blockers...); err != nil {
			return err
		}
		slices.Sort(next)
		ids = slices.Compact(next)
	}
	return nil
}

// dependents lists the beads that any of these block.
func (g *graph) dependents(ids ...string) ([]*Bead, error) {
	var waiting []string
	if g.blocks != nil {
		for _, id := range ids {
			waiting = append(waiting, g.blocks[id]...)
		}
		return g.all(sorted(waiting))
	}
	deps, err := findIn[BeadDep](g.db.Where("type = ?", bead.Blocks), "blocked_by", ids)
	if err != nil {
		return nil, err
	}
	for _, d := range deps {
		waiting = append(waiting, d.Bead)
	}
	return g.all(sorted(waiting))
}

// loadDownstream reads in one go all beads that wait for these, directly or indirectly. That saves two queries per bead
// on a long chain. The transaction must not change any dependency afterwards.
func (g *graph) loadDownstream(ids []string) error {
	var deps []BeadDep
	if err := g.db.Where("type = ?", bead.Blocks).Find(&deps).Error; err != nil {
		return err
	}
	g.blocks = map[string][]string{}
	for _, d := range deps {
		g.blocks[d.BlockedBy] = append(g.blocks[d.BlockedBy], d.Bead)
	}
	seen := map[string]bool{}
	for i := 0; i < len(ids); i++ {
		for _, id := range g.blocks[ids[i]] {
			if !seen[id] {
				seen[id], ids = true, append(ids, id)
			}
		}
	}
	return g.load(ids...)
}

// all returns the beads with these ids, in the same order.
func (g *graph) all(ids []string) ([]*Bead, error) {
	if err := g.load(ids...); err != nil {
		return nil, err
	}
	beads := make([]*Bead, 0, len(ids))
	for _, id := range ids {
		if b := g.Beads[id]; b != nil {
			beads = append(beads, b)
		}
	}
	return beads, nil
}

// descendants lists the stored beads below these, level by level and oldest first.
func (g *graph) descendants(roots ...*Bead) ([]*Bead, error) {
	var below []*Bead
	for level := roots; len(level) > 0; {
		rows, err := findIn[*Bead](g.db, "parent", idsOf(level))
		if err != nil {
			return nil, err
		}
		level = g.adopt(rows)
		slices.SortFunc(level, func(a, b *Bead) int { return cmp.Compare(a.Seq, b.Seq) })
		below = append(below, level...)
	}
	return below, nil
}

// awaited lists the unfinished among these beads, and all that those wait for.
// whole is false if that goes deeper than the given number of levels.
func (g *graph) awaited(level []*Bead, levels int) (all []*Bead, whole bool, err error) {
	seen := map[*Bead]bool{}
	for ; len(level) > 0 && levels > 0; levels-- {
		if err := g.surround(idsOf(level)); err != nil {
			return nil, false, err
		}
		var next, parents []*Bead
		for _, b := range level {
			if seen[b] || b.Status.Finished() {
				continue
			}
			seen[b], all = true, append(all, b)
			for _, w := range g.Waits(b) {
				switch w.Kind {
				case bead.ForBlocker:
					next = append(next, w.On)
				case bead.ForChildren:
					parents = append(parents, b)
				}
			}
		}
		below, err := g.descendants(parents...)
		if err != nil {
			return nil, false, err
		}
		level = slices.Concat(next, below)
	}
	return all, len(level) == 0, nil
}

func idsOf(beads []*Bead) []string {
	ids := make([]string, len(beads))
	for i, b := range beads {
		ids[i] = b.ID
	}
	return ids
}
