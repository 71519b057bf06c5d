package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
	"railyard/test/rig"
)

func TestManyEnginesCannotAllSpendTheLastDollar(t *testing.T) {
	t.Parallel()
	const agent = `[ -e "$SHARED/raised" ] || exec echo '{"type":"usage","cost_usd":2}'` + "\n" + rig.Finish
	y := rig.New(t, rig.Options{Agent: agent, Config: "budget: {day_usd: 5}"})
	y.NeedTmux()
	y.Write("backlog.yaml", strings.Repeat("- {title: dear}\n", 5))
	y.Ry("bead", "import", "backlog.yaml")
	y.Ry("start", "--engines", "5")
	y.Until("the person is told", func() bool { return len(y.AlertsSent(alert.OverBudget)) > 0 })
	y.Exits(3, "wait")

	require.Len(t, y.Starts(""), 3, "the overshoot is less than one run")
	require.InDelta(t, 6, *rig.JSON[[]ops.Cost](y, "cost", "--by", "day")[0].CostUSD, 1e-9)

	y.Signal("raised")
	y.Configure(rig.Options{Config: "budget: {day_usd: 20}"})
	y.Until("the running yard goes on", func() bool { return y.Status().Beads[bead.Done] == 5 })
	require.Len(t, y.AlertsSent(alert.OverBudget), 1)
	require.Empty(t, y.Status().Alerts)
}

func TestARunMayOutgrowItsShareUntilTheLimitIsLowered(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Config: "budget: {day_usd: 10}"})
	const spend = `echo '{"type":"usage","cost_usd":4}'; `
	charged := func(id string) string {
		return y.Ry("db", "sql", "SELECT bead FROM runs WHERE charged_usd > 4 AND bead = '"+id+"'")
	}
	y.Spawn("yardmaster")
	for range 3 {
		y.Spawn("engine", "start")
	}
	y.AwaitFleet("main", "main", "main")
	id := y.Task("job", spend+"sleep 600")
	y.Until("its share of the budget is topped up", func() bool { return strings.Contains(charged(id), id) })

	y.Configure(rig.Options{Config: "budget: {day_usd: 3}"})
	y.Until("the person is told", func() bool { return len(y.AlertsSent(alert.OverBudget)) > 0 })
	runs := rig.JSON[[]store.Run](y, "runs")
	require.Len(t, runs, 1)
	require.Equal(t, "the run cost $4.00, and the budget leaves it no more", runs[0].Cause)
	y.RequireBead(id, bead.Open, 0)
}

func TestAnAgentStandsStillWhenItsMinutesCannotBeRenewed(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Embedded: true, Agent: `echo $$ > "$SHARED/agent.pid"; sleep 600`, Config: "budget: {day_minutes: 0.15}"})
	y.Create("job")
	work := y.Spawn("work", "--engines", "1")
	database := y.Status().Database.PID
	agent := y.AwaitPID("agent.pid")
	thaw := y.Suspend(database)
	y.Until("the agent has stopped spending", func() bool { return y.ProcessState(agent) != "S" && y.ProcessState(agent) != "R" })
	thaw()
	require.Equal(t, 3, work.Exit(), work.Output())
}

func TestTokensArePricedCappedAndGrouped(t *testing.T) {
	t.Parallel()
	const priced = `agent: {runtime: command, command: 'sh "$SHARED/agent.sh"', model: small}
prices: {small: {input: 2, output: 10, cached: 1}}
`
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Config: priced + "budget: {bead_usd: 3}"})
	epic := y.Create("epic", "--type", "epic")
	id := y.Task("job", `echo $N >> work; [ $N = 1 ] || { finish; exit; }
echo '{"type":"usage","input_tokens":1000000,"output_tokens":100000,"cached_tokens":500000}'; sleep 600`, "--parent", epic)
	require.Contains(t, y.Exits(3, "work", "--engines", "1"), "has spent $3.50 of its $3.00")
	y.RequireBead(id, bead.Open, 0)

	y.Configure(rig.Options{Config: priced + "budget: {bead_usd: 4}"})
	y.Ry("work", "--engines", "1")
	require.Equal(t, "1\n2\n", y.Landed("work"))
	day := rig.JSON[[]store.Run](y, "runs")[0].Day
	for by, key := range map[string]string{"bead": id, "epic": epic, "track": "main", "role": "developer", "phase": "implement", "model": "small", "day": day} {
		c := rig.JSON[[]ops.Cost](y, "cost", "--by", by)[0]
		require.Equal(t, []any{key, 3.5, int64(1000000)}, []any{c.Key, *c.CostUSD, c.InputTokens})
	}
	require.Contains(t, y.Ry("cost"), "$3.50 + 1 run of unknown cost")

	y.Configure(rig.Options{Config: strings.Replace(priced, "model: small", "model: large", 1) + "budget: {day_usd: 1}"})
	require.Contains(t, y.Exits(2, "work"), `model "large" has no price`)
	y.Configure(rig.Options{})
}

func TestMinutesAreSummedOverAgents(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: "sleep 600", Config: "budget: {day_minutes: 0.05}"})
	ids := []string{y.Create("first"), y.Create("second")}
	require.Contains(t, y.Exits(3, "work", "--engines", "2"), "budget.day_minutes")

	require.Len(t, y.Starts(""), 1, "the first run reserved all three seconds")
	require.GreaterOrEqual(t, rig.JSON[[]ops.Cost](y, "cost")[0].Minutes, 0.05)
	for _, id := range ids {
		y.RequireBead(id, bead.Open, 0)
	}
	y.Exits(3, "work")
	require.Len(t, y.AlertsSent(alert.OverBudget), 1, "a scheduled `ry work` does not repeat it")

	y.Configure(rig.Options{Config: "budget: {day_minutes: 100}"})
	require.Len(t, rig.JSON[[]bead.Bead](y, "work", "--dry-run"), 2)
}
