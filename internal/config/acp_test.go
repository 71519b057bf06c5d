package config

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/agent"
)

func parseWithBudget(t *testing.T, text string) (*Config, error) {
	const yard = "owner: a\nrepo: .\ntracks: [{name: a, test: none}]\nbudget: {day_usd: 5}\nprices: {m: {input: 1, output: 1}}\n"
	return Parse(filepath.Join(t.TempDir(), FileName), []byte(yard+text))
}

func TestADollarBudgetNeedsAnACPAgentThatReports(t *testing.T) {
	for settings, fault := range map[string]string{
		"runtime: acp, command: opencode acp":                    "",
		"runtime: acp, command: opencode acp, model: unpriced":   "",
		"runtime: acp, command: copilot --acp, model: m":         "",
		"runtime: ACP, command: mine, reports: Cost":             "",
		"runtime: acp, command: mine, reports: tokens, model: m": "",
		"runtime: acp, command: mine, model: m":                  "not known to report.*day_minutes",
		"runtime: acp, command: opencode acp, reports: none":     "not known to report.*day_minutes",
		"runtime: acp, command: copilot --acp":                   "set `model:`.*day_minutes",
		"runtime: acp, command: mine, reports: dollars":          "cost",
		"runtime: acp":                   "`acp` has nothing to run",
		"runtime: claude, reports: cost": "only runtime `acp`",
	} {
		_, err := parseWithBudget(t, "agent: {"+settings+"}")
		if fault == "" {
			require.NoError(t, err, settings)
		} else {
			require.Regexp(t, fault, err, settings)
		}
	}
}

func TestAnotherACPProgramInheritsNeitherModelNorReports(t *testing.T) {
	c, err := parseWithBudget(t, "agent: {runtime: acp, command: copilot --acp, model: m, reports: tokens, fallback: [{command: opencode acp}, {command: copilot --acp --no-color}]}")
	require.NoError(t, err)
	agents := c.Agent.InOrder()
	require.Equal(t, []any{"", agent.ReportsCost}, []any{agents[1].Model, agents[1].Profile().Reports})
	require.Equal(t, "m", agents[2].Model)
}
