package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/source"
)

// Effect is what an import did to a bead.
type Effect string

// The effects.
const (
	Created   Effect = "created"
	Updated   Effect = "updated"
	Unchanged Effect = "unchanged"
	Kept      Effect = "kept" // its item has changed, but it is finished or being worked on
)

// Imported is a bead after an import.
type Imported struct {
	*Bead
	Effect Effect   `json:"import"`
	Notes  []string `json:"import_notes,omitempty"`
}

// Import brings beads in line with a listing, all or none, and returns them in the listing's order. lost names origins
// that no longer exist; the listing may replace one of them.
func (s *Store) Import(ctx context.Context, n Naming, l source.Listing, lost ...source.Origin) ([]Imported, error) {
	var rehearsed []Imported
	imported, err := write(ctx, s, func(t *tx) ([]Imported, error) {
		m := &importing{tx: t, naming: n, listing: l, lost: lost, byKey: map[string]*entry{}}
		for _, step := range []func() error{m.recognise, m.createNew, m.updateKnown, m.remember} {
			if err := step(); err != nil {
				return nil, err
			}
		}
		result, err := m.result()
		if err != nil || !l.DryRun {
			return result, err
		}
		// Saving works out which beads are ready.
		if err := t.saveGraph(); err != nil {
			return nil, err
		}
		rehearsed = result
		return nil, errDryRun
	})
	if errors.Is(err, errDryRun) {
		return withoutNewIDs(rehearsed), nil
	}
	return imported, err
}

// errDryRun rolls back an import that has succeeded.
var errDryRun = errors.New("a dry run stores nothing")

// withoutNewIDs calls the beads that a dry run made new-1, new-2 and so on, since their ids lead nowhere.
func withoutNewIDs(imported []Imported) []Imported {
	names := map[string]string{}
	for _, b := range imported {
		if b.Effect == Created {
			names[b.ID] = fmt.Sprintf("new-%d", len(names)+1)
		}
	}
	rename := func(ids []string) []string {
		renamed := make([]string, len(ids))
		for i, id := range ids {
			renamed[i] = cmp.Or(names[id], id)
		}
		return renamed
	}
	for _, b := range imported {
		if b.Effect == Created {
			b.ID, b.Branch = names[b.ID], ""
		}
		b.Parent, b.BlockedBy, b.RelatesTo = cmp.Or(names[b.Parent], b.Parent), rename(b.BlockedBy), rename(b.RelatesTo)
	}
	return imported
}

// importing is one import under way.
type importing struct {
	*tx
	naming   Naming
	listing  source.Listing
	lost     []source.Origin
	entries  []*entry
	byKey    map[string]*entry
	sources  map[string]*BeadSource // by bead, as stored
	creation *creation
}

// entry is an item that is being imported as a bead. The bead of a skipped item stays nil.
type entry struct {
	item source.Item
	source.Match
	Imported
	applied source.Version
	own     bool // it comes from this yard's export, which is not its source
}

func (e *entry) notef(format string, args ...any) {
	e.Notes = append(e.Notes, fmt.Sprintf(format, args...))
}

func (m *importing) recognise() error {
	if m.listing.Track != "" {
		if _, err := m.naming.track(m.listing.Track); err != nil {
			return err
		}
	}
	known, err := m.known()
	if err != nil {
		return err
	}
	exported, err := m.exported()
	if err != nil {
		return err
	}
	for i, match := range m.listing.Match(known) {
		e := &entry{item: m.listing.Items[i], Match: match}
		if b := exported[e.item.Key]; b != nil {
			e.Match, e.own = source.Match{Same: &source.Known{Bead: b}}, true
			e.Bead, e.Effect, e.applied = b, Unchanged, source.VersionAgainst(b, e.item.Spec)
		} else if match.Same != nil {
			e.Bead, e.Effect = match.Same.Bead, Unchanged
			e.applied = m.sources[e.ID].Applied
		}
		for _, label := range e.item.Labels {
			if track, unknown := m.naming.track(label); unknown == nil && label != "" {
				e.item.Track = cmp.Or(e.item.Track, track)
			}
		}
		m.entries = append(m.entries, e)
		if e.item.Key != "" {
			m.byKey[e.item.Key] = e
		}
	}
	return nil
}

// exported finds the beads whose ids are keys of the listing.
func (m *importing) exported() (map[string]*Bead, error) {
	var ids []string
	for _, item := range m.listing.Items {
		if strings.HasPrefix(item.Key, bead.IDPrefix) && !m.listing.Origin.Tracker() {
			ids = append(ids, item.Key)
		}
	}
	if err := m.load(ids...); err != nil {
		return nil, err
	}
	found := map[string]*Bead{}
	for _, id := range ids {
		if b := m.Beads[id]; b != nil {
			found[id] = b
		}
	}
	return found, annotate(m.db, slices.Collect(maps.Values(found)))
}

func (m *importing) known() (known []*source.Known, err error) {
	rows, err := m.sourcesOf(m.listing, m.lost)
	if err != nil {
		return nil, err
	}
	m.sources = map[string]*BeadSource{}
	ids := make([]string, len(rows))
	for i, row := range rows {
		m.sources[row.Bead], ids[i] = row, row.Bead
	}
	beads, err := m.all(ids)
	for _, b := range beads {
		known = append(known, &source.Known{Sighting: m.sources[b.ID].Seen, Bead: b})
	}
	// A tracker's export may leave out an issue that came with an earlier one.
	for _, k := range known {
		if m.listing.Origin.Tracker() {
			m.byKey[k.ID] = &entry{Imported: Imported{Bead: k.Bead}}
		}
	}
	return known, err
}

func (m *importing) createNew() (err error) {
	var fresh []*entry
	var specs []bead.Spec
	for _, e := range m.entries {
		if e.Bead != nil || e.item.Skip {
			continue
		}
		spec := m.linked(e)
		if spec.Parent == "" {
			spec.Track = cmp.Or(spec.Track, m.trackAbove(e), m.listing.Track)
		}
		if e.Resembles != nil {
			twin := e.Resembles.Bead
			spec.Status = bead.Draft
			e.notef("it is a draft because it may only reword %s (%s), which is %s; publish or cancel it", twin.ID, twin.Title, twin.Status)
		} else if spec.Status == bead.Draft && spec.Reason != "" {
			e.notef("it is a draft because %s", spec.Reason)
		}
		fresh, specs = append(fresh, e), append(specs, spec)
	}
	stored := map[string]*Bead{}
	for key, e := range m.byKey {
		if e.Bead != nil {
			stored[key] = e.Bead
		}
	}
	m.creation, err = m.createAmong(m.naming, specs, stored)
	if err != nil {
		return err
	}
	for i, e := range fresh {
		e.Bead, e.Effect, e.applied = m.creation.beads[i], Created, source.VersionOf(e.item.Spec)
		e.applied.Parent, e.applied.BlockedBy, e.applied.RelatesTo = e.Parent, sorted(e.BlockedBy), sorted(e.RelatesTo)
	}
	return nil
}

func sorted(ids []string) []string { return slices.Compact(slices.Sorted(slices.Values(ids))) }

// linked returns an entry's spec without the links that lead to no bead. If the entry's parent cannot have it as a
// child, linked uses the nearest ancestor that can.
func (m *importing) linked(e *entry) bead.Spec {
	spec := e.item.Spec
	dangles := func(key string) bool {
		other := m.byKey[key]
		if other == nil && m.listing.Origin.Tracker() {
			e.notef("its link to %s is left out, as that has not been imported", key)
			return true
		}
		return other != nil && other.Bead == nil && other.item.Skip
	}
	spec.BlockedBy = slices.DeleteFunc(slices.Clone(spec.BlockedBy), dangles)
	spec.RelatesTo = slices.DeleteFunc(slices.Clone(spec.RelatesTo), dangles)
	for depth := 0; spec.Parent != "" && depth <= bead.MaxDepth; depth++ {
		up := m.byKey[spec.Parent]
		full := up != nil && up.Same != nil && !m.takesChildren(up.Bead) && (e.Bead == nil || e.Parent != up.ID)
		if !dangles(spec.Parent) && !full {
			break
		}
		spec.Parent = ""
		if up != nil {
			spec.Parent = up.item.Parent
		}
	}
	return spec
}

// trackAbove is the track of the nearest item above that names one.
func (m *importing) trackAbove(e *entry) (track string) {
	for depth := 0; e != nil && track == "" && depth <= bead.MaxDepth; depth++ {
		track = e.item.Track
		if e.Bead != nil {
			track = e.Track
		}
		e = m.byKey[e.item.Parent]
	}
	return track
}

// remember stores what this import has seen, and which items it has not.
func (m *importing) remember() error {
	origin := m.listing.Origin
	if origin == "" {
		return nil
	}
	var fresh, changed []*BeadSource
	for i, seen := range m.listing.Sightings() {
		e := m.entries[i]
		if e.Bead == nil || e.own {
			continue
		}
		e.Source = clip(e.item.Link, bead.MaxTitle)
		row, old := &BeadSource{e.ID, origin, seen, e.applied, ""}, m.sources[e.ID]
		if old != nil && e.Status.Finished() {
			row.Owed = old.Owed
		} else if origin == source.GitHub && !e.item.Skip {
			row.Owed = CloseIssue
		}
		delete(m.sources, e.ID)
		if old == nil {
			fresh = append(fresh, row)
		} else if !reflect.DeepEqual(row, old) || e.Source != m.stored[e.ID].Source {
			changed = append(changed, row)
		}
	}
	for _, gone := range m.sources {
		if gone.Seen.Place != 0 || gone.Origin != origin {
			gone.Seen.Place, gone.Origin = 0, origin
			changed = append(changed, gone)
		}
	}
	if len(changed) > 0 {
		m.log(Sourced, "", "imported again from %s", origin)
	}
	return m.saveSources(fresh, changed)
}

func (m *importing) result() ([]Imported, error) {
	result := []Imported{}
	var known []*Bead
	for _, e := range m.entries {
		if e.Bead != nil {
			result = append(result, e.Imported)
		}
		if e.Same != nil {
			known = append(known, e.Bead)
		}
	}
	return result, annotate(m.db, known)
}
