package confine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"railyard/internal/agent/agentrpc"
	"railyard/internal/store/embedded"
	"railyard/internal/sys/programs"
)

// dropped are the variables that agents and tests get only if `agent.env` names them.
var dropped = []string{"TMUX", "TMUX_PANE", "CLAUDECODE", "SSH_AUTH_SOCK", "GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}

// Environ is this process's environment as agents, setup and tests may see it,
// with `ry` on PATH. keep lets dropped variables through, but never the database's password.
func Environ(keep []string, withhold ...string) []string {
	withhold = append(withhold, embedded.EnvPassword, agentrpc.EnvDir, "PATH")
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(withhold, name) || slices.Contains(dropped, name) && !slices.Contains(keep, name)
	})
	path := os.Getenv("PATH")
	if ry, err := programs.Find("ry"); err == nil {
		path = filepath.Dir(ry) + string(filepath.ListSeparator) + path
	}
	return append(env, "PATH="+path)
}
