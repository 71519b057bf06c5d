package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"railyard/internal/rules/bead"
)

const (
	alike    = 0.6     // the share of two titles that must agree
	maxPairs = 250_000 // of titles to compare; beyond it the file is another one
	maxRunes = 120     // of a title that are compared
)

// Known is a bead that came from an origin.
type Known struct {
	Sighting
	Bead *bead.Bead
}

// Match is what an item turned out to be. Both fields are nil for a new one.
type Match struct {
	Same *Known
	// Resembles is a finished bead of which the item may be a rewording, or may
	// be the sequel. One guess would repeat work and the other lose it.
	Resembles *Known
}

// Match recognises the listing's items among the known beads, surest signs first.
func (l Listing) Match(known []*Known) []Match {
	m := &matcher{items: l.Items, seen: l.Sightings(), matches: make([]Match, len(l.Items)), taken: map[*Known]bool{}}
	m.known = slices.SortedStableFunc(slices.Values(known), func(a, b *Known) int { return cmp.Compare(a.Place, b.Place) })
	// An item of the last import comes before a namesake that has left the file.
	firstListed, _ := slices.BinarySearchFunc(m.known, 1, func(k *Known, place int) int { return k.Place - place })
	listed := m.known[firstListed:]
	all := slices.Concat(listed, m.known[:firstListed])
	if l.Origin.Tracker() {
		m.by(all, func(s Sighting) string { return s.ID }, always)
		return m.matches
	}
	// A key such as "api" is soon used again for other work.
	m.by(all, func(s Sighting) string { return s.ID }, func(i int, k *Known) bool {
		return !k.Bead.Status.Finished() || likeness(m.seen[i].Title, k.Title) >= alike
	})
	m.by(all, func(s Sighting) string { return s.Under + s.Text + s.Title }, m.sameKind)
	m.by(all, func(s Sighting) string { return s.Under + s.Title }, m.sameKind)
	if l.Origin == Stdin {
		return m.matches // the last import may have been of any other list
	}
	m.by(listed, func(s Sighting) string { return s.Title }, m.sameKind)
	if l.Freehand {
		m.byLikeness(listed)
		m.by(listed, func(s Sighting) string { return s.Text }, func(i int, k *Known) bool { return m.sameKind(i, k) && !k.Bead.Status.Finished() })
		m.byPlace(listed)
	}
	return m.matches
}

type matcher struct {
	items   []Item
	seen    []Sighting
	known   []*Known
	matches []Match
	taken   map[*Known]bool
}

func always(int, *Known) bool { return true }

// sameKind keeps headings apart from tasks, and items with different keys from each other.
func (m *matcher) sameKind(i int, k *Known) bool {
	s := m.seen[i]
	return s.Group == k.Group && (s.ID == "" || k.ID == "" || s.ID == k.ID || s.Text == k.Text)
}

func (m *matcher) open(i int) bool { return m.matches[i] == Match{} }

func (m *matcher) pair(i int, k *Known) { m.matches[i].Same, m.taken[k] = k, true }

// by pairs, in order, what has the same sign. An empty sign is none.
func (m *matcher) by(known []*Known, sign func(Sighting) string, fits func(int, *Known) bool) {
	waiting := map[string][]*Known{}
	for _, k := range known {
		if s := sign(k.Sighting); s != "" && !m.taken[k] {
			waiting[s] = append(waiting[s], k)
		}
	}
	for i, seen := range m.seen {
		s := sign(seen)
		if !m.open(i) {
			continue
		}
		if at := slices.IndexFunc(waiting[s], func(k *Known) bool { return !m.taken[k] && fits(i, k) }); at >= 0 {
			m.pair(i, waiting[s][at])
			if at == 0 {
				waiting[s] = waiting[s][1:]
			}
		}
	}
}

// byLikeness pairs new titles with those that have vanished, most alike first.
func (m *matcher) byLikeness(listed []*Known) {
	type candidate struct {
		item     int
		known    *Known
		likeness float64
	}
	vanished := slices.DeleteFunc(slices.Clone(listed), func(k *Known) bool { return m.taken[k] })
	var candidates []candidate
	for i, pairs := 0, 0; i < len(m.seen) && pairs < maxPairs; i++ {
		if !m.open(i) {
			continue
		}
		pairs += len(vanished)
		for _, k := range vanished {
			if l := likeness(m.seen[i].Title, k.Title); l >= alike && m.sameKind(i, k) {
				candidates = append(candidates, candidate{i, k, l})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, c := range candidates {
		s, k := m.seen[c.item], c.known
		switch {
		case !m.open(c.item) || m.taken[k]:
		case !k.Bead.Status.Finished(), s.Group, m.items[c.item].Skip, s.Text != "" && s.Text == k.Text:
			m.pair(c.item, k)
		default:
			m.matches[c.item].Resembles = k
		}
	}
}

// likeness runs from 0 to 1. A title that has only gained or lost words is alike.
func likeness(a, b string) float64 {
	x, y := []rune(a), []rune(b)
	x, y = x[:min(len(x), maxRunes)], y[:min(len(y), maxRunes)]
	share := 1 - float64(levenshtein.ComputeDistance(string(x), string(y)))/float64(max(len(x), len(y), 1))
	if strings.Contains(" "+a+" ", " "+b+" ") || strings.Contains(" "+b+" ", " "+a+" ") {
		return max(share, alike)
	}
	return share
}

// byPlace pairs items that stand where as many others have vanished. It takes
// only beads that nobody has worked on, and only in a file that is otherwise recognised.
func (m *matcher) byPlace(listed []*Known) {
	if !slices.ContainsFunc(listed, func(k *Known) bool { return m.taken[k] && !k.Group }) {
		return
	}
	vanished := map[*Known][]*Known{} // by the recognised item before them
	var before *Known
	for _, k := range listed {
		if m.taken[k] {
			before = k
		} else {
			vanished[before] = append(vanished[before], k)
		}
	}
	appeared := map[*Known][]int{}
	before = nil
	for i, match := range m.matches {
		if match.Same != nil {
			before = match.Same
		} else if !m.items[i].Skip {
			appeared[before] = append(appeared[before], i)
		}
	}
	for before, items := range appeared {
		for n, k := range vanished[before] {
			untouched := k.Group || k.Bead.Claims == 0 && !k.Bead.Status.Finished()
			if len(items) == len(vanished[before]) && untouched && m.open(items[n]) && m.sameKind(items[n], k) {
				m.pair(items[n], k)
			}
		}
	}
}

// Continues reports whether the listing has most of what another origin last had, as a file does that was moved.
func (l Listing) Continues(other []Sighting) bool {
	titles := map[string]bool{}
	for _, item := range l.Items {
		titles[normal(item.Title)] = true
	}
	var had, kept int
	for _, s := range other {
		if s.Place > 0 && !s.Group {
			had++
			if titles[s.Title] {
				kept++
			}
		}
	}
	return 2*kept > had
}
