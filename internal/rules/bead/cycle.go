package bead

import "slices"

// moment is the start or the end of a bead. Parents make the two differ: a
// container starts before its children and ends after them.
type moment struct {
	id  string
	end bool
}

// Cycle finds beads that wait for each other for ever, starting from the given
// ones. It returns the path with its first bead repeated at the end, or nil.
// Beads that are finished, or absent from the graph, wait for nothing.
func (g Graph) Cycle(from ...string) []string {
	s := search{Graph: g, children: map[string][]string{}, seen: map[moment]bool{}, onPath: map[moment]int{}}
	for id, b := range g.Beads {
		s.children[b.Parent] = append(s.children[b.Parent], id)
	}
	for _, id := range from {
		if cycle := s.visit(moment{id, true}); cycle != nil {
			return cycle
		}
	}
	return nil
}

type search struct {
	Graph
	children map[string][]string
	seen     map[moment]bool
	onPath   map[moment]int
	path     []string
}

func (s *search) visit(m moment) []string {
	if at, ok := s.onPath[m]; ok {
		cycle := slices.Compact(append(slices.Clone(s.path[at:]), m.id))
		if len(cycle) == 1 {
			cycle = append(cycle, m.id)
		}
		return cycle
	}
	b := s.Beads[m.id]
	if s.seen[m] || b == nil || b.Status.Finished() {
		return nil
	}
	s.seen[m], s.onPath[m] = true, len(s.path)
	s.path = append(s.path, m.id)
	for _, earlier := range s.before(b, m) {
		if cycle := s.visit(earlier); cycle != nil {
			return cycle
		}
	}
	s.path = s.path[:len(s.path)-1]
	delete(s.onPath, m)
	return nil
}

// before lists the moments that must come before m.
func (s *search) before(b *Bead, m moment) []moment {
	var earlier []moment
	ends := s.Blockers[b.ID]
	if m.end {
		earlier, ends = append(earlier, moment{b.ID, false}), s.children[b.ID]
	} else if parent := s.Beads[b.Parent]; parent != nil && parent.Container {
		earlier = append(earlier, moment{parent.ID, false})
	}
	for _, id := range ends {
		earlier = append(earlier, moment{id, true})
	}
	return earlier
}
