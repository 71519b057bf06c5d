package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/bead"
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
