package e2e

import (
	"fmt"
	"net/http"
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

// providerYard runs the real Claude Code against a scripted provider.
func providerYard(t *testing.T, config string, script func(modelserver.Request) modelserver.Step) (*rig.Yard, *modelserver.Server) {
	t.Helper()
	if testing.Short() {
		t.Skip("heavy: run without -short")
	}
	claude, model := modelserver.Claude(t), modelserver.StartFunc(t, script)
	config += fmt.Sprintf("\nagent: {runtime: claude, command: %q}\nroles: {supervisor: {enabled: false}}", claude)
	return rig.New(t, rig.Options{Env: model.Env(), Config: config}), model
}

// beginThenComplete takes two tool calls over a bead, and tells from the conversation which is next.
func beginThenComplete(r modelserver.Request) modelserver.Step {
	switch {
	case !strings.Contains(r.Text, "echo BEGUN"):
		return modelserver.Step{Shell: `echo BEGUN >> "$RY_BEAD.txt"`}
	case !strings.Contains(r.Text, "ALL DONE"):
		return modelserver.Step{Shell: `ry complete "$RY_BEAD" "ALL DONE"`}
	}
	return modelserver.Step{Text: "Done."}
}

func TestARateLimitPausesTheYardUntilOneProbeIsAnswered(t *testing.T) {
	t.Parallel()
	var limited, probes atomic.Int32
	var limitedAt atomic.Pointer[time.Time]
	bothBegun, answerProbe := make(chan struct{}), make(chan struct{})
	y, _ := providerYard(t, "", func(r modelserver.Request) modelserver.Step {
		step := beginThenComplete(r)
		if r.Turns == 0 {
			return step
		}
		if limited.Load() < 2 {
			if limited.Add(1) == 2 {
				limitedAt.Store(new(time.Now()))
				close(bothBegun)
			}
			return modelserver.Step{Status: http.StatusTooManyRequests, Headers: map[string]string{"retry-after": "8"}, Wait: bothBegun}
		}
		probes.Add(1)
		step.Wait = answerProbe
		return step
	})
	y.Env = append(y.Env, "TZ=Asia/Kathmandu")
	ids := []string{y.Create("first"), y.Create("second")}
	work := y.Spawn("work", "--engines", "2")
	y.Until("a probe asks the model", func() bool { return probes.Load() > 0 })

	alerts := y.Status().Alerts
	require.Len(t, alerts, 1)
	require.Equal(t, alert.RateLimit, alerts[0].Kind)
	local := alerts[0].RetryAt.In(time.FixedZone("", (5*60+45)*60))
	require.Contains(t, y.Ry("status"), local.Format("15:04"))
	y.Until("only the probe runs", func() bool { return y.Status().Beads[bead.Ready] == 1 })
	runs := rig.JSON[[]store.Run](y, "runs")
	require.Len(t, runs, 3)
	require.GreaterOrEqual(t, runs[2].StartedAt.Sub(*limitedAt.Load()), 8*time.Second, "the stated reset is waited for")

	close(answerProbe)
	require.Zero(t, work.Exit(), work.Output())
	for _, id := range ids {
		y.RequireBead(id, bead.Done, 0)
		require.Equal(t, "BEGUN\n", y.Landed(id+".txt"))
		runs := rig.JSON[[]store.Run](y, "runs", id)
		require.Len(t, runs, 2)
		require.Equal(t, runs[0].SessionID, runs[1].SessionID)
		require.InDelta(t, 2**runs[0].CostUSD, *runs[1].CostUSD, 1e-9, "one answer before the pause, and two after it")
	}
	require.Len(t, y.AlertsSent(alert.RateLimit), 1)
	require.Empty(t, y.Status().Alerts)
	require.Regexp(t, `(?s)Pauses.*rate_limit.*alert_cleared`, y.Ry("report"))
}

func TestALogoutRaisesOneAlertAndLeavesTheBeadsAlone(t *testing.T) {
	t.Parallel()
	var loggedIn atomic.Bool
	y, model := providerYard(t, "", func(r modelserver.Request) modelserver.Step {
		if !loggedIn.Load() {
			return modelserver.Step{Status: http.StatusUnauthorized}
		}
		return beginThenComplete(r)
	})
	ids := []string{y.Create("first"), y.Create("second")}
	require.Contains(t, y.Exits(3, "work", "--engines", "2"), "billed per token to the API key in ANTHROPIC_API_KEY")

	// Left alone, Claude Code asks eleven times in three minutes.
	require.Less(t, len(model.Requests()), 4*len(rig.JSON[[]store.Run](y, "runs")))
	alerts := y.AlertsSent(alert.LoggedOut)
	require.Len(t, alerts, 1)
	require.Contains(t, alerts[0], "401")
	for _, id := range ids {
		y.RequireBead(id, bead.Open, 0)
	}
	require.Contains(t, y.Ry("why", ids[0]), "not logged in")

	loggedIn.Store(true)
	y.Ry("work", "--engines", "1")
	require.ElementsMatch(t, ids, y.Landings())
	require.Empty(t, y.Status().Alerts)
}

func TestClaudeIsCappedAtWhatItsBeadHasLeft(t *testing.T) {
	t.Parallel()
	y, model := providerYard(t, "budget: {bead_usd: 0.02}", func(r modelserver.Request) modelserver.Step {
		return modelserver.Step{Shell: fmt.Sprint("echo ", r.Index, " >> endless")}
	})
	id := y.Create("endless")
	require.Contains(t, y.Exits(3, "work", "--engines", "1"), "budget.bead_usd")

	spent := *y.RequireBead(id, bead.Open, 0).CostUSD
	request := spent / float64(len(model.Requests()))
	require.GreaterOrEqual(t, spent, 0.02)
	require.LessOrEqual(t, spent, 0.02+request+1e-9)

	// What paid for a run does not depend on the shell that asks.
	asked := y.Exec("env", "-u", "ANTHROPIC_API_KEY", "ry", "cost")
	require.Contains(t, asked.Stdout, "$0.02")
	require.NotContains(t, asked.Stdout, "API-equivalent")
}

func TestASubscriptionKeepsTheKeyFromTheAgent(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("heavy: run without -short")
	}
	model := modelserver.StartFunc(t, beginThenComplete)
	y := rig.New(t, rig.Options{Env: model.Env()})
	// The wrapper stands for a login, by giving Claude Code a made-up token of a subscription.
	wrapper := filepath.Join(y.Shared, "claude")
	y.Write(wrapper, fmt.Sprintf("#!/bin/sh\necho \"key: $ANTHROPIC_API_KEY\" >> \"$SHARED/keys\"\nCLAUDE_CODE_OAUTH_TOKEN=%s exec %q \"$@\"\n", modelserver.Key, modelserver.Claude(t)))
	y.Configure(rig.Options{Config: fmt.Sprintf("agent: {runtime: claude, command: %q, billing: subscription}", wrapper)})
	id := y.Create("job")
	require.Contains(t, y.Ry("work", "--engines", "1"), "ANTHROPIC_API_KEY is withheld")
	require.Equal(t, []string{"key: "}, y.SharedLines("keys"))

	y.Configure(rig.Options{Config: fmt.Sprintf("agent: {runtime: claude, command: %q}", wrapper)})
	require.Contains(t, y.Exec("env", "-u", "ANTHROPIC_API_KEY", "CLAUDE_CODE_USE_BEDROCK=1", "ry", "doctor").Stdout, "cloud account")

	y.Configure(rig.Options{})
	require.True(t, rig.JSON[[]ops.Cost](y, "cost")[0].APIEquivalent)
	for _, command := range [][]string{{"cost"}, {"runs"}, {"report"}, {"bead", "show", id}} {
		require.Regexp(t, `\$0\.\d+ API-equivalent`, y.Ry(command...))
	}
}

func TestAMissingProgramRaisesOneAlertThatNamesIt(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Config: "agent: {runtime: command, command: no-such-agent --fast}"})
	ids := []string{y.Create("first"), y.Create("second")}
	y.Exits(3, "work", "--engines", "2")
	alerts := y.AlertsSent(alert.NoProgram)
	require.Len(t, alerts, 1)
	require.Contains(t, alerts[0], "no-such-agent")

	y.Configure(rig.Options{})
	y.Ry("work", "--engines", "1")
	for _, id := range ids {
		y.RequireBead(id, bead.Done, 0)
	}
	require.Empty(t, y.Status().Alerts)
}

func TestAMissingProgramHoldsOnlyTheTracksThatUseIt(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Tracks: `[{name: docs, test: "true", agent: {command: ./write-docs.sh}}, {name: api, test: "true"}]`})
	held := y.Create("held", "--track", "docs")
	y.Exits(3, "work", "--engines", "2")
	sound := y.Create("sound", "--track", "api")
	y.Exits(3, "work", "--engines", "2")
	y.RequireBead(sound, bead.Done, 0)
	require.Contains(t, y.Ry("why", held), "write-docs.sh")
}

func TestAMistypedModelRaisesOneAlertAndChargesNobody(t *testing.T) {
	t.Parallel()
	y, _ := providerYard(t, "", func(modelserver.Request) modelserver.Step { return modelserver.Step{Status: http.StatusNotFound} })
	id := y.Create("job")
	require.Contains(t, y.Exits(3, "work", "--engines", "1"), "correct agent.model")
	require.Len(t, y.AlertsSent(alert.NoModel), 1)
	y.RequireBead(id, bead.Open, 0)
}

func TestBillingSpeaksOfTheRunningYardAndCoversCommands(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: `echo "key: $OPENAI_API_KEY" > key; ry complete "$RY_BEAD" done`})
	y.NeedTmux()
	require.Zero(t, y.Exec("env", "OPENAI_API_KEY=made-up-key", "ry", "start", "--engines", "1").Code)
	require.Contains(t, y.Ry("start"), "gets the API key in OPENAI_API_KEY")

	y.Configure(rig.Options{Config: `agent: {runtime: command, command: 'sh "$SHARED/agent.sh"', billing: subscription}`})
	y.Ry("wait", y.Create("job"))
	require.Equal(t, "key: \n", y.Landed("key"))
}

func TestAStreamThatIsAlwaysCutIsOneOutage(t *testing.T) {
	t.Parallel()
	y, _ := providerYard(t, "", func(modelserver.Request) modelserver.Step { return modelserver.Step{Text: "partial", Cut: true} })
	id := y.Create("job")
	y.Spawn("engine", "start")
	y.Until("a probe has failed", func() bool {
		runs := rig.JSON[[]store.Run](y, "runs")
		return len(runs) > 1 && runs[1].EndedAt != nil
	})
	require.Len(t, y.AlertsSent(alert.ProviderDown), 1)
	require.Zero(t, y.Bead(id).Attempts)
}
