package e2e

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/test/modelserver"
	"railyard/test/rig"
)

// At these prices, one scripted request of Codex or Gemini CLI costs requestUSD.
const (
	modelPrices = "prices: {scripted-gpt: {input: 10, output: 100, cached: 5}, gemini-2.5-pro: {input: 10, output: 100, cached: 5}}\n"
	requestUSD  = 0.021
)

// realAgents returns the settings that choose each real CLI.
func realAgents(t *testing.T) (claude, codex, gemini string) {
	if testing.Short() {
		t.Skip("heavy: run without -short")
	}
	return fmt.Sprintf("runtime: claude, command: %q", modelserver.Claude(t)),
		fmt.Sprintf("runtime: codex, command: %q, model: scripted-gpt", modelserver.Codex(t)),
		fmt.Sprintf("runtime: gemini, command: %q, model: gemini-2.5-pro", modelserver.Gemini(t))
}

func TestAChainLandsAcrossAllThreeCLIs(t *testing.T) {
	t.Parallel()
	claude, codex, gemini := realAgents(t)
	model := modelserver.StartFunc(t, func(r modelserver.Request) modelserver.Step {
		if r.Turns > 0 {
			return modelserver.Step{Text: "Done."}
		}
		return modelserver.Step{Shell: `echo "$RY_BEAD_TITLE" >> chain && git add chain && git commit -qm "Add a link" && ry complete "$RY_BEAD" "Linked"`}
	})
	y := rig.New(t, rig.Options{Env: model.Env(), Config: modelPrices + "budget: {day_usd: 50}", Tracks: fmt.Sprintf(
		`[{name: a, test: "true", agent: {%s}}, {name: b, test: "true", agent: {%s}}, {name: c, test: "true", agent: {%s}}]`, claude, codex, gemini)})
	first := y.Create("claude", "--track", "a")
	second := y.Create("codex", "--track", "b", "--blocked-by", first)
	third := y.Create("gemini", "--track", "c", "--blocked-by", second)
	doctor := y.Ry("doctor")
	require.Regexp(t, `(?s)runtime codex uses .*runtime gemini uses .*in CODEX_API_KEY.*in GEMINI_API_KEY`, doctor)
	y.Ry("work", "--engines", "1")

	require.Equal(t, []string{first, second, third}, y.Landings())
	require.Equal(t, "claude\ncodex\ngemini\n", y.Landed("chain"))
	runs := rig.JSON[[]store.Run](y, "runs")
	require.Len(t, runs, 3)
	for i, runtime := range []string{"claude", "codex", "gemini"} {
		require.Equal(t, runtime, runs[i].Runtime)
		require.NotEmpty(t, runs[i].SessionID)
		require.EqualValues(t, 2*modelserver.InputTokens, runs[i].InputTokens)
		require.Contains(t, y.Ry("logs", runs[i].ID), "Add a link")
	}
	require.InDelta(t, 2*requestUSD, *runs[1].CostUSD, 1e-9)
	require.InDelta(t, 2*requestUSD, *runs[2].CostUSD, 1e-9)
}

func TestReadOnlyPhasesAreHandedInAsFinalMessages(t *testing.T) {
	t.Parallel()
	_, codex, gemini := realAgents(t)
	const research = "# Task Understanding\na\n# Key Findings\nb\n# Relevant Code\nc\n"
	model := modelserver.Start(t,
		modelserver.Step{Text: research},
		modelserver.Step{Text: research + "# Recommendations\nd"},
		// Codex can reach `ry`, and what it hands in that way stands.
		modelserver.Step{Shell: "ry complete $RY_BEAD 'It is small' --verdict simple"},
		modelserver.Step{Text: "Verdict: complex"},
		modelserver.Step{Shell: "ry doc put $RY_BEAD plan - <<'EOF'\n# Overview\no\n# Subtasks\n1. Write the file\nEOF"},
		modelserver.Step{Text: "The plan is in."},
		modelserver.Step{Text: "It looks good to me."},
		modelserver.Step{Text: "Verdict: approve\n\nIt meets the criteria."})
	y := rig.New(t, rig.Options{Env: model.Env(), Config: modelPrices + fmt.Sprintf("roles: {researcher: {%s}, planner: {%[1]s}, reviewer: {%s}}", codex, gemini)})
	id := y.Create("Add a file", "--workflow", "auto")
	y.Ry("work", "--engines", "1")

	y.RequireBead(id, bead.Done, 0)
	runs := rig.JSON[[]store.Run](y, "runs", id)
	var story []string
	for _, r := range runs {
		story = append(story, strings.TrimSpace(fmt.Sprint(r.Phase, " ", r.Status, " ", r.Verdict)))
	}
	require.Equal(t, []string{
		"research unfinished", "research completed", "decide completed simple", "plan completed", "implement completed", "qa unfinished", "qa completed approve",
	}, story)
	for _, i := range []int{0, 5} {
		require.Contains(t, runs[i].Cause, "final message was refused")
		require.Equal(t, runs[i].SessionID, runs[i+1].SessionID)
		require.InDelta(t, requestUSD, *runs[i+1].CostUSD, 1e-9, "a resumed run costs only its own request")
	}
	require.NotEqual(t, runs[1].SessionID, runs[2].SessionID)
	asked := model.Requests()
	require.Contains(t, asked[0].Last, "Make your final message the whole document")
	require.Contains(t, asked[1].Last, "lacks a section: Recommendations")
	require.Contains(t, asked[7].Last, "must state one verdict")
	require.Contains(t, y.Ry("doc", "show", id, "research"), "Recommendations")
	require.Contains(t, y.Ry("step", "list", id), "Write the file")
	require.Contains(t, y.Ry("doc", "show", id, "qa"), "It meets the criteria.")
}

func TestCodexPlansSupervisesAndKeepsToABudget(t *testing.T) {
	t.Parallel()
	_, codex, _ := realAgents(t)
	var mu sync.Mutex
	var steps []modelserver.Step
	script := func(next ...modelserver.Step) { mu.Lock(); steps = next; mu.Unlock() }
	model := modelserver.StartFunc(t, func(r modelserver.Request) (step modelserver.Step) {
		if strings.Contains(r.Text, "You are the supervisor") {
			return []modelserver.Step{{Shell: `ry bead retry "$RY_BEAD" --note "Use the headings"`}, {Text: "Retried."}}[r.Turns]
		}
		mu.Lock()
		defer mu.Unlock()
		step = steps[0]
		if len(steps) > 1 {
			steps = steps[1:]
		}
		return step
	})
	options := rig.Options{Env: model.Env(), Config: modelPrices + fmt.Sprintf("agent: {%s}\nworkflow: {default: simple}\nlimits: {attempts: 1, cycles: 2}\n", codex)}
	y := rig.New(t, options)

	plan := func(beads string) modelserver.Step {
		return modelserver.Step{Text: "Here it is:\n```yaml\nbeads:\n" + beads + "\n```\nGood luck."}
	}
	script(plan("- {title: Login, track: absent}"), plan("- {title: Login}\n- {title: Extra}"), plan("- {title: Login, acceptance: It works.}"))
	planned := rig.JSON[[]bead.Bead](y, "dispatch", "add login", "--yes")
	require.Len(t, planned, 1)
	require.Equal(t, "It works.", planned[0].Acceptance)
	require.Empty(t, rig.JSON[[]bead.Bead](y, "bead", "list", "--status", "draft"))
	require.Regexp(t, `final message was refused: .*absent`, model.Requests()[1].Last)
	require.Equal(t, 2, model.Requests()[2].Turns, "one session mends the plan")

	// A message that is never mended ends as a stall, and the supervisor's retry
	// meets an agent that never stops.
	id := planned[0].ID
	script(modelserver.Step{Text: "No."}, modelserver.Step{Text: "Still no."}, modelserver.Step{Shell: "true"})
	options.Config += "budget: {bead_usd: 0.15}"
	y.Configure(options)
	y.Exits(3, "work", "--engines", "1")
	runs := rig.JSON[[]store.Run](y, "runs", id)
	require.Len(t, runs, 4)
	require.Regexp(t, `limits.cycles.*lacks a section`, runs[1].Cause)
	require.Equal(t, bead.Supervise, runs[2].Phase)
	require.NotEqual(t, runs[1].SessionID, runs[3].SessionID)
	require.Contains(t, runs[3].Cause, "the budget leaves it no more")
}
