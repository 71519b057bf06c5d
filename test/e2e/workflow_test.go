package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
	"railyard/test/modelserver"
	"railyard/test/rig"
)

const (
	researchDoc = "# task understanding\nx\n## KEY FINDINGS\nThe cache is cold.\n## Relevant Code\nx\n### Recommendations\nx\n"
	planDoc     = "## Overview\nWarm it.\n## Subtasks\n1. Add the cache\n2. Test it\n"
)

// phased is an agent that first runs a script, in which $K counts the runs of
// its bead's phase from 1, and then hands in what the phase needs, with $VERDICT.
func phased(script string) string {
	return `K=$(grep -c "^$RY_BEAD $RY_PHASE " "$SHARED/starts"); VERDICT=approve
put() { printf "$2" | ry doc put "$RY_BEAD" "$1"; }
` + script + fmt.Sprintf(`
case $RY_PHASE in
research) put research %q; VERDICT= ;;
plan) put plan %q"$MORE"; VERDICT= ;;
implement) echo "run $K" >> "$RY_BEAD.txt"; VERDICT= ;;
esac
ry complete "$RY_BEAD" "$RY_PHASE summary $K" --verdict "$VERDICT"`, researchDoc, planDoc)
}

func phasesOf(starts []rig.Start) string {
	var phases []string
	for _, s := range starts {
		phases = append(phases, string(s.Phase))
	}
	return strings.Join(phases, " ")
}

func TestAComplexBeadPassesItsGatesAndComesBackFromQA(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{
		Files:  map[string]string{"planner.md": "\ufeffPlan in haiku.\r\n", "persona.md": "You are frugal."},
		Config: "workflow: {default: complex, gates: [research, plan, merge]}\nroles: {planner: {prompt_file: planner.md}, reviewer: {persona_file: persona.md}}",
		Agent: phased(`echo '{"type":"usage","cost_usd":0.25}'
case $RY_PHASE$K in
research1) echo stray > stray; put research '# Key Findings' 2> "$SHARED/refused"; ry complete "$RY_BEAD" early 2>> "$SHARED/refused"; put plan x 2>> "$SHARED/refused" ;;
plan1) ry say "$RY_BEAD" "Will do."; put scratchpad "Mind the lock." ;;
plan-review1) VERDICT=revise ;;
plan[23]) MORE='3. Document it' ;;
implement1) put scratchpad "The lock is fine."; ry step set "$RY_BEAD" 1 --status done; ry progress "$RY_BEAD" "half" --remaining "the test" --evidence "it builds" ;;
qa1) VERDICT=implement; put qa "The test is missing." ;;
esac`),
	})
	id := y.Create("Warm the cache", "--acceptance", "It is warm")
	watch := y.Spawn("watch", id, "--interval", "0.1")
	y.Until("the watch has begun", func() bool { return watch.Output() != "" })
	y.Ry("say", id, "@Planner keep it small")

	y.Exits(3, "work", "--engines", "1")
	require.Equal(t, bead.GateResearch, y.RequireBead(id, bead.Review, 0).Gate)
	require.Equal(t, researchDoc, y.Ry("doc", "show", id, "Research"))
	for _, want := range []string{"Task Understanding, Relevant Code, Recommendations", "needs its document first", "may not write the plan"} {
		require.Contains(t, y.Read(filepath.Join(y.Shared, "refused")), want)
	}
	require.Contains(t, y.Ry("bead", "show", id), "set aside in refs/")
	require.Contains(t, y.Ry("why", id), "ry approve")

	y.Spawn("engine", "start", "--track", "main")
	y.Spawn("yardmaster")
	y.Ry("approve", id)
	require.Equal(t, bead.GatePlan, y.AwaitStatus(id, bead.Review).Gate)
	y.Ry("reject", id, "--reason", "name the files")
	y.AwaitStatus(id, bead.Review)
	require.Contains(t, y.Exits(1, "approve", id, "--version", "2"), "now holds 3")
	y.Ry("approve", id, "--version", "3")
	waiting := y.AwaitStatus(id, bead.Review)
	require.Equal(t, bead.GateMerge, waiting.Gate)
	diff := y.Ry("bead", "show", id, "--diff")
	require.Contains(t, diff, "+run 1\n+run 2\n")
	y.Ry("approve", id, "--commit", waiting.Commit[:8])
	require.Zero(t, watch.Exit())

	require.Equal(t, []string{id}, y.Landings())
	require.Empty(t, y.Landed("stray"))
	require.Equal(t, diff, y.Ry("bead", "show", id, "--diff"))
	starts := y.Starts(id)
	require.Equal(t, "research plan plan-review plan plan implement qa implement qa", phasesOf(starts))
	require.NotContains(t, starts[0].Prompt, "keep it small")
	for i, wanted := range [][]string{
		{"You are the researcher", "It is warm", "ask yourself"},
		{"Plan in haiku.\n", "The cache is cold.", "keep it small", "ry doc put " + id + " plan"},
		{"You are frugal.", "1. [pending] Add the cache"},
		{"plan-review summary 1", "Will do."},
		{"name the files"},
		{"3. [pending] Document it", "Mind the lock.", "ry step set"},
		{"+run 1", "1. [done] Add the cache", "implement summary 1"},
		{"The test is missing.", "Mind the lock.", "The lock is fine."},
	} {
		for _, want := range wanted {
			require.Contains(t, starts[i].Prompt, want, "run %d", i+1)
		}
	}

	d := rig.JSON[ops.Detail](y, "bead", "show", id)
	require.Equal(t, []any{bead.Returns{Implement: 1}, workflow.Approve, "the test", "it builds"}, []any{d.Returns, d.Verdict, d.Remaining, d.Evidence})
	require.Len(t, d.Phases, 9)
	require.Equal(t, workflow.Revise, d.Phases[2].Verdict)
	require.NotNil(t, d.Phases[8].EndedAt)
	require.Equal(t, workflow.Step{ID: 1, Title: "Add the cache", Status: workflow.Done, Owner: workflow.Executor, Iteration: 6, Earned: true}, d.Steps[0])
	require.Len(t, rig.JSON[[]workflow.Step](y, "step", "list", id, "--iteration", "2"), 2)
	require.Equal(t, planDoc, y.Ry("doc", "show", id, "plan", "--version", "1"))
	require.Regexp(t, `plan +3 +planner +5`, y.Ry("doc", "list", id))
	require.Contains(t, y.Ry("bead", "show", id), "complex: research → plan → plan-review → implement → qa")
	for _, want := range []string{"qa → implement", "step 1 is done", "plan-review: revise", "Will do.", "$2.25 so far"} {
		require.Contains(t, watch.Output(), want)
	}
}

func TestAKillInAnyPhaseResumesInThatPhase(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: phased(`
if [ "$K" = 1 ]; then echo "$RY_PHASE" > "left-by-$RY_PHASE"; : > "$SHARED/in-$RY_PHASE"; exec sleep 600; fi
[ "$RY_PHASE" != decide ] || VERDICT=complex`)})
	id := y.Create("Warm the cache", "--workflow", "auto")
	y.Spawn("yardmaster")
	for _, phase := range bead.Phases {
		engine := y.Spawn("engine", "start", "--track", "main")
		y.AwaitFile("in-" + string(phase))
		require.NoError(t, engine.Process.Kill())
		engine.Exit()
	}
	y.Spawn("engine", "start", "--track", "main")
	y.AwaitStatus(id, bead.Done)

	y.RequireBead(id, bead.Done, 0)
	require.Equal(t, "research research decide decide plan plan plan-review plan-review implement implement qa qa", phasesOf(y.Starts(id)))
	require.Equal(t, "README\n"+id+".txt\nleft-by-implement", y.Git("-C", y.Repo, "ls-tree", "--name-only", y.Branch))
}

func TestTheEngineFollowsStepsNextActionsAndLimits(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{
		Config: "limits: {cycles: 1, attempts: 1, iterations: 8}\nroles: {researcher: {timeout: 1s}}",
		Agent: phased(`step() { ry step set "$RY_BEAD" "$1" --status "$2"; }
case "$RY_BEAD_TITLE $RY_PHASE$K" in
"stepwise implement"[12]) step "$K" done; exit ;;
"stuck implement1") for status in failed failed failed doing; do step 2 $status; done > "$SHARED/stuck" 2>&1 ;;
"stuck qa"*) VERDICT=implement ;;
"replan implement1") exec ry progress "$RY_BEAD" "no such cache" --next replan ;;
"ask implement1") exec ry say "$RY_BEAD" --ask "Which cache?" ;;
"ask implement2") exec ry progress "$RY_BEAD" "Which size?" --next ask_user ;;
"stop implement1") exec ry progress "$RY_BEAD" "it is warm already" --next stop ;;
"endless implement"*) step "$K" done; exit ;;
"slow research1") exec sleep 600 ;;
esac`),
	})
	y.Write("plan.md", "\ufeff"+strings.ReplaceAll(planDoc, "\n", "\r\n"))
	y.Write("long.md", planDoc+strings.Repeat("1. More\n", 10))
	planned := func(title, plan string) string { return y.Create(title, "--workflow", "simple", "--plan-file", plan) }
	stepwise, stuck, replan := planned("stepwise", "plan.md"), planned("stuck", "plan.md"), planned("replan", "plan.md")
	ask, stop, endless := y.Create("ask"), y.Create("stop"), planned("endless", "long.md")
	slow := y.Create("slow", "--workflow", "simple")
	y.Exits(3, "work", "--engines", "3")

	y.RequireBead(stepwise, bead.Done, 0)
	require.Equal(t, "implement implement implement qa", phasesOf(y.Starts(stepwise)))
	require.Contains(t, y.RequireBead(stuck, bead.Blocked, 0).Reason, "gone back to implement 2 times")
	require.Contains(t, y.Read(filepath.Join(y.Shared, "stuck")), "step 2 has failed 3 times")
	require.Contains(t, y.Starts(stuck)[1].Prompt, "2. [failed] Test it")
	require.Equal(t, "implement plan implement qa", phasesOf(y.Starts(replan)))
	require.Contains(t, y.Starts(replan)[1].Prompt, "no such cache")
	require.Contains(t, y.RequireBead(stop, bead.Blocked, 0).Reason, "it is warm already")
	require.Contains(t, y.RequireBead(endless, bead.Blocked, 0).Reason, "8 runs (limits.iterations)")
	require.Contains(t, y.RequireBead(slow, bead.Blocked, 1).Reason, "timed out after 1s (roles.researcher.timeout)")
	require.Contains(t, y.Exits(3, "watch", stop, "--quiet"), "blocked")

	for _, talk := range [][2]string{{"Which cache?", "The big one"}, {"Which size?", "One gigabyte"}} {
		require.Contains(t, y.RequireBead(ask, bead.Blocked, 0).Reason, talk[0])
		require.Contains(t, y.Ry("why", ask), "ry say "+ask)
		y.Ry("say", ask, talk[1])
		y.Exits(3, "work", "--engines", "1")
	}
	y.RequireBead(ask, bead.Done, 0)
	require.Regexp(t, `(?s)Which cache.*The big one.*Which size.*One gigabyte`, y.Starts(ask)[2].Prompt)

	y.Ry("bead", "update", stuck, "--phase", "plan")
	require.Equal(t, bead.Plan, y.RequireBead(stuck, bead.Open, 0).Phase)
	require.Len(t, rig.JSON[[]store.Document](y, "doc", "list", stuck), 4, "the plan and three reports")

	y.Write(filepath.Join(strings.TrimSpace(y.Ry("workspace", "path", stuck)), "mended"), "by hand\n")
	y.Ry("bead", "update", stuck, "--phase", "qa")
	require.Contains(t, y.Ry("bead", "show", stuck, "--diff"), "+by hand")
}

func TestAFullReviewQueueHoldsBackNewBeads(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: phased(""), Config: "workflow: {gates: [research], max_review: 1}"})
	epic := y.Create("epic", "--type", "epic", "--workflow", "simple")
	first, second := y.Create("first", "--parent", epic), y.Create("second", "--parent", epic, "--workflow", "direct")
	y.Exits(3, "work", "--engines", "1")
	require.Empty(t, y.Starts(second))
	require.Contains(t, y.Ry("why", second), "workflow.max_review")

	y.Ry("approve", first)
	y.Ry("work", "--engines", "1")
	diff := y.Ry("bead", "show", epic, "--diff")
	require.Contains(t, diff, "+++ b/"+first+".txt")
	require.Contains(t, diff, "+++ b/"+second+".txt")
}

func TestClaudeCodeCannotWriteWhileItResearches(t *testing.T) {
	t.Parallel()
	claude := modelserver.Claude(t)
	model := modelserver.Start(t,
		modelserver.Step{Shell: "echo x > by-shell; git commit -qam x"},
		modelserver.Step{Tool: "Write", Args: map[string]string{"file_path": "by-tool", "content": "x"}},
		modelserver.Step{Shell: "ry doc put $RY_BEAD research - <<'EOF'\n" + researchDoc + "EOF"},
		modelserver.Step{Shell: `ry complete "$RY_BEAD" "It is cold"`},
		modelserver.Step{Text: "Done."})
	y := rig.New(t, rig.Options{Env: model.Env(), Config: fmt.Sprintf("agent: {runtime: claude, command: %q}\nworkflow: {gates: [research]}", claude)})
	id := y.Create("Warm the cache", "--workflow", "simple")
	y.Exits(3, "work", "--engines", "1")

	y.RequireBead(id, bead.Review, 0)
	require.Equal(t, researchDoc, y.Ry("doc", "show", id, "research"))
	require.Empty(t, y.Git("-C", strings.TrimSpace(y.Ry("workspace", "path", id)), "status", "--porcelain", "--ignored"))
	require.NotContains(t, y.Ry("bead", "show", id), "set aside", "the runtime itself refuses the writes")
}
