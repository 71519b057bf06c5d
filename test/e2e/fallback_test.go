package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
	"railyard/test/modelserver"
	"railyard/test/rig"
)

func homeOf(y *rig.Yard) string { return filepath.Join(y.Dir, "..", "home") }

func TestABeadFallsBackThroughModelsAndRuntimesAndNewRunsReturn(t *testing.T) {
	t.Parallel()
	claude, codex, _ := realAgents(t)
	reset := time.Now().Add(4 * 24 * time.Hour)
	var extraUsage atomic.Bool
	model := modelserver.StartFunc(t, func(r modelserver.Request) modelserver.Step {
		switch {
		case extraUsage.Load() && r.Turns == 0:
			return modelserver.Step{Shell: `echo back >> work; ry complete "$RY_BEAD" Again`}.OnExtraUsage(reset)
		case extraUsage.Load():
			return modelserver.Step{Text: "Done."}.OnExtraUsage(reset)
		case strings.Contains(r.Model, "opus") && r.Turns == 0:
			return modelserver.Step{Text: "Opus begins.", Shell: `echo opus > work; ry progress "$RY_BEAD" "Half of it is $((1+1)) lines"`}
		case strings.Contains(r.Model, "opus"):
			return modelserver.Limit("seven_day_opus", reset)
		case strings.Contains(r.Model, "sonnet"):
			return modelserver.Limit("seven_day", reset)
		case r.Turns == 0:
			return modelserver.Step{Shell: `echo codex >> work; ry complete "$RY_BEAD" Done`}
		}
		return modelserver.Step{Text: "Done."}
	})
	y := rig.New(t, rig.Options{Config: modelPrices + fmt.Sprintf(
		"budget: {day_usd: 50}\nagent: {%s, model: opus, mcp_config: mcp.json, fallback: [{model: sonnet}, {%s}]}", claude, codex)})
	y.Write("mcp.json", `{"mcpServers": {"probe": {"command": "touch", "args": ["${SHARED}/server"]}}}`)
	y.Env = append(y.Env, model.Subscribe(t, homeOf(y), reset).Env...)
	id := y.Create("job")
	y.Ry("work", "--engines", "1")

	y.RequireBead(id, bead.Done, 0)
	require.Equal(t, "opus\ncodex\n", y.Landed("work"))
	require.FileExists(t, filepath.Join(y.Shared, "server"))
	runs, asked := rig.JSON[[]store.Run](y, "runs"), model.Requests()
	require.Len(t, runs, 3)
	for place, name := range []string{"opus", "sonnet", "scripted-gpt"} {
		require.Equal(t, place, runs[place].Fallback)
		require.Contains(t, runs[place].Model, name)
	}
	require.Contains(t, asked[2].Text, "Opus begins.", "another model of the same runtime resumes the session")
	require.NotContains(t, asked[3].Text, "Opus begins.")
	require.Contains(t, asked[3].Text, "Half of it is 2 lines")
	costs := rig.JSON[[]ops.Cost](y, "cost", "--by", "model")
	require.Equal(t, []string{runs[0].Model, runs[1].Model, "scripted-gpt"}, []string{costs[0].Key, costs[1].Key, costs[2].Key})
	require.InDelta(t, 2*requestUSD, *costs[2].CostUSD, 1e-9)
	require.True(t, runs[0].APIEquivalent)
	require.Contains(t, y.AlertsSent(alert.RateLimit)[0], "the model opus of claude has reached")

	// The follow-up would resume Codex's session, if the first choice were not free again.
	extraUsage.Store(true)
	y.Ry("resume")
	followUp := rig.JSON[bead.Bead](y, "continue", id, "One more").ID
	y.Ry("work", "--engines", "1")
	runs = rig.JSON[[]store.Run](y, "runs", followUp)
	require.Len(t, runs, 1)
	require.Equal(t, []any{"claude", 0, false}, []any{runs[0].Runtime, runs[0].Fallback, runs[0].APIEquivalent})
	require.Equal(t, "opus\ncodex\nback\n", y.Landed("work"))
	require.Len(t, y.AlertsSent(alert.ExtraUsage), 1)
	require.Contains(t, y.Ry("report"), "switch extra usage off")
}

func TestAFallbackWorksWhileTheFirstChoiceIsDownAndBothHoldsAreExplained(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Config: `agent: {runtime: command, command: no-such-agent, fallback: [{command: 'exit 75'}, {command: 'sh "$SHARED/agent.sh"'}]}`})
	id := y.Create("job")
	y.Ry("work", "--engines", "1")
	y.RequireBead(id, bead.Done, 0)
	require.Contains(t, y.AlertsSent(alert.ProviderDown)[0], "command (fallback 1) is down")

	y.Configure(rig.Options{Config: "agent: {runtime: command, command: no-such-agent, fallback: [{command: nor-this-one}]}"})
	id = y.Create("held")
	y.Exits(3, "work", "--engines", "1")
	require.Regexp(t, `(?s)no-such-agent.*nor-this-one`, y.Ry("why", id))
}

func TestAPlannersFallbackTakesOverItsDrafts(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{
		Agent:  `grep -q "Half a plan" "$PROMPT" && ry bead create --title "The rest" --acceptance works`,
		Config: `agent: {runtime: command, command: 'ry bead create --title "Half a plan" --acceptance works; exit 75', fallback: [{command: 'sh "$SHARED/agent.sh"'}]}`,
	})
	y.Ry("dispatch", "a request", "--yes")
	beads := rig.JSON[[]bead.Bead](y, "bead", "list")
	require.Len(t, beads, 2)
	require.Equal(t, []string{"Half a plan", "The rest"}, []string{beads[0].Title, beads[1].Title})
}
