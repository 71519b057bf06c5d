package modelserver

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// home is where the test binary started: inside the project, whatever folder
// a test moves to later.
var home, _ = os.Getwd()

// Claude returns the path of the pinned Claude Code, or skips the test. It
// never looks on PATH, where the user's own logged-in copy would be.
func Claude(t testing.TB) string {
	t.Helper()
	platform := runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	for dir := home; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, libc := range []string{"", "-musl"} {
			path := filepath.Join(dir, ".tools/agents/node_modules/@anthropic-ai/claude-code-"+platform+libc, "claude")
			if _, err := os.Stat(path); err == nil {
				return path
			}
		}
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	t.Skip("Claude Code is not installed for the tests: install Node, then run scripts/install-agents.sh")
	return ""
}
