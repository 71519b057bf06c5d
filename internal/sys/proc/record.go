package proc

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"railyard/internal/sys/atomicfile"
)

// Sweep ends whatever is left of the tree noted in the file record, and
// removes the file. No file is no error, and neither is one that a power cut
// left unreadable, since no process survived that.
func Sweep(record string) error {
	f, err := recall(record)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && strings.HasPrefix(f.Marker, markerPrefix) {
		err = f.killWithGuard()
	}
	if err != nil {
		return fmt.Errorf("end the processes noted in %s: %w", record, err)
	}
	forget(record, f)
	return nil
}

// killWithGuard kills the guard last, because the orphans are found through it. It then looks again for a program that
// the guard was just starting.
func (f family) killWithGuard() error {
	if err := f.kill(); err != nil {
		return err
	}
	_ = f.Guard.Signal(syscall.SIGKILL) // usually it has gone already
	return f.kill()
}

func note(record string, f family) error {
	if record == "" {
		return nil
	}
	data, _ := json.Marshal(f) // plain numbers and text
	err := os.MkdirAll(filepath.Dir(record), 0o700)
	if err == nil {
		err = atomicfile.Write(record, data, atomicfile.Options{})
	}
	if err != nil {
		return fmt.Errorf("note the process: %w", err)
	}
	return nil
}

// recall returns the zero family for a damaged file.
func recall(record string) (family, error) {
	var f family
	data, err := os.ReadFile(record)
	if err != nil || json.Unmarshal(data, &f) != nil {
		return family{}, err
	}
	return f, nil
}

// forget removes the record unless a later tree has taken it over.
func forget(record string, f family) {
	if noted(record, f) {
		os.Remove(record)
	}
}

// noted reports whether the record is that of f.
func noted(record string, f family) bool {
	last, err := recall(record)
	return err == nil && last.Marker == f.Marker
}
