// Package agent runs a coding agent and turns its output into common events
// and one outcome. A runtime is a Profile and a dialect, both in this package. Processes,
// line limits, stalls and stopping are shared by all runtimes.
package agent

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"railyard/internal/sys/proc"
)

// Spec describes one run.
type Spec struct {
	Runtime Runtime
	// Command is the program, or for the command runtime a line for `sh -c`.
	Command, Model, Prompt, Dir string
	// Env is the whole environment; nil means this process's own.
	Env []string
	// Record optionally names a file for proc.Sweep.
	Record string
	// Wrapper optionally confines the program.
	Wrapper proc.Wrapper
	// Sessions is where the program's own folder really is, if Wrapper moves it.
	Sessions string
	// Link is the folder through which `ry` reaches the run. It stays writable
	// in an agent's own sandbox, and holds the files that the program is given.
	Link string
	// Resume is the id of a session to continue, and Earlier the tokens of its
	// earlier runs, for a program that reports only a session's totals.
	Resume  string
	Earlier Usage
	// ReadOnly lets the agent read files and run `ry`, and no more. The command
	// runtime cannot enforce it.
	ReadOnly bool
	// Explores gives a read-only run web search and subagents as well.
	Explores bool
	// MCP lists the servers whose tools the agent gets, also in a read-only run.
	MCP []MCPServer
	// MaxUSD caps the cost of a run of a Capped runtime; 0 is no cap.
	MaxUSD float64
	Limits Limits
	// OnEvent is never called concurrently, nor after Wait returns. While it
	// blocks, the agent's output waits and no stall clock runs.
	OnEvent func(Event)
	// Waiting optionally reports that the agent waits for the yard, which stops the stall clocks.
	Waiting func() bool
}

// Limits say when a run has stalled. Zero is no limit.
type Limits struct {
	// Silence applies while no tool call is open, and Tool to each call.
	Silence, Tool time.Duration
}

// invocation is how to start an agent's program.
type invocation struct {
	argv, env []string
	input     *input
	// files maps the paths to write beforehand to their contents.
	files map[string]string
	// links maps the symbolic links to make beforehand to their targets.
	links map[string]string
	// spooled sends stdout through a file, for a program that exits with a pipe unflushed.
	spooled bool
	// catchUp optionally reads what the program has recorded outside its output.
	// It is called as the dialect's methods are.
	catchUp func()
}

func (how invocation) writeFiles() error {
	for path, text := range how.files {
		_ = os.MkdirAll(filepath.Dir(path), 0o700) // the write reports a folder that is missing
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return fmt.Errorf("prepare %s: %w", how.argv[0], err)
		}
	}
	for path, target := range how.links {
		if err := os.Symlink(target, path); err != nil {
			return fmt.Errorf("prepare %s: %w", how.argv[0], err)
		}
	}
	return nil
}

// dialect is one run's conversation with its program. Calls never overlap and
// must not block.
type dialect interface {
	// decode interprets one line of output.
	decode(l line) []Event
	// guide delivers text to the running agent, if it can.
	guide(text string) bool
	// interrupt asks the program to report and exit, if it can.
	interrupt() bool
	// conclude judges a run that ended by itself.
	conclude(exitCode int) verdict
}

// environment returns a copy of the spec's environment without the named variables.
func (s Spec) environment(without ...string) []string {
	env := slices.Clone(s.Env)
	if env == nil {
		env = os.Environ()
	}
	return slices.DeleteFunc(env, func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(without, name)
	})
}

// settingsDir finds a program's own folder: where variable says, or else name in the home folder.
func (s Spec) settingsDir(variable, name string) string {
	env := s.environment()
	return cmp.Or(expand("$"+variable, env), filepath.Join(expand("$HOME", env), name))
}

// folder is where a program with the spec's environment keeps its settings, login and sessions.
func (s Spec) folder(h Home) string {
	if h.VariableIsHome {
		return filepath.Join(s.settingsDir(h.Variable, ""), h.Folder)
	}
	return s.settingsDir(h.Variable, h.Folder)
}
