// Package wake lets one machine's processes tell each other to look at the
// database now. Signals are best effort: losing one costs only a poll's time.
//
// They are named pipes, which unlike sockets have no limit on their path.
package wake

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// Listener receives the signals sent to one path.
type Listener struct {
	// C holds at most one signal, however many were sent.
	C    <-chan struct{}
	pipe *os.File
	done chan struct{}
}

const (
	ring byte = iota
	hangUp
)

// Listen makes a pipe at path, replacing any that is there.
func Listen(path string) (*Listener, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	_ = os.Remove(path)
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return nil, &os.PathError{Op: "mkfifo", Path: path, Err: err}
	}
	// Holding the writing end too keeps the pipe from ever reading as ended.
	pipe, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	c := make(chan struct{}, 1)
	l := &Listener{C: c, pipe: pipe, done: make(chan struct{})}
	go l.relay(c)
	return l, nil
}

func (l *Listener) relay(c chan<- struct{}) {
	defer close(l.done)
	for b := make([]byte, 1); ; {
		if _, err := l.pipe.Read(b); err != nil || b[0] == hangUp {
			return
		}
		select {
		case c <- struct{}{}:
		default:
		}
	}
}

// Close removes the pipe, unless a successor has replaced it.
func (l *Listener) Close() {
	mine, _ := l.pipe.Stat()
	if there, err := os.Stat(l.pipe.Name()); err == nil && os.SameFile(mine, there) {
		_ = os.Remove(l.pipe.Name())
	}
	// On macOS closing a pipe does not interrupt its reader.
	_, _ = l.pipe.Write([]byte{hangUp})
	<-l.done
	l.pipe.Close()
}

// Send signals whoever listens at path, and reports whether anyone does. It never waits.
func Send(path string) bool {
	fd, err := syscall.Open(path, syscall.O_WRONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer syscall.Close(fd)
	_, err = syscall.Write(fd, []byte{ring})
	return err == nil || errors.Is(err, syscall.EAGAIN)
}
