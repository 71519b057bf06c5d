package modelserver

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// home is where the test binary started: inside the project, whatever folder
// a test moves to later.
var home, _ = os.Getwd()

// Claude returns the path of the pinned Claude Code, or skips the test.
func Claude(t testing.TB) string {
	t.Helper()
	return pinned(t, "Claude Code", "@anthropic-ai/claude-code-*/claude")
}

// Codex returns the path of the pinned Codex, or skips the test.
func Codex(t testing.TB) string {
	t.Helper()
	return pinned(t, "Codex", "@openai/codex-*/vendor/*/bin/codex")
}

// Gemini returns the path of the pinned Gemini CLI, or skips the test. It needs node on PATH.
func Gemini(t testing.TB) string {
	t.Helper()
	return pinned(t, "Gemini CLI", "@google/gemini-cli/bundle/gemini.js")
}

// pinned never looks on PATH, where the user's own logged-in copy would be.
func pinned(t testing.TB, name, pattern string) string {
	t.Helper()
	for dir := home; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if found, _ := filepath.Glob(filepath.Join(dir, ".tools/agents/node_modules", pattern)); len(found) > 0 {
			return found[0]
		}
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	t.Skipf("%s is not installed for the tests: install Node, then run scripts/install-agents.sh", name)
	return ""
}

// Tests live in the temporary folder, so the sandbox must not leave that open.
// The sandbox mode is a careless user's, which Railyard has to override.
const codexSettings = `model_provider = "scripted"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = {plugins = false, apps = false, daemon_auto_start = false, daemon_updates = false}
sandbox_workspace_write = {exclude_slash_tmp = true, exclude_tmpdir_env_var = true}

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
env_key = "CODEX_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 2
`

const geminiSettings = `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
}`

// configure writes the settings that have no variable.
func (s *Server) configure(t testing.TB) {
	s.Settings = t.TempDir()
	for name, text := range map[string]string{".codex/config.toml": fmt.Sprintf(codexSettings, s.URL), ".gemini/settings.json": geminiSettings} {
		path := filepath.Join(s.Settings, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
}

// Env points all three CLIs at this server and switches off their other traffic.
// Add PATH and a throw-away HOME, and nothing of the user's.
func (s *Server) Env() []string {
	return []string{
		"ANTHROPIC_BASE_URL=" + s.URL,
		"ANTHROPIC_API_KEY=" + Key,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_TELEMETRY=1",
		"DISABLE_AUTOUPDATER=1",
		"DISABLE_ERROR_REPORTING=1",
		"CODEX_HOME=" + filepath.Join(s.Settings, ".codex"),
		"CODEX_API_KEY=" + Key,
		"GEMINI_CLI_HOME=" + s.Settings,
		"GOOGLE_GEMINI_BASE_URL=" + s.URL,
		"GEMINI_API_KEY=" + Key,
	}
}
