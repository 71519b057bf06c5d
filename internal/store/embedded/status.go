package embedded

import (
	"encoding/json"
	"errors"
	"os"
	"syscall"

	"railyard/internal/sys/atomicfile"
)

// Phase is where a server is in its life.
type Phase string

// The phases, in order.
const (
	Starting Phase = "starting"
	Serving  Phase = "serving"
	Stopping Phase = "stopping"
	gone     Phase = ""
)

// status is the content of server.json.
type status struct {
	Info
	Phase Phase `json:"phase"`
}

// status reads what the live server last announced. The server locks each version of the file before renaming it into
// place, so a reader's probe never blocks the server, and an unlocked file must have been left by a dead server.
func (s Server) status() status {
	file, err := os.Open(s.statusFile())
	if err != nil {
		return status{}
	}
	defer file.Close()
	var st status
	if !errors.Is(tryLock(file, syscall.LOCK_SH), syscall.EWOULDBLOCK) || json.NewDecoder(file).Decode(&st) != nil {
		return status{}
	}
	return st
}

func tryLock(file *os.File, mode int) error {
	return syscall.Flock(int(file.Fd()), mode|syscall.LOCK_NB)
}

// publish writes a file that is locked from before it becomes visible, and returns it open.
func publish(path string, content []byte) (held *os.File, err error) {
	err = atomicfile.Write(path, content, atomicfile.Options{Hold: func(file *os.File) error {
		held = file
		return tryLock(file, syscall.LOCK_EX)
	}})
	if err != nil {
		held.Close()
		return nil, err
	}
	return held, nil
}
