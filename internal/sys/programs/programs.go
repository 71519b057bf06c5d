// Package programs finds Railyard's programs, hands over from one to another,
// and knows their version.
package programs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// Find returns the absolute path of one of Railyard's programs. The one beside
// the running program wins over PATH, so programs of one build stay together.
func Find(name string) (string, error) {
	home := ownFolder()
	if home != "" {
		if path, err := exec.LookPath(filepath.Join(home, name)); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%s is neither in %s nor on PATH; install Railyard again, or in its source run `make build`, or `make install` to copy all the programs together", name, home)
	}
	return filepath.Abs(path)
}

// Exec replaces this process with the named program, keeping its pid and
// environment. args excludes the program's name. It returns only on failure.
func Exec(name string, args []string) error {
	path, err := Find(name)
	if err != nil {
		return err
	}
	err = syscall.Exec(path, append([]string{path}, args...), os.Environ())
	return fmt.Errorf("run %s: %w; rebuild it with `make build`", path, err)
}

// ownFolder is where the running program really lives, or "" if that is unknown.
func ownFolder() string {
	self, err := os.Executable()
	if err != nil {
		return ""
	}
	// An upgrade may have removed the file; its folder is still the place to look.
	if resolved, err := filepath.EvalSymlinks(self); err == nil {
		self = resolved
	}
	return filepath.Dir(self)
}
