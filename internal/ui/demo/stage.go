package demo

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// files is the demo's folder as it starts: the project, its backlog and the agent's script.
//
//go:embed files
var files embed.FS

// stage is the demo's folder, and the `ry` that runs its yard.
type stage struct{ dir, ry string }

func (s stage) path(parts ...string) string {
	return filepath.Join(s.dir, filepath.Join(parts...))
}

func (s stage) project() string { return s.path("rail") }

// build fills the folder and makes the project's first commit.
func (s stage) build(ctx context.Context) error {
	content, err := fs.Sub(files, "files")
	if err == nil {
		err = errors.Join(os.CopyFS(s.dir, content), s.writeLauncher())
	}
	if err != nil {
		return fmt.Errorf("write the demo's files: %w", err)
	}
	for _, args := range [][]string{
		{"init", "--template=", "--initial-branch=main"},
		{"add", "."},
		{"commit", "--message", "Start a timetable program"},
	} {
		if _, err := s.output(ctx, "git", args...); err != nil {
			return err
		}
	}
	return nil
}

// writeLauncher leaves an `ry` that addresses the demo's yard. Exporting RY_HOME
// in the user's shell instead would hide their real yards from them.
func (s stage) writeLauncher() error {
	var script bytes.Buffer
	script.WriteString("#!/bin/sh\n# Runs ry on the demo's yard.\n")
	for _, variable := range s.variables() {
		fmt.Fprintf(&script, "export %s\n", quote(variable))
	}
	fmt.Fprintf(&script, "exec %s \"$@\"\n", quote(s.ry))
	return os.WriteFile(s.path("ry"), script.Bytes(), 0o700)
}

// variables point Railyard, git and the agent at the demo's folder.
func (s stage) variables() []string {
	return []string{
		"RY_DEMO=" + s.dir,
		"RY_HOME=" + s.path("state"),
		"RY_CONFIG=" + filepath.Join(s.project(), "railyard.yaml"),
		"GIT_CONFIG_GLOBAL=" + s.path("gitconfig"),
		"GIT_CONFIG_NOSYSTEM=1",
	}
}

// environ is the user's environment without their Railyard and git settings.
func (s stage) environ() []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		// A relocated git finds its own parts through GIT_EXEC_PATH.
		return strings.HasPrefix(variable, "RY_") || strings.HasPrefix(variable, "GIT_") && !strings.HasPrefix(variable, "GIT_EXEC_PATH=")
	})
	return append(env, s.variables()...)
}

// quote makes one shell word of any text.
func quote(word string) string {
	const harmless = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./="
	if strings.Trim(word, harmless) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
