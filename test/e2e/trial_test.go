package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/test/modelserver"
	"railyard/test/rig"
)

func TestTheDoctorTriesEachAgentOnce(t *testing.T) {
	t.Parallel()
	claude, _, _ := realAgents(t)
	model := modelserver.StartFunc(t, func(r modelserver.Request) modelserver.Step {
		switch {
		case r.Model == "opsu":
			return modelserver.Step{Status: http.StatusNotFound}
		case r.Turns == 0:
			_, command, _ := strings.Cut(r.Last, "one word:\n\n")
			command, _, _ = strings.Cut(command, "\n")
			return modelserver.Step{Shell: command}
		}
		return modelserver.Step{Text: "Done."}
	})
	y := rig.New(t, rig.Options{Files: map[string]string{"fail.sh": "exit 4"}, Env: model.Env(), Config: fmt.Sprintf(`agent: {%s, model: claude-sonnet-4-5, mcp_config: mcp.json}
roles:
  reviewer: {model: opsu, fallback: [{runtime: command, command: 'ry bead create --title Stray; echo idle'}, {runtime: command, command: 'sh fail.sh'}]}
  dispatch: {runtime: command, command: ./plan.sh}`, claude)})
	y.Write("mcp.json", `{"mcpServers": {}}`)
	y.Write(filepath.Join(homeOf(y), ".claude", "settings.json"), fmt.Sprintf(`{"apiKeyHelper": "echo %s"}`, modelserver.Key))
	plain := y.Exec("env", "-u", "ANTHROPIC_API_KEY", "ry", "doctor").Stdout
	require.Regexp(t, `(?s)✓ agent version +Claude Code 2.*mcp.json lists no server.*billed per token because of apiKeyHelper`, plain)
	require.Empty(t, model.Requests())

	tried := y.Try("doctor", "--agent")
	require.Equal(t, 1, tried.Code, tried.Stdout)
	require.Regexp(t, `(?s)agents \(4\).*costs a few cents`+
		`.*✓ agent run +claude claude-sonnet-4-5 .*ran .ry complete. in \S+ with the model claude-sonnet-4-5, for \$0.0090, billed per token`+
		`.*✗ agent run +claude opsu .*does not know the model`+
		`.*✗ agent run +command .*ended without .ry complete.*idle`+
		`.*✗ agent run +command .*exited with status 4`, strings.Join(strings.Fields(tried.Stdout), " "))
	require.Empty(t, rig.JSON[[]bead.Bead](y, "bead", "list"))
	require.Empty(t, y.Status().Alerts)

	y.Configure(rig.Options{})
	tried = y.Try("doctor", "--agent", "--json")
	require.Zero(t, tried.Code, tried.Stdout)
	require.Contains(t, tried.Stderr, "costs a few cents")
	require.Regexp(t, `^\[.*"agent run","status":"ok"`, tried.Stdout)
	require.Empty(t, y.Landings())
}
