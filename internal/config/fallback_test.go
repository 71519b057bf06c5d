package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/agent"
)

func TestFallbacksInheritAsTracksDo(t *testing.T) {
	c := parse(t, oneTrack+`agent:
  model: opus
  env: [GH_TOKEN]
  fallback: [{model: sonnet}, {runtime: codex, secrets: {CODEX_API_KEY: openai}}]
roles:
  planner: {model: haiku}
  reviewer: {runtime: gemini}
  dispatch: {fallback: []}`)
	story := func(role Role) (agents []string) {
		for _, a := range c.AgentFor(role, "app").InOrder() {
			agents = append(agents, a.Command+" "+a.Model+" "+a.Env[0])
		}
		return agents
	}
	require.Equal(t, []string{"claude opus GH_TOKEN", "claude sonnet GH_TOKEN", "codex  GH_TOKEN"}, story(RoleDeveloper))
	require.Equal(t, []string{"claude haiku GH_TOKEN", "claude sonnet GH_TOKEN", "codex  GH_TOKEN"}, story(RolePlanner))
	require.Equal(t, []string{"gemini  GH_TOKEN"}, story(RoleReviewer))
	require.Equal(t, []string{"claude opus GH_TOKEN"}, story(RoleDispatch))
	require.Equal(t, []string{"openai"}, c.SecretNames())

	shown, err := c.YAML()
	require.NoError(t, err)
	require.Equal(t, c, parse(t, string(shown)))
}

func TestAFallbackIsCheckedLikeAnyAgent(t *testing.T) {
	for text, want := range map[string]string{
		"budget: {day_usd: 5}\nagent:\n  fallback:\n    - {runtime: codex}": "railyard.yaml:7: codex reports no cost",
		"agent: {fallback: {runtime: command}}":                             "has nothing to run",
		"agent: {fallback: [{model: a, fallback: [{model: b}]}]}":           "no fallback of its own",
		"agent: {fallback: [" + strings.Repeat("{model: a},", 9) + "]}":     "keep it to 8",
		"agent: {fallback: [codex]}":                                        "such as `runtime: …`",
		"agent: {fallback: [{mcp_config: absent.json}]}":                    `mcp_config "absent.json" is not a file`,
	} {
		_, err := Parse("railyard.yaml", []byte(oneTrack+text))
		require.ErrorContains(t, err, want)
	}
}

func TestAModelMayBeSilentForLongerUnlessTheConfigSaysOtherwise(t *testing.T) {
	for limits, want := range map[string][2]time.Duration{
		"{}":                               {2 * time.Minute, 20 * time.Minute},
		"{silence: 5m}":                    {5 * time.Minute, 5 * time.Minute},
		"{silence: 5m, model_silence: 1h}": {5 * time.Minute, time.Hour},
	} {
		l := parse(t, oneTrack+"limits: "+limits).Limits
		require.Equal(t, want, [2]time.Duration{l.Silence.Duration, l.ModelSilence.Duration}, limits)
	}
}

func TestTheFileOfMCPServers(t *testing.T) {
	dir := t.TempDir()
	read := func(text string) ([]agent.MCPServer, error) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "mcp.json"), []byte(text), 0o600))
		c, err := Parse(filepath.Join(dir, FileName), []byte(oneTrack+"agent: {mcp_config: mcp.json}\nroles: {reviewer: {mcp_config: none}, planner: {runtime: codex}}"))
		require.NoError(t, err)
		require.Equal(t, []string{"mcp.json"}, c.MCPFiles())
		withheld, err := c.MCPServers(c.AgentFor(RoleReviewer, "app").MCPConfig)
		require.NoError(t, err)
		require.Empty(t, withheld)
		return c.MCPServers(c.AgentFor(RolePlanner, "app").MCPConfig)
	}
	servers, err := read("\uFEFF" + `{"$schema": "x", "mcpServers": {` + "\r\n" +
		`"db": {"command": "npx", "args": ["-y", "db"], "env": {"Port": 5432}}, "Docs": {"url": "http://127.0.0.1/mcp", "headers": {"X-Key": "${KEY}"}}}}`)
	require.NoError(t, err)
	require.Equal(t, []agent.MCPServer{
		{Name: "Docs", Type: agent.HTTP, URL: "http://127.0.0.1/mcp", Headers: map[string]string{"X-Key": "${KEY}"}},
		{Name: "db", Type: agent.Stdio, Command: "npx", Args: []string{"-y", "db"}, Env: map[string]string{"Port": "5432"}},
	}, servers)

	for text, want := range map[string]string{
		`{"mcpServers": {`:                                             "mcp.json:1",
		`{"servers": {}}`:                                              "lists no MCP servers",
		`{"mcpServers": {"a": {"comand": "x"}}}`:                       `did you mean "command"`,
		`{"mcpServers": {"a.b": {"command": "x"}}}`:                    "cannot name an MCP server",
		`{"mcpServers": {"a": {}}}`:                                    "needs either",
		`{"mcpServers": {"a": {"type": "http", "command": "x"}}}`:      "needs either",
		`{"mcpServers": {"a": {"command": "x", "env": {"A;B": "c"}}}}`: "cannot name a variable",
	} {
		_, err := read(text)
		require.ErrorContains(t, err, want)
	}
}
