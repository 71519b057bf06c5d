package proc

import (
	"os"
	"syscall"
)

// Identity names one process, even after its pid has been given to another.
type Identity struct {
	PID int
	// Start stands for the start time. It is good only for comparison.
	Start int64
}

// status is what the kernel says about one live process.
type status struct {
	start  int64
	parent int
}

// Self identifies this process.
func Self() Identity {
	self, _ := Identify(os.Getpid())
	return self
}

// Identify identifies the process that has pid now, unless it is a zombie.
func Identify(pid int) (Identity, bool) {
	if pid <= 0 {
		return Identity{}, false
	}
	s, ok := inspect(pid)
	if !ok {
		return Identity{}, false
	}
	return Identity{PID: pid, Start: s.start}, true
}

// Alive reports whether this very process still runs. A frozen one does.
func (i Identity) Alive() bool {
	now, ok := Identify(i.PID)
	return ok && now == i
}

// Signal signals the process, or returns os.ErrProcessDone if it is not alive.
func (i Identity) Signal(sig syscall.Signal) error {
	if !i.Alive() {
		return os.ErrProcessDone
	}
	return syscall.Kill(i.PID, sig)
}
