package proc

import (
	"errors"
	"io"
	"os"
	"reflect"
	"sync"
	"syscall"
	"time"
)

// pipeCapacity is the most that a pipe can have been enlarged to hold.
const pipeCapacity = 1 << 20

// streams connects a tree's standard streams to readers and writers. Unlike
// os/exec it waits neither for a reader that blocks nor for a stray holder of
// the output pipe, and yet drops no output when a writer is slow.
type streams struct {
	theirs  []*os.File // opened here for the tree
	outputs []*os.File
	input   *os.File
	source  io.Reader
	copying sync.WaitGroup
}

// open returns the tree's stdin, stdout and stderr.
func (s *streams) open(spec Spec) ([]*os.File, error) {
	stdin, err1 := s.openInput(spec.Stdin)
	stdout, err2 := s.openOutput(spec.Stdout)
	stderr, err3 := stdout, error(nil)
	if !sameWriter(spec.Stdout, spec.Stderr) {
		stderr, err3 = s.openOutput(spec.Stderr)
	}
	return []*os.File{stdin, stdout, stderr}, errors.Join(err1, err2, err3)
}

func sameWriter(a, b io.Writer) bool { return (a == nil || reflect.ValueOf(a).Comparable()) && a == b }

func (s *streams) openInput(r io.Reader) (*os.File, error) {
	switch r := r.(type) {
	case nil:
		return s.openNull()
	case *os.File:
		return r, nil
	}
	theirs, ours, err := os.Pipe()
	s.theirs, s.input, s.source = append(s.theirs, theirs), ours, r
	return theirs, err
}

func (s *streams) openOutput(w io.Writer) (*os.File, error) {
	switch w := w.(type) {
	case nil:
		return s.openNull()
	case *os.File:
		return w, nil
	}
	ours, theirs, err := os.Pipe()
	if err == nil {
		s.theirs, s.outputs = append(s.theirs, theirs), append(s.outputs, ours)
		s.copying.Go(func() { deliver(w, ours) })
	}
	return theirs, err
}

func (s *streams) openNull() (*os.File, error) {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	s.theirs = append(s.theirs, null)
	return null, err
}

// handedOver closes this process's copies of the tree's ends.
func (s *streams) handedOver() { closeAll(s.theirs...) }

// feed starts copying the input. A program need not read it all.
func (s *streams) feed() {
	if s.input == nil {
		return
	}
	go func() {
		_, _ = io.Copy(s.input, s.source)
		s.input.Close()
	}()
}

// drain delivers what the ended tree wrote.
func (s *streams) drain() {
	s.input.Close()
	for _, pipe := range s.outputs {
		_ = pipe.SetReadDeadline(time.Now()) // fails if deliver has closed it
	}
	s.copying.Wait()
}

// deliver copies until the end of the pipe or, once its deadline is set, until
// it is empty. If w fails, the tree gets SIGPIPE as it would in a shell.
func deliver(w io.Writer, pipe *os.File) {
	defer pipe.Close()
	if _, err := io.Copy(w, pipe); !errors.Is(err, os.ErrDeadlineExceeded) {
		return
	}
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = io.CopyN(w, buffered(fd), pipeCapacity) })
	}
}

// buffered reads what a non-blocking descriptor holds now.
type buffered uintptr

func (fd buffered) Read(p []byte) (int, error) {
	if n, _ := syscall.Read(int(fd), p); n > 0 {
		return n, nil
	}
	return 0, io.EOF
}
