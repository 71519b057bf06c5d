package store

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gorm.io/gorm/clause"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
	"railyard/internal/rules/source"
)

// updateKnown carries what has changed in items over to their beads.
func (m *importing) updateKnown() error {
	var updated []*entry
	for _, e := range m.entries {
		if e.Same == nil {
			continue
		}
		if err := m.revise(e); err != nil {
			return locate(e.item.Spec, err)
		}
		if e.Effect == Updated {
			updated = append(updated, e)
		}
	}
	// Both checks wait until every link is in place: two items may have swapped theirs.
	beads := make([]*Bead, len(updated))
	for i, e := range updated {
		beads[i] = e.Bead
		if err := m.checkAncestors(e.Bead); err != nil {
			return locate(e.item.Spec, err)
		}
	}
	cycle, err := m.cycleFrom(beads...)
	if cycle == nil {
		return err
	}
	for i, id := range cycle {
		cycle[i] = fmt.Sprintf("%q", m.Beads[id].Title)
	}
	return fmt.Errorf("these dependencies make a cycle (%s); remove one of them", strings.Join(cycle, " → "))
}

func (m *importing) revise(e *entry) error {
	now, err := m.versionOf(e)
	old, b := e.applied, e.Bead
	if err != nil || reflect.DeepEqual(now, old) {
		return err
	}
	switch {
	case now.Reopens(old, b):
		err = m.apply(b, lifecycle.Imported(now.Status, e.item.Reason))
	case b.Status.Finished() && now.Status.Finished():
		return nil
	case b.Status.Finished() && !b.Container:
		e.Effect = Kept
		e.notef("it is %s, so the change was not applied", b.Status)
		return nil
	case b.Status.Taken() || b.Status == bead.Review || b.Status == bead.Merging:
		e.Effect = Kept
		e.notef("it is %s, so the change was not applied; `ry say %s \"…\"` tells its agent", b.Status, b.ID)
		return nil
	}
	if err != nil {
		return err
	}
	e.Effect, e.applied = Updated, now
	m.log(Sourced, b.ID, "updated from %s", e.item.Link)
	if err := m.rewrite(b, m.naming, editBetween(old, now, e.item.Spec)); err != nil {
		return err
	}
	if err := m.relink(b, old, now); err != nil {
		return err
	}
	if to := now.NextStatus(old, b); to != b.Status && !b.Status.Finished() {
		if to == bead.Draft {
			e.notef("it is a draft again; read it, then publish it")
		}
		err = m.apply(b, lifecycle.Imported(to, e.item.Reason))
	}
	if err != nil {
		return err
	}
	return b.Check()
}

// versionOf describes an entry with its links as bead ids.
func (m *importing) versionOf(e *entry) (v source.Version, err error) {
	spec := m.linked(e)
	ids := func(refs ...string) (ids []string) {
		for _, ref := range refs {
			if other, lookErr := m.creation.lookUp(ref); lookErr != nil {
				err = lookErr
			} else {
				ids = append(ids, other.ID)
			}
		}
		return sorted(ids)
	}
	v = source.VersionOf(spec)
	v.BlockedBy = ids(spec.BlockedBy...)
	v.RelatesTo = slices.DeleteFunc(ids(spec.RelatesTo...), func(id string) bool { return slices.Contains(v.BlockedBy, id) })
	v.RelatesTo = sorted(v.RelatesTo)
	if spec.Parent != "" {
		v.Parent = strings.Join(ids(spec.Parent), "")
	}
	return v, err
}

func editBetween(old, now source.Version, spec bead.Spec) Edit {
	e := Edit{
		Title:       ifChanged(old.Title, now.Title, strings.TrimSpace(spec.Title)),
		Description: ifChanged(old.Description, now.Description, spec.Description),
		Acceptance:  ifChanged(old.Acceptance, now.Acceptance, spec.Acceptance),
		DesignNotes: ifChanged(old.DesignNotes, now.DesignNotes, spec.DesignNotes),
		Priority:    ifChanged(old.Priority, now.Priority, now.Priority),
		Type:        ifChanged(old.Type, now.Type, now.Type),
	}
	if now.Track != "" {
		e.Track = ifChanged(old.Track, now.Track, now.Track)
	}
	if now.Workflow != "" {
		e.Workflow = ifChanged(old.Workflow, now.Workflow, now.Workflow)
	}
	return e
}

func ifChanged[T comparable](old, now, value T) *T {
	if old == now {
		return nil
	}
	return &value
}

// relink leaves alone the links that were made in the yard.
func (m *importing) relink(b *Bead, old, now source.Version) error {
	m.stale[b.ID], m.moved = true, append(m.moved, b)
	delete(m.Blockers, b.ID)
	links := slices.Concat(now.BlockedBy, now.RelatesTo)
	for _, id := range slices.Concat(old.BlockedBy, old.RelatesTo) {
		if slices.Contains(links, id) {
			continue
		}
		if err := m.db.Delete(&BeadDep{Bead: b.ID, BlockedBy: id}).Error; err != nil {
			return err
		}
	}
	for _, id := range links {
		dep, had := BeadDep{b.ID, id, bead.RelatesTo}, old.RelatesTo
		if slices.Contains(now.BlockedBy, id) {
			dep.Type, had = bead.Blocks, old.BlockedBy
		}
		if slices.Contains(had, id) {
			continue
		}
		if err := m.db.Clauses(clause.OnConflict{UpdateAll: true}).Create(&dep).Error; err != nil {
			return err
		}
	}
	if now.Parent == old.Parent {
		return nil
	}
	return m.reparent(b, now.Parent)
}

func (m *importing) reparent(b *Bead, to string) error {
	if b.Parent != "" {
		former, err := m.bead(b.Parent)
		if err != nil {
			return err
		}
		former.CountChild(b.Status, -1)
		former.Container = former.Type == bead.Epic || former.Container && former.OpenChildren+former.DoneChildren > 0
		if err := m.followChildren(former); err != nil {
			return err
		}
	}
	b.Parent = to
	if err := m.creation.adoptChild(b, bead.Spec{}); err != nil {
		return err
	}
	return m.creation.settleParent(b, bead.Spec{})
}
