package proc

import (
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"
)

const (
	markerPrefix = "RY_TREE_"
	// killPatience bounds the wait for a process that SIGKILL cannot end:
	// another user's, or one stuck in the kernel.
	killPatience = 10 * time.Second
	killPoll     = 2 * time.Millisecond
	// freezeRounds bounds how often freeze looks again for children that were forked during it.
	freezeRounds = 50
)

// family holds what is needed to find a tree's processes. Under a live
// subreaper they are simply the guard's descendants. Otherwise the guard watches
// the tree, and knows orphans by identity or by session. One that it never saw is
// recognised by a marker in its environment, where the system shows that.
type family struct {
	Guard    Identity
	Known    []Identity // members seen earlier, which may be orphans by now
	Marker   string
	Portable bool
	// sessions are those of the members. They are never recorded, because their numbers may be reused before the record is read.
	sessions []int
}

// newMarker puts the random part in the variable's name, so that a process in
// nested trees carries the marker of each.
func newMarker() string { return markerPrefix + rand.Text() + "=1" }

// members lists the tree's live processes, parents first, without the guard.
func (f family) members() ([]Identity, error) {
	all, err := f.list()
	if err != nil {
		return nil, err
	}
	return f.among(all), nil
}

func (f family) among(all []process) []Identity {
	children := map[int][]int{}
	var queue []int
	for _, id := range append([]Identity{f.Guard}, f.Known...) {
		if id.Alive() {
			queue = append(queue, id.PID)
		}
	}
	for _, p := range all {
		children[p.parent] = append(children[p.parent], p.pid)
		if p.marked || p.session > 0 && slices.Contains(f.sessions, p.session) {
			queue = append(queue, p.pid)
		}
	}
	var found []Identity
	for seen := map[int]bool{}; len(queue) > 0; queue = queue[1:] {
		pid := queue[0]
		if seen[pid] {
			continue
		}
		seen[pid] = true
		queue = append(queue, children[pid]...)
		if id, ok := Identify(pid); ok && id != f.Guard && pid != os.Getpid() {
			found = append(found, id)
		}
	}
	return found
}

func (f family) list() ([]process, error) {
	switch {
	case f.Portable:
		return listWithPS(f.Marker)
	case f.Guard.Alive():
		return listNative("")
	default:
		return listNative(f.Marker)
	}
}

// signal signals every member and returns them.
func (f family) signal(sig syscall.Signal) ([]Identity, error) {
	members, err := f.members()
	for _, id := range members {
		_ = id.Signal(sig) // it may have ended since the listing
	}
	return members, err
}

// freeze repeats until a round finds nobody new, since a process may fork
// between the listing and the signal.
func (f family) freeze() {
	for range freezeRounds {
		members, _ := f.signal(syscall.SIGSTOP)
		if !slices.ContainsFunc(members, func(id Identity) bool { return !slices.Contains(f.Known, id) }) {
			return
		}
		f.Known = members
	}
}

func (f family) thaw() { _, _ = f.signal(syscall.SIGCONT) }

// kill ends every member.
func (f family) kill() error {
	for deadline := time.Now().Add(killPatience); ; time.Sleep(killPoll) {
		members, err := f.signal(syscall.SIGKILL)
		if err != nil || len(members) == 0 {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("process %d survives SIGKILL; end it by hand", members[0].PID)
		}
		f.Known = members
	}
}
