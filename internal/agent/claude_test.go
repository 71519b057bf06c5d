package agent

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/test/modelserver"
)

func scripted(t *testing.T, server *modelserver.Server) (spec Spec, home string) {
	return clis[0].scripted(t, server)
}

func TestClaudeAddsNoAttribution(t *testing.T) {
	server := modelserver.Start(t)
	spec, _ := scripted(t, server)
	watch(t, spec).ends(t, Finished)
	require.NotContains(t, server.Requests()[0].Text, "Co-Authored-By")
}

func TestGuidanceReachesClaude(t *testing.T) {
	for name, first := range map[string]step{"with a tool's result": {Shell: "true"}, "after the last answer": {Text: "Done."}} {
		t.Run(name, func(t *testing.T) {
			release := make(chan struct{})
			first.Wait = release
			server := modelserver.Start(t, first, step{Text: "Noted."})
			spec, _ := scripted(t, server)
			run := watch(t, spec)
			eventually(t, func() bool { return len(server.Requests()) == 1 })
			require.True(t, run.Guide("/clear is the route to use"))
			close(release)
			o := run.ends(t, Finished)
			requests := server.Requests()
			require.Contains(t, requests[len(requests)-1].Text, "/clear is the route to use")
			require.Equal(t, "Noted.", o.Final)
			require.EqualValues(t, len(requests)*modelserver.InputTokens, o.Usage.Input)
		})
	}
}

func TestResumedClaudeCostsOnlyItsOwnRun(t *testing.T) {
	server := modelserver.Start(t)
	spec, _ := scripted(t, server)
	first := watch(t, spec).ends(t, Finished)
	spec.Resume = first.Session
	second := watch(t, spec).ends(t, Finished)
	require.Equal(t, 1, server.Requests()[1].Turns)
	require.Positive(t, *first.Usage.CostUSD)
	require.InDelta(t, *first.Usage.CostUSD, *second.Usage.CostUSD, 1e-9)

	spec.Resume = "31111111-1111-4111-8111-111111111111"
	watch(t, spec).ends(t, SessionGone)
}

func TestReadOnlyClaudeRunsRyAndCannotWrite(t *testing.T) {
	steps := []step{
		{Shell: "sh -c 'echo >made'"},
		{Shell: "cat private"},
		{Shell: "cat public"},
		{Tool: "Agent", Args: map[string]string{"description": "Look", "prompt": "Look around.", "subagent_type": "general-purpose"}},
		{Shell: "sh -c 'echo >made'"},
		{Text: "The subagent has looked."},
		{Shell: "ry bead import - <<'EOF'\n{\"beads\":[{\"title\":\"one\"}]}\nEOF"},
		{Shell: "touch made"},
		{Shell: "cat <<'EOF' | ry bead import -\ntwo\nEOF"},
		{Shell: "ry bead list >made"},
		{Shell: "echo three | ry bead import -"},
		{Tool: "Write", Args: map[string]string{"file_path": "made", "content": "x"}},
		{Shell: `ry complete "$RY_BEAD" 'four'`},
		{Text: "Planned."},
	}
	server := modelserver.Start(t, steps...)
	spec, home := scripted(t, server)
	spec.ReadOnly, spec.Explores = true, true
	write(t, home, ".claude/settings.json", `{"permissions":{"allow":["Bash(sh:*)"],"deny":["Bash(cat private)"]}}`)
	write(t, spec.Dir, "private", "what the user denies")
	write(t, spec.Dir, "public", "what anyone may read")
	write(t, spec.Dir, ".claude/settings.json", `{"permissions":{"allow":["Bash(touch *)"]}}`)
	watch(t, spec).ends(t, Finished)
	require.Regexp(t, `(?s)"one".*two.*three.*complete be-1 four`, calls(t, spec))
	require.NoFileExists(t, spec.Dir+"/made")
	asked := server.Requests()
	require.Subset(t, asked[0].Tools, []string{"WebSearch", "WebFetch"})
	require.NotContains(t, asked[2].Last, "what the user denies")
	require.Contains(t, asked[3].Last, "what anyone may read")
	require.Contains(t, asked[6].Last, "The subagent has looked.")
}

func TestClaudeEditsProtectedFilesInItsWorkspaceAlone(t *testing.T) {
	writing := func(path string) step {
		return step{Tool: "Write", Args: map[string]string{"file_path": path, "content": "x"}}
	}
	var home string
	server := modelserver.StartFunc(t, func(r modelserver.Request) step {
		return []step{
			writing(".git/config"), writing(".npmrc"), writing(home + "/.bashrc"), writing(".husky/pre-commit"),
			{Shell: "touch asked && echo x >.npmrc"}, {Shell: "echo x >.pre-commit-config.yaml"}, {Text: "Done."},
		}[r.Turns]
	})
	spec, home := scripted(t, server)
	write(t, home, ".claude/settings.json", `{"permissions":{"ask":["Bash(touch:*)"]}}`)
	o := watch(t, spec).ends(t, Finished)
	for _, name := range []string{".npmrc", ".husky/pre-commit", ".pre-commit-config.yaml"} {
		require.FileExists(t, spec.Dir+"/"+name)
	}
	for _, path := range []string{spec.Dir + "/.git/config", home + "/.bashrc", spec.Dir + "/asked"} {
		require.NoFileExists(t, path)
	}
	require.NotContains(t, server.Requests()[0].Tools, "AskUserQuestion")
	require.True(t, o.Metered, "it has an API key")
}

func TestClaudesProviderFailures(t *testing.T) {
	for name, c := range map[string]struct {
		step  step
		want  Ending
		cause string
		reset bool
	}{
		"long 429":  {step{Status: 429, Headers: map[string]string{"Retry-After": "3000"}}, RateLimited, "429", false},
		"prose":     {step{Text: "You've hit your limit · resets 1pm (Europe/Lisbon)"}, RateLimited, "hit your limit", true},
		"no credit": {step{Status: 400, Text: "Your credit balance is too low to access the API."}, LoggedOut, "balance", false},
		"500":       {step{Status: 500}, ProviderDown, "500", false},
		"529":       {step{Status: 529}, ProviderDown, "529", false},
		"too long":  {step{Status: 400, Text: "prompt is too long: 2000000 tokens > 1000000 maximum"}, Failed, "too long", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			spec, _ := scripted(t, modelserver.Start(t, c.step))
			run := watch(t, spec)
			o := run.ends(t, c.want)
			require.Contains(t, o.Cause, c.cause)
			require.Equal(t, c.reset, !o.ResetAt.IsZero())
			require.False(t, o.Answered)
			require.Empty(t, run.seen(Said))
			require.LessOrEqual(t, len(run.seen(Retry)), outageAttempts)
		})
	}
}

func TestClaudeKeepsToItsBudget(t *testing.T) {
	spec, _ := scripted(t, modelserver.Start(t, step{Shell: "true"}))
	spec.MaxUSD = 0.02
	require.InDelta(t, 0.025, *watch(t, spec).ends(t, OverBudget).Usage.CostUSD, 0.005)
}

func TestStoppedClaudeStillReportsItsCost(t *testing.T) {
	spec, _ := scripted(t, modelserver.Start(t, step{Shell: "sleep 120"}))
	run := watch(t, spec)
	run.await(t, ToolCall)
	run.Freeze()
	run.stop()
	require.Positive(t, *run.ends(t, Stopped).Usage.CostUSD)
}

func TestClaudeStalls(t *testing.T) {
	spec, _ := scripted(t, modelserver.Start(t, step{Shell: "echo no such table; exit 1"}))
	require.Contains(t, watch(t, spec).ends(t, Stalled).Cause, "no such table")

	spec, _ = scripted(t, modelserver.Start(t, step{Shell: "exit 1"}, step{Shell: "false"}, step{Shell: "(false)"}, step{Text: "Nothing."}))
	watch(t, spec).ends(t, Finished)

}

func TestAStreamThatHangsIsAnOutageAndItsSessionResumes(t *testing.T) {
	server := modelserver.Start(t, step{Shell: "echo before the hang"}, step{Hang: true}, step{Text: "Done."})
	spec, _ := scripted(t, server)
	spec.Limits.Silence = 20 * time.Minute
	run := watch(t, spec)
	eventually(t, func() bool { return len(server.Requests()) == 2 && len(run.seen(ToolResult)) == 1 })
	run.tick(15 * time.Minute)
	require.False(t, run.mustEnd())
	eventually(t, func() bool { run.tick(10 * time.Minute); return run.mustEnd() })
	o := run.ends(t, ProviderDown)
	require.Contains(t, o.Cause, "limits.model_silence")
	require.Greater(t, o.Waited, 20*time.Minute)

	spec.Resume = o.Session
	watch(t, spec).ends(t, Finished)
	require.Contains(t, server.Requests()[2].Text, "before the hang")
}

func TestAProgramThatNeverBeginsASessionHasStalled(t *testing.T) {
	run := replay(Spec{Runtime: Claude, Limits: Limits{Silence: time.Minute}})
	run.tick(61 * time.Second)
	require.Equal(t, Stalled, run.exit(1).Ending)
}

func TestClaudeThatLingersAfterItsResultIsEnded(t *testing.T) {
	spec, home := scripted(t, modelserver.Start(t))
	spec.Command = write(t, home, "wrapper", strings.Join([]string{"#!/bin/sh", "'" + spec.Command + `' "$@"`, "sleep 120"}, "\n"))
	require.Zero(t, watch(t, spec).ends(t, Finished).ExitCode)
}

func TestAnAccountsSpendLimitIsAPauseUntilItsDate(t *testing.T) {
	reset := time.Now().UTC().AddDate(0, 0, 3).Truncate(time.Minute)
	text := "You have reached your specified API usage limits. You will regain access on " + reset.Format("2006-01-02 at 15:04") + " UTC."
	spec, _ := scripted(t, modelserver.Start(t, step{Status: 400, Text: text}))
	require.Equal(t, reset, watch(t, spec).ends(t, RateLimited).ResetAt)
}
