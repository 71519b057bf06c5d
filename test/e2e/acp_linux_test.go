package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/test/dolttest"
	"railyard/test/modelserver"
	"railyard/test/rig"
)

func TestOpenCodeAndCopilotLandBeadsFromTheSandbox(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("heavy: run without -short")
	}
	opencode, copilot := modelserver.OpenCode(t), modelserver.Copilot(t)
	if !modelserver.OnLoopbackAlone(t, append(os.Environ(), "RY_TEST_BIN="+dolttest.Bin())...) {
		return
	}
	model := modelserver.StartFunc(t, func(r modelserver.Request) modelserver.Step {
		if r.Turns > 0 {
			return modelserver.Step{Text: "Done."}
		}
		return modelserver.Step{Shell: `echo "$RY_BEAD_TITLE $(cat ~/.local/share/opencode/auth.json ~/.copilot/config.json 2>/dev/null | grep -o 'mine-[a-z]*')" >> chain; ry complete "$RY_BEAD" Linked`}
	})
	y := sandboxed(t, rig.Options{
		Env: model.ChatEnv(), Embedded: true,
		Config: "budget: {day_usd: 50}\nprices: {scripted-chat: {input: 10, output: 100, cached: 5}}",
		Tracks: fmt.Sprintf(`[{name: a, test: "true", agent: {runtime: acp, command: "%s acp"}}, {name: b, test: "true", agent: {runtime: acp, command: %q, model: scripted-chat}}]`, opencode, copilot),
	})
	home := y.Exec("sh", "-c", `printf %s "$HOME"`).Stdout
	y.Write(filepath.Join(home, ".local/share/opencode/auth.json"), `{"other": {"type": "api", "key": "mine-opencode"}}`)
	y.Write(filepath.Join(home, ".config/opencode/.gitignore"), "node_modules\n") // as after its first start
	y.Write(filepath.Join(home, ".copilot/config.json"), `{"firstLaunchAt": "2030-01-01T00:00:00.000Z", "trustedFolders": ["/mine-copilot"]}`)
	first := y.Create("first", "--track", "a")
	second := y.Create("second", "--track", "b", "--blocked-by", first)
	y.Ry("work", "--engines", "1")

	require.Equal(t, []string{first, second}, y.Landings())
	require.Equal(t, "first mine-opencode\nsecond mine-copilot\n", y.Landed("chain"), "each sees its own login alone")
	runs := rig.JSON[[]store.Run](y, "runs")
	require.Len(t, runs, 2)
	require.InDelta(t, 2*modelserver.OpenCodeUSD, *runs[0].CostUSD, 1e-9)
	require.InDelta(t, 2*requestUSD, *runs[1].CostUSD, 1e-9)
	require.False(t, runs[0].APIEquivalent)
	require.Contains(t, y.Ry("logs", first), "→ execute echo")
	require.NoFileExists(t, filepath.Join(home, ".local/share/opencode/opencode.db"))
}

// imitatedACP meets an outage and finishes its bead once it is resumed, or with the argument "limited" meets a rate limit.
const imitatedACP = `#!/bin/sh
say() { printf '{"jsonrpc":"2.0",%s}\n' "$1"; }
update() { say '"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":'"$1"'}}'; }
read -r _; say '"id":1,"result":{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}'
read -r open; say '"id":2,"result":{"sessionId":"s"}'
read -r _
[ "$1" != limited ] || { say '"id":3,"error":{"code":-32603,"message":"Rate limit reached. Please retry in 2h."}'; exit; }
update '"agent_message_chunk","content":{"type":"text","text":"Working."}'
case $open in
*session/load*) total=3 end='"result":{"stopReason":"end_turn"}'; touch done; ry complete "$RY_BEAD" Done >&2 ;;
*) total=1 end='"error":{"code":-32603,"message":"503 Service Unavailable"}' ;;
esac
update '"usage_update","used":1,"size":2,"cost":{"amount":'$total',"currency":"USD"}'
say '"id":3,'"$end"
`

func TestALimitHoldsOneACPProgramAndAResumedRunCostsItsOwnPart(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{})
	program := filepath.Join(y.Shared, "agent")
	y.Write(program, imitatedACP)
	y.Configure(rig.Options{Config: "budget: {bead_usd: 9}", Tracks: fmt.Sprintf(
		`[{name: a, test: "true", agent: {runtime: acp, command: "%s limited", reports: cost}}, {name: b, test: "true", agent: {runtime: acp, command: %[1]q, reports: cost}}]`, program)})
	held := y.Create("held", "--track", "a")
	y.Spawn("yardmaster")
	y.Spawn("engine", "start", "--track", "a")
	y.Until("the first program is held", func() bool { return len(y.AlertsSent(alert.RateLimit)) > 0 })

	free := y.Create("free", "--track", "b")
	y.Spawn("engine", "start", "--track", "b")
	y.AwaitStatus(free, bead.Done)
	y.RequireBead(held, bead.Open, 0)
	runs := rig.JSON[[]store.Run](y, "runs", free)
	require.Len(t, runs, 2)
	require.Equal(t, []float64{1, 2}, []float64{*runs[0].CostUSD, *runs[1].CostUSD})
}
