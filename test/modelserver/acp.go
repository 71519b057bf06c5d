package modelserver

import (
	"fmt"
	"testing"
)

// ChatModel is the model that OpenCode and Copilot CLI are set up with. OpenCode knows it as "scripted/" + ChatModel.
const ChatModel = "scripted-chat"

// OpenCodeUSD is what OpenCode reckons for one answer, at the prices in its settings.
const OpenCodeUSD = (InputTokens*10 + OutputTokens*50 + CachedTokens*5) / 1e6

// OpenCode returns the path of the pinned OpenCode, or skips the test.
func OpenCode(t testing.TB) string {
	t.Helper()
	return pinned(t, "OpenCode", "opencode-*/bin/opencode")
}

// Copilot returns the path of the pinned Copilot CLI, or skips the test.
func Copilot(t testing.TB) string {
	t.Helper()
	return pinned(t, "Copilot CLI", "@github/copilot-*/copilot")
}

// The user here lets every tool run unasked, which Railyard has to override in a read-only run.
const openCodeSettings = `{
  "autoupdate": false, "share": "disabled", "snapshot": false, "lsp": false, "formatter": false,
  "enabled_providers": ["scripted"], "model": "scripted/%[3]s", "permission": {"bash": {"touch *": "allow"}, "edit": "allow"},
  "provider": {"scripted": {
    "npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "%[1]s/v1", "apiKey": "%[2]s"},
    "models": {"%[3]s": %[4]s, "other": %[4]s}
  }}
}`

const openCodeModel = `{"cost": {"input": 10, "output": 50, "cache_read": 5}, "limit": {"context": 1000000, "output": 8000}}`

// ChatEnv points OpenCode and Copilot CLI at this server and switches off their other traffic. Add PATH and a
// throw-away HOME, and nothing of the user's. Run them only after [OnLoopbackAlone].
func (s *Server) ChatEnv() []string {
	return []string{
		"OPENCODE_CONFIG_CONTENT=" + fmt.Sprintf(openCodeSettings, s.URL, Key, ChatModel, openCodeModel),
		"OPENCODE_DISABLE_AUTOUPDATE=1",
		"OPENCODE_DISABLE_MODELS_FETCH=1",
		"OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
		"OPENCODE_DISABLE_LSP_DOWNLOAD=1",
		"npm_config_offline=true",
		"COPILOT_PROVIDER_BASE_URL=" + s.URL + "/v1",
		"COPILOT_PROVIDER_API_KEY=" + Key,
		"COPILOT_MODEL=" + ChatModel,
		"COPILOT_OFFLINE=true",
		"COPILOT_AUTO_UPDATE=false",
	}
}
