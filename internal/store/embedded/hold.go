package embedded

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"
)

// ErrHeld means that another server is using the folder.
var ErrHeld = errors.New("another ry-dolt is using this folder")

// Hold is ry-dolt's exclusive use of its folder. It ends with the process.
type Hold struct {
	server Server
	lock   *os.File
	// Earlier announcements stay locked, for the reader who has just opened one.
	announced []*os.File
}

// Hold takes the folder for this process, making it if need be, and announces
// that a server is Starting. It fails with ErrHeld if there is one already.
func (s Server) Hold() (*Hold, error) {
	if err := os.MkdirAll(s.DataDir(), 0o700); err != nil {
		return nil, err
	}
	lock, err := os.OpenFile(s.lockFile(), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	h := &Hold{server: s, lock: lock}
	err = tryLock(lock, syscall.LOCK_EX)
	if err == nil {
		err = h.Announce(Starting, Info{})
	} else if errors.Is(err, syscall.EWOULDBLOCK) {
		err = ErrHeld
	}
	if err != nil {
		h.Release()
		return nil, fmt.Errorf("%s: %w", s.Dir, err)
	}
	return h, nil
}

// Announce tells clients the phase and address of this process.
func (h *Hold) Announce(phase Phase, info Info) error {
	info.PID = os.Getpid()
	content, _ := json.Marshal(status{Info: info, Phase: phase}) // strings and numbers cannot fail
	file, err := publish(h.server.statusFile(), content)
	if err != nil {
		return fmt.Errorf("announce the server as %s: %w", phase, err)
	}
	h.announced = append(h.announced, file)
	return nil
}

// LastWanted is when a client last called Ensure. ok is false once the folder
// has been removed, even if another has taken its place.
func (h *Hold) LastWanted() (at time.Time, ok bool) {
	held, heldErr := h.lock.Stat()
	named, namedErr := os.Stat(h.server.lockFile())
	if heldErr != nil || namedErr != nil || !os.SameFile(held, named) {
		return time.Time{}, false
	}
	return named.ModTime(), true
}

// Release gives up the folder.
func (h *Hold) Release() {
	h.lock.Close()
	for _, file := range h.announced {
		file.Close()
	}
}
