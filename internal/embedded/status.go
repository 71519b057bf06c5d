package embedded

import (
	"encoding/json"
	"errors"
	"os"
	"syscall"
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

// status reads what the live server last announced. The server locks each
// version of the file before giving it its name, so a probe can never be in its
// way, and a file left by a dead server is known by being unlocked.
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

// publish gives path the content in one step, readable by the owner alone. The
// file is returned open, and was locked before it became visible.
func publish(path string, content []byte) (*os.File, error) {
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, tryLock(file, syscall.LOCK_EX)); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}
