package store

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"railyard/internal/rules/bead"
)

// nearLevels is how far a search goes level by level. Beyond it, reading all unfinished beads at once is quicker.
const nearLevels = 32

// cycleFrom searches what these beads wait for, and returns a cycle if there is one.
func (t *tx) cycleFrom(beads ...*Bead) ([]string, error) {
	_, whole, err := t.awaited(beads, nearLevels)
	switch {
	case err != nil:
		return nil, err
	case whole:
		return t.Cycle(idsOf(beads)...), nil
	}
	return t.cycleAnywhere(idsOf(beads))
}

func (t *tx) cycleAnywhere(ids []string) ([]string, error) {
	var outlines []*Bead
	if err := t.db.Select("id", "parent", "container", "status").Where("status IN ?", bead.Unfinished).Find(&outlines).Error; err != nil {
		return nil, err
	}
	g := bead.Graph{Beads: map[string]*Bead{}, Blockers: map[string][]string{}}
	for _, b := range outlines {
		g.Beads[b.ID] = b
	}
	unfinished := idsOf(outlines)
	for id, b := range t.Beads {
		if g.Beads[id] == nil {
			unfinished = append(unfinished, id)
		}
		g.Beads[id] = b
	}
	deps, err := depsOf(t.db.Where("type = ?", bead.Blocks), unfinished)
	for _, d := range deps {
		g.Blockers[d.Bead] = append(g.Blockers[d.Bead], d.BlockedBy)
	}
	return g.Cycle(ids...), err
}

// refuseCycles fails if the new beads would form a cycle. A stored bead can wait for a new one only by being its parent,
// so the rest of the yard is searched only if a new bead has a stored parent.
func (c *creation) refuseCycles() (err error) {
	var parent, reopened bool
	for _, b := range c.beads {
		was, stored := c.stored[b.Parent]
		parent, reopened = parent || stored, reopened || was.Status.Finished()
	}
	cycle := c.Cycle(idsOf(c.beads)...)
	if cycle == nil && (reopened || parent && len(c.deps) > 0) {
		cycle, err = c.cycleFrom(c.beads...)
	}
	if cycle == nil {
		return err
	}
	var culprit bead.Spec
	for at, id := range cycle {
		if i := slices.IndexFunc(c.beads, func(b *Bead) bool { return b.ID == id }); i >= 0 {
			culprit = c.specs[i]
			cycle[at] = cmp.Or(culprit.Key, fmt.Sprintf("%q", culprit.Title))
		}
	}
	return locate(culprit, fmt.Errorf("these dependencies make a cycle (%s); remove one of them", strings.Join(cycle, " → ")))
}
