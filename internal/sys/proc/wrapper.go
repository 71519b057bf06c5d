package proc

import "slices"

// Wrapper is a program that starts the real one, as a sandbox does. The zero value is none.
type Wrapper struct {
	// Argv goes before the real program's. Its first word is an absolute path.
	Argv []string
	// Generations says how far below the wrapper the real program runs. Stop
	// signals that one, since a wrapper would die without passing the signal on.
	Generations int
}

// Around returns the path to execute, and its arguments, to run the program at path.
func (w Wrapper) Around(path string, argv []string) (string, []string) {
	if w.Argv == nil {
		return path, argv
	}
	return w.Argv[0], slices.Concat(w.Argv, []string{path}, argv[1:])
}

// eldestDescendant follows the eldest child down from top, as far as there is one. Orphans that a wrapper adopts are younger.
func (f family) eldestDescendant(top Identity, generations int) Identity {
	for range generations {
		all, _ := f.list() // without a listing, the wrapper gets the signal
		eldest := top
		for _, p := range all {
			child, alive := Identify(p.pid)
			if alive && p.parent == top.PID && (eldest == top || child.startedBefore(eldest)) {
				eldest = child
			}
		}
		top = eldest
	}
	return top
}

func (id Identity) startedBefore(other Identity) bool {
	return id.Start < other.Start || id.Start == other.Start && id.PID < other.PID
}
