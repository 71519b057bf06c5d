package train

import "slices"

// Waiter is a bead that has been handed in, and is not in the line.
type Waiter struct {
	ID string
	// Blockers must be in the line before it. Layers are the beads that its work is built on, and come first if they come at all.
	Blockers, Layers []string
	Paths            []string // the files that it changes
	Contested        []string // the files in which it has had a conflict
}

// Admit chooses the next of the waiting beads to join the line, or -1. Away are the beads that an agent is repairing or
// resolving. A bead stays behind one of those if it is built on it, or if it changes a file that the other contests: going
// first would only make the other conflict again. The map says whom each such bead stays behind.
//
// Every such wait leads back to a bead that is away, so waiting beads can never hold each other up in a circle.
func Admit(waiting, away []Waiter, inLine func(id string) bool) (next int, behind map[string]string) {
	behind = map[string]string{}
	for holders := slices.Clone(away); len(holders) > 0; holders = holders[1:] {
		for _, w := range waiting {
			if behind[w.ID] == "" && w.staysBehind(holders[0]) {
				behind[w.ID], holders = holders[0].ID, append(holders, w)
			}
		}
	}
	free := func(w Waiter) bool {
		return behind[w.ID] == "" && !slices.ContainsFunc(w.Blockers, func(id string) bool { return !inLine(id) })
	}
	next = slices.IndexFunc(waiting, func(w Waiter) bool {
		return free(w) && !slices.ContainsFunc(waiting, func(other Waiter) bool { return slices.Contains(w.Layers, other.ID) })
	})
	if next < 0 {
		next = slices.IndexFunc(waiting, free)
	}
	return next, behind
}

func (w Waiter) staysBehind(other Waiter) bool {
	contested := slices.ContainsFunc(other.Contested, func(file string) bool { return slices.Contains(w.Paths, file) })
	return w.builtOn(other.ID) || contested && !other.builtOn(w.ID)
}

func (w Waiter) builtOn(id string) bool {
	return slices.Contains(w.Blockers, id) || slices.Contains(w.Layers, id)
}
