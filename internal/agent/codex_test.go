package agent

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/test/modelserver"
)

var codexCLI = clis[1]

func TestCodexKeepsItsSandboxWhenItResumes(t *testing.T) {
	t.Parallel()
	outside := filepath.Join(t.TempDir(), "outside")
	server := modelserver.Start(t, step{}, step{Shell: "touch made ~/.cache/built; ry complete; touch " + outside}, step{})
	spec, home := codexCLI.scripted(t, server)
	require.NoError(t, os.Mkdir(home+"/.cache", 0o700))
	spec.ReadOnly = true
	spec.Resume = watch(t, spec).ends(t, Finished).Session
	spec = relinked(t, spec)
	spec.ReadOnly = false
	watch(t, spec).ends(t, Finished)

	require.Equal(t, "ry complete\n", calls(t, spec))
	require.FileExists(t, spec.Dir+"/made")
	require.FileExists(t, home+"/.cache/built")
	require.NoFileExists(t, outside)
}

func TestCodexsProviderFailures(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		step  step
		want  Ending
		cause string
	}{
		"usage limit": {step{Status: 429, Code: "usage_limit_reached"}, RateLimited, "usage limit"},
		"no credit":   {step{Status: 429, Code: "insufficient_quota"}, LoggedOut, "billing"},
		"500":         {step{Status: 500}, ProviderDown, "high demand"},
		"503":         {step{Status: 503}, ProviderDown, "503"},
		"400":         {step{Status: 400, Text: "no such model"}, Failed, "no such model"},
		"same error":  {step{Shell: "echo no such table; exit 1"}, Stalled, "no such table"},
	} {
		t.Run(name, func(t *testing.T) {
			spec, _ := codexCLI.scripted(t, modelserver.Start(t, c.step))
			require.Contains(t, watch(t, spec).ends(t, c.want).Cause, c.cause)
		})
	}
}

func TestCodexNeverStartsAfreshInPlaceOfResuming(t *testing.T) {
	t.Parallel()
	spec, _ := codexCLI.scripted(t, modelserver.Start(t, step{Hang: true}))
	spec.Resume = "not-a-session"
	watch(t, spec).ends(t, SessionGone)
}

const codexCompleted = `{"type":"turn.completed","usage":{"input_tokens":50,"cached_input_tokens":20,"output_tokens":9}}`

func TestCodexWithoutAJournalLeavesOutWhatTheYardHasCounted(t *testing.T) {
	spec := Spec{Runtime: Codex, Resume: "s", Earlier: Usage{Input: 10, Cached: 5, Output: 4}}
	require.Equal(t, Usage{Input: 20, Cached: 15, Output: 5}, replay(spec, codexCompleted).exit(0).Usage)
}

func TestCodexEndingsFromOutput(t *testing.T) {
	complaint := func(text string) string { return `{"type":"error","message":` + quoted(text) + "}\n" }
	failure := func(text string) string { return `{"type":"turn.failed","error":{"message":` + quoted(text) + "}}" }
	blocked := strings.Repeat(complaint("Reconnecting... 2/5 (unexpected status 403 Forbidden, url: wss://example.com)"), 5)
	for _, c := range []struct {
		output string
		want   Ending
		reset  bool
	}{
		{blocked + codexCompleted, Finished, false},
		{complaint("Reconnecting... waiting for network (Connection failed)") + codexCompleted, ProviderDown, false},
		{complaint("Reconnecting... 1/5 (rate limit exceeded: Please try again in 21.5s.)"), RateLimited, true},
		{complaint("Reconnecting... 1/5 (rate limit exceeded: Please try again in 1.2s.)") + codexCompleted, Finished, false},
		{failure("You’ve hit your usage limit. Upgrade to Pro, or try again at 12:00 PM."), RateLimited, true},
		{failure("Your access token could not be refreshed. Please log out and sign in again."), LoggedOut, false},
		{failure("Codex ran out of room in the model's context window."), Failed, false},
		{"", Failed, false},
	} {
		o := replay(Spec{Runtime: Codex}, c.output).exit(1)
		require.Equal(t, c.want, o.Ending, c.output)
		require.Equal(t, c.reset, !o.ResetAt.IsZero(), c.output)
	}
}

func TestCodexsBackgroundCommandIsNoStallWhileTheModelWorks(t *testing.T) {
	run := replay(Spec{Runtime: Codex, Limits: Limits{Tool: time.Minute}},
		`{"type":"item.started","item":{"id":"1","type":"command_execution","command":"serve"}}`)
	for range 3 {
		run.tick(50 * time.Second)
		run.emit(line{text: `{"type":"item.completed","item":{"id":"2","type":"file_change","changes":[{"path":"a.go"}]}}`})
	}
	require.False(t, run.mustEnd())
	run.tick(61 * time.Second)
	o := run.exit(1)
	require.Contains(t, o.Cause, "limits.tool): shell serve")
	require.Contains(t, o.Tail, "→ edit a.go")
}

func TestCodexIsSentToReadInstructionsThatOutgrowAnArgument(t *testing.T) {
	argv := codexInteractive(Spec{Prompt: strings.Repeat("a", 200_000)}, "/the/prompt", "").argv
	require.Less(t, len(strings.Join(argv, " ")), 1000)
	require.Contains(t, strings.Join(argv, " "), "/the/prompt")
}
