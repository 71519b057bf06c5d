package agent

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Gemini CLI takes minutes to give up on a server, so these are its words, replayed.
func TestGeminiEndingsFromOutput(t *testing.T) {
	const (
		outage  = "Attempt 1 failed with status 500. Retrying with backoff... ApiError: {}\n"
		answer  = `{"type":"message","role":"assistant","content":"Hello","delta":true}` + "\n"
		success = `{"type":"result","status":"success"}`
	)
	failure := func(kind, text string) string {
		return `{"type":"result","status":"error","error":{"type":"` + kind + `","message":` + quoted(text) + "}}"
	}
	denied := `{"type":"tool_use","tool_id":"1"}` + "\n" + `{"type":"tool_result","tool_id":"1","status":"error","output":"denied"}` + "\n"
	for _, c := range []struct {
		output string
		code   int
		want   Ending
		reset  bool
	}{
		{strings.Repeat(outage+outage+answer, 2) + success, 0, Finished, false},
		{strings.Repeat(outage, geminiAttempts) + success, 0, ProviderDown, false},
		{"Attempt 1 failed: The model is overloaded.. Retrying after 5000ms...", 1, ProviderDown, false},
		{failure("TerminalQuotaError", "[API Error: You have exhausted your capacity on this model. Your quota will reset after 4h2m3s.]"), 1, RateLimited, true},
		{failure("Error", `[API Error: {"error":{"code":400,"message":"API key not valid."}}]`), 144, LoggedOut, false},
		{failure("Error", `[API Error: {"error":{"code":400,"message":"The input token count exceeds the maximum"}}]`), 144, Failed, false},
		{`{"type":"error","message":"The answer was empty"}` + "\n" + `{"type":"result","status":"error"}`, 0, Failed, false},
		{strings.Repeat(denied, repeatLimit), 0, Stalled, false},
		{failure("Error", "[API Error: Who are you?]"), 403 % 256, LoggedOut, false},
		{answer + `{"type":"tool_res`, 0, Failed, false},
		{"env: node: No such file or directory", 127, Missing, false},
	} {
		o := replay(Spec{Runtime: Gemini}, c.output).exit(c.code)
		require.Equal(t, c.want, o.Ending, c.output)
		require.Equal(t, c.reset, !o.ResetAt.IsZero(), c.output)
	}
}

func TestReadOnlyGeminiNeverStartsWithoutItsPolicy(t *testing.T) {
	spec := Spec{Runtime: Gemini, Command: "false", ReadOnly: true, Link: t.TempDir()}
	require.NoError(t, os.MkdirAll(filepath.Join(spec.Link, "read-only.toml", "in the way"), 0o700))
	_, err := Start(t.Context(), spec)
	require.ErrorContains(t, err, "read-only.toml")
	require.ErrorContains(t, Interactive(t.Context(), spec, ""), "read-only.toml")
}
