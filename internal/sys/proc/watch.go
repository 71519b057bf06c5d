package proc

import (
	"slices"
	"time"
)

// watchEvery is how often a guard that cannot adopt orphans looks at its tree.
const watchEvery = 100 * time.Millisecond

// remember notes the tree's processes and their sessions, so that they are still found once they have lost their parents.
// A process cannot join another's session, so whatever is in one of these belongs to the tree. A session is forgotten as
// soon as it is empty, because its number may then be reused. remember reports whether the processes have changed.
//
// It does not go by the marker: a program that the system starts on a member's behalf may have it, in a stranger's session.
func (f *family) remember() bool {
	all, err := listNative("")
	if err != nil {
		return false
	}
	before := f.Known
	f.Known = f.among(all)
	f.sessions = []int{f.Guard.PID}
	for _, p := range all {
		if p.session > 0 && slices.ContainsFunc(f.Known, func(id Identity) bool { return id.PID == p.pid }) {
			f.sessions = append(f.sessions, p.session)
		}
	}
	return !slices.Equal(before, f.Known)
}

// watch remembers the tree, and keeps the result in its record for whoever has to end the tree in the guard's place.
func (w *guardedTree) watch() {
	if w.remember() && noted(w.record, w.family) {
		_ = note(w.record, w.family) // the earlier record still names the guard and the top process
	}
}

// orphaned returns the family as its guard last saw it. Call it only right after the guard has died, when the number of
// the guard's session cannot have been reused.
func (f family) orphaned(record string) family {
	if last, err := recall(record); err == nil && last.Marker == f.Marker {
		f.Known = slices.Concat(f.Known, last.Known)
	}
	f.sessions = []int{f.Guard.PID}
	return f
}
