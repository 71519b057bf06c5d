package schedule

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"railyard/internal/config/vault"
	"railyard/internal/rules/bead"
)

// Job is a command to fire again and again.
type Job struct {
	Name  string
	Argv  []string // the program's path is absolute
	Env   []Variable
	Every time.Duration
	Log   string // for a scheduler that keeps no output itself
}

// Variable is one entry of a job's environment.
type Variable struct{ Name, Value string }

// places are the variables that say where things are. None is secret, because a job's file is not secret.
var places = []string{
	"HOME", "RY_HOME", vault.EnvKeyFile, "XDG_STATE_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME",
}

// Environment is what a job needs of this process's: a scheduler's own PATH
// has neither the agents nor the user's toolchains.
func Environment(program string) []Variable {
	var path []string
	for _, dir := range append([]string{filepath.Dir(program)}, filepath.SplitList(os.Getenv("PATH"))...) {
		if filepath.IsAbs(dir) && exists(dir) && !slices.Contains(path, dir) {
			path = append(path, dir)
		}
	}
	env := []Variable{{"PATH", strings.Join(path, string(filepath.ListSeparator))}}
	for _, name := range places {
		if value := os.Getenv(name); value != "" {
			value, _ = filepath.Abs(value)
			env = append(env, Variable{name, value})
		}
	}
	if lang := os.Getenv("LANG"); lang != "" {
		env = append(env, Variable{"LANG", lang})
	}
	return env
}

func (j Job) check() error {
	if j.Every < time.Minute || j.Every%time.Minute != 0 {
		return bead.Invalid("--every takes whole minutes, such as 5m or 2h")
	}
	texts := append([]string{j.Log}, j.Argv...)
	for _, v := range j.Env {
		texts = append(texts, v.Value)
	}
	for _, text := range texts {
		if strings.ContainsFunc(text, unicode.IsControl) {
			return bead.Invalidf("%q has a line break or other control character, which no scheduler's file can hold; rename it", text)
		}
	}
	return nil
}

// Seconds is the interval as systemd and launchd take it.
func (j Job) Seconds() int { return int(j.Every.Seconds()) }
