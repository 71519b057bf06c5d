package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// LookPath finds a program as a shell started in dir with env would, and
// returns its absolute path. Without a PATH in env it uses this process's own.
// Relative entries of PATH are skipped, so a work tree cannot supply `git`.
func LookPath(program, dir string, env []string) (string, error) {
	for _, path := range candidates(program, dir, env) {
		if _, err := exec.LookPath(path); err == nil {
			return path, nil
		}
	}
	return "", exec.ErrNotFound
}

func candidates(program, dir string, env []string) []string {
	if filepath.IsAbs(program) {
		return []string{program}
	}
	if strings.Contains(program, "/") {
		path, _ := filepath.Abs(filepath.Join(dir, program))
		return []string{path}
	}
	search := os.Getenv("PATH")
	for _, setting := range env {
		if value, ok := strings.CutPrefix(setting, "PATH="); ok {
			search = value
		}
	}
	var paths []string
	for _, folder := range filepath.SplitList(search) {
		if filepath.IsAbs(folder) {
			paths = append(paths, filepath.Join(folder, program))
		}
	}
	return paths
}
