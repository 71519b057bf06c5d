package schedule

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"railyard/internal/config/vault"
)

// Variable is one entry of a job's environment.
type Variable struct{ Name, Value string }

// places are the variables that say where things are. None is secret, because a job's file is not secret.
var places = []string{
	"HOME", "RY_HOME", vault.EnvKeyFile, "XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME",
	"CLAUDE_CONFIG_DIR", "CLAUDE_SECURESTORAGE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME", "OPENCODE_CONFIG",
	"AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE",
}

// choices are the variables that choose a provider, a model or the way to reach them. Without them, a job would send the
// code to another provider than the user's shell does.
var choices = []string{
	"ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL", "ANTHROPIC_SMALL_FAST_MODEL",
	"ANTHROPIC_DEFAULT_OPUS_MODEL", "ANTHROPIC_DEFAULT_SONNET_MODEL", "ANTHROPIC_DEFAULT_HAIKU_MODEL",
	"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_SKIP_BEDROCK_AUTH", "ANTHROPIC_BEDROCK_BASE_URL", "AWS_PROFILE", "AWS_REGION", "AWS_DEFAULT_REGION",
	"CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_SKIP_VERTEX_AUTH", "ANTHROPIC_VERTEX_BASE_URL", "ANTHROPIC_VERTEX_PROJECT_ID", "CLOUD_ML_REGION",
	"CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_SKIP_FOUNDRY_AUTH", "ANTHROPIC_FOUNDRY_BASE_URL", "ANTHROPIC_FOUNDRY_RESOURCE",
	"CLAUDE_CODE_USE_ANTHROPIC_AWS", "ANTHROPIC_AWS_BASE_URL", "ANTHROPIC_AWS_WORKSPACE_ID",
	"OPENAI_BASE_URL", "OPENAI_MODEL",
	"GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION", "GEMINI_MODEL",
	"COPILOT_PROVIDER_BASE_URL", "COPILOT_PROVIDER_TYPE", "COPILOT_MODEL", "COPILOT_OFFLINE", "GITHUB_API_URL",
	"HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "all_proxy", "no_proxy",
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
	for _, name := range append([]string{"LANG"}, choices...) {
		if value := os.Getenv(name); value != "" && !holdsLogin(name, value) {
			env = append(env, Variable{name, value})
		}
	}
	return env
}

// Lacking returns those of the names, and of the variables that choose a provider, which are set here and not in the job.
func (j Job) Lacking(names []string) []string {
	names = slices.Compact(slices.Sorted(slices.Values(slices.Concat(names, choices))))
	return slices.DeleteFunc(names, func(name string) bool {
		return os.Getenv(name) == "" || slices.ContainsFunc(j.Env, func(v Variable) bool { return v.Name == name })
	})
}

// holdsLogin reports whether an address has a user's name or a query, either of which may be a secret.
func holdsLogin(name, value string) bool {
	isAddress := strings.HasSuffix(name, "_URL") || strings.HasSuffix(strings.ToUpper(name), "_PROXY")
	return isAddress && strings.ContainsAny(value, "@?")
}
