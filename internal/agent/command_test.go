package agent

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func script(t *testing.T, text string) Spec {
	return Spec{Runtime: Command, Command: text, Dir: t.TempDir(), Prompt: "the prompt", Env: []string{"PATH=/usr/bin:/bin", "HOME=/nowhere"}}
}

func TestCommandEndings(t *testing.T) {
	for _, c := range []struct {
		script string
		want   Ending
		cause  string
	}{
		{"sleep 120 & echo done", Finished, ""},
		{"yes PASS | head -50; yes PASS | head -50 >&2; yes error | head -5", Finished, ""},
		{"printf 'error\\nerror\\nok\\nerror\\n' >&2", Finished, ""},
		{"yes 'ERROR: no disk' | head -3 >&2; sleep 120", Stalled, "3 times running: ERROR: no disk"},
		{"echo broken >&2; echo other; exit 2", Failed, "status 2: broken"},
		{"exit 75", ProviderDown, "status 75"},
		{"A=1 exec no-such-agent --go", Missing, "no-such-agent"},
		{"~/agent", Missing, "/nowhere/agent"},
		{"sh -c no-such-tool", Failed, "status 127"},
		{"cat; no-such-tool", Failed, "status 127"},
	} {
		t.Run(c.script[:min(40, len(c.script))], func(t *testing.T) {
			require.Contains(t, watch(t, script(t, c.script)).ends(t, c.want).Cause, c.cause)
		})
	}
}

func TestACostThatIsNoNumberIsUnknown(t *testing.T) {
	for written, want := range map[string]*float64{`0.9`: new(0.9), `"0.9"`: new(0.9), `9e-1`: new(0.9), `"$0.9"`: nil, `true`: nil, `null`: nil, `-5`: nil} {
		require.Equal(t, want, replay(Spec{Runtime: Command}, `{"type":"usage","cost_usd":`+written+`}`).SoFar().Usage.CostUSD, written)
	}
}

func TestCommandGetsItsPromptAndReportsUsage(t *testing.T) {
	const usage = `echo '{"type":"usage","cost_usd":0.25,"input_tokens":10,"output_tokens":2}'; `
	o := watch(t, script(t, usage+usage+`echo '{"type":"tool_start"}'; echo '{"type":"tool_end"}'; echo '{"a":1}'; cat`)).ends(t, Finished)
	require.Equal(t, "{\"a\":1}\nthe prompt", o.Final)
	require.Equal(t, Usage{Input: 20, Output: 4, CostUSD: new(0.5)}, o.Usage)
	require.Nil(t, watch(t, script(t, "true")).Wait().Usage.CostUSD)
}

func TestCommandStalls(t *testing.T) {
	spec := script(t, "sleep 120")
	spec.Limits = Limits{Silence: 50 * time.Millisecond}
	require.Contains(t, watch(t, spec).ends(t, Stalled).Cause, "limits.silence")

	spec = script(t, `echo '{"type":"tool_start","name":"build"}'; sleep 120`)
	spec.Limits = Limits{Tool: 50 * time.Millisecond}
	require.Contains(t, watch(t, spec).ends(t, Stalled).Cause, "(limits.tool): build")
}

func TestOnlyARepeatedErrorIsAStall(t *testing.T) {
	for step, want := range map[string]Ending{
		`echo "Error: no such table"`:                   Stalled,
		`echo trying; echo "db: TypeError: no row" >&2`: Stalled,
		`echo trying; echo "Error: no such table"`:      Finished,
		`echo "error: no table $i" >&2`:                 Finished,
		`echo "0 errors in error.go" >&2`:               Finished,
		`echo "I will fix the error now"`:               Finished,
	} {
		watch(t, script(t, "for i in 1 2 3; do "+step+"; done")).ends(t, want)
	}
}

func TestClocks(t *testing.T) {
	limits := Limits{Silence: time.Minute, Tool: time.Hour}
	stallsAfter := func(r *Run) (elapsed time.Duration) {
		for ; !r.progress.mustEnd() && elapsed < 2*time.Hour; elapsed += time.Minute {
			r.tick(time.Minute)
		}
		return elapsed
	}
	spec := Spec{Runtime: Command, Limits: limits}
	require.Equal(t, 2*time.Minute, stallsAfter(replay(spec)))
	require.Equal(t, 61*time.Minute, stallsAfter(replay(spec, `{"type":"tool_start"}`)))
	require.Equal(t, 2*time.Minute, stallsAfter(replay(spec, `{"type":"tool_start"}`, `{"type":"tool_end"}`, `{"type":"tool_end"}`)))

	frozen, heldUp := replay(spec), replay(spec)
	frozen.frozen = true
	heldUp.emitting.Lock()
	require.Equal(t, 2*time.Hour, stallsAfter(frozen))
	require.Equal(t, 2*time.Hour, stallsAfter(heldUp))

	spec.Runtime = Claude
	require.Equal(t, 7*time.Minute, stallsAfter(replay(spec, `{"type":"system","subtype":"api_retry","attempt":1,"retry_delay_ms":300000}`)))
	require.Equal(t, 12*time.Minute, stallsAfter(replay(spec, `{"type":"system","subtype":"status","status":"compacting"}`)))
}

func TestFrozenCommandContinuesWhenThawed(t *testing.T) {
	spec := script(t, "echo up; until test -e go; do sleep 0.01; done")
	run := watch(t, spec)
	run.await(t, Output)
	require.False(t, run.Guide("no way in"))
	run.Freeze()
	write(t, spec.Dir, "go", "")
	run.Thaw()
	run.ends(t, Finished)
}

func TestHugeAndInvalidOutputIsBounded(t *testing.T) {
	run := watch(t, script(t, `head -c 20000000 /dev/zero | tr '\0' x; printf '\n\377\376 end'`))
	o := run.ends(t, Finished)
	require.Len(t, run.seen(Output)[0].Raw, maxEventText)
	require.LessOrEqual(t, len(o.Tail), maxTail)
	require.True(t, strings.HasSuffix(o.Tail, " end") && utf8.ValidString(o.Tail+o.Final))
}

func TestRunsThatNeverStart(t *testing.T) {
	run := watch(t, Spec{Runtime: Claude, Command: filepath.Join(t.TempDir(), "absent")})
	require.Contains(t, run.ends(t, Missing).Cause, "absent")
	run.Freeze()
	require.False(t, run.Guide("late"))

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	stopped, err := Start(ctx, script(t, "true"))
	require.NoError(t, err)
	require.Equal(t, Stopped, stopped.Wait().Ending)

	_, err = Start(t.Context(), Spec{Runtime: "clod"})
	require.ErrorContains(t, err, "agent.runtime")
	_, err = Start(t.Context(), Spec{Runtime: Command, Dir: filepath.Join(t.TempDir(), "absent")})
	require.ErrorIs(t, err, os.ErrNotExist)
}

func TestRuntimeFacts(t *testing.T) {
	for line, want := range map[string]string{
		"aider --yes": "aider", `A="b c" exec './my agent' x`: "./my agent", "tool;other": "tool", "": "sh",
		"cd x && tool": "sh", "PATH=/x tool": "sh", "$AGENT": "sh", "f() { :; }; f": "sh", "(tool)": "sh", "2>log tool": "sh",
	} {
		require.Equal(t, want, Command.Profile().Program(line), line)
	}
	require.Equal(t, "claude", Claude.Profile().Program(""))
	require.Equal(t, "other", Runtime("other").Profile().Program("other"))
	require.Equal(t, "codex", Codex.Profile().Program(""))
	require.Equal(t, "gemini", Gemini.Profile().Program(""))
	require.True(t, Codex.Profile().HandsIn && Gemini.Profile().HandsIn && !Claude.Profile().HandsIn)
	require.Equal(t, Capped, Claude.Profile().Cost)
	require.Equal(t, Optional, Command.Profile().Cost)
	require.Contains(t, Claude.Profile().KeyVariables(), "ANTHROPIC_API_KEY")
}

func TestInteractiveCommandGetsPromptAndRequest(t *testing.T) {
	spec := script(t, "cat >got")
	require.NoError(t, Interactive(t.Context(), spec, "add login"))
	got, err := os.ReadFile(filepath.Join(spec.Dir, "got"))
	require.NoError(t, err)
	require.Equal(t, "the prompt\n\nadd login\n", string(got))

	require.ErrorContains(t, Interactive(t.Context(), script(t, "exit 3"), ""), "exit status 3")
	require.ErrorContains(t, Interactive(t.Context(), Spec{}, ""), "agent.runtime")
	absent := Spec{Runtime: Claude, Command: filepath.Join(spec.Dir, "absent"), ReadOnly: true}
	require.ErrorIs(t, Interactive(t.Context(), absent, "x"), exec.ErrNotFound)
}
