package agent

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestUnfoldFindsAToolsWholeInputOrOutput(t *testing.T) {
	call := func(input string) string {
		return `{"message":{"content":[{"type":"tool_use","input":` + input + `}]}}`
	}
	for raw, want := range map[string]Unfolded{
		call(`{"command":"ls\npwd"}`):                                       {"ls\npwd", "bash"},
		call(`{"file_path":"a.go","content":"package a"}`):                  {"package a", "a.go"},
		call(`{"old_string":"a\nb\n","new_string":"c"}`):                    {"-a\n-b\n+c\n", "diff"},
		call(`{"pattern":"x"}`):                                             {"{\n  \"pattern\": \"x\"\n}", "json"},
		`{"message":{"content":[{"type":"tool_result","content":"a\nb"}]}}`: {"a\nb", ""},
		`{"item":1}`: {"{\n  \"item\": 1\n}", "json"},
		`not JSON`:   {"not JSON", ""},
	} {
		require.Equal(t, want, Unfold(ToolCall, raw))
	}
}

func TestUnfoldKnowsCodexAndGemini(t *testing.T) {
	unfolded := func(runtime Runtime, output ...string) (all []Unfolded) {
		replay(Spec{Runtime: runtime, OnEvent: func(e Event) {
			if e.Raw != "" && (e.Kind == ToolCall || e.Kind == ToolResult) {
				all = append(all, Unfold(e.Kind, e.Raw))
			}
		}}, output...)
		return all
	}
	require.Equal(t, []Unfolded{{"ls\npwd", "bash"}, {"a\nb", ""}, {"a.go\nb.go", ""}}, unfolded(Codex,
		`{"type":"item.started","item":{"id":"1","type":"command_execution","command":"ls\npwd"}}`,
		`{"type":"item.completed","item":{"id":"1","type":"command_execution","command":"ls\npwd","aggregated_output":"a\nb"}}`,
		`{"type":"item.completed","item":{"id":"2","type":"file_change","changes":[{"path":"a.go"},{"path":"b.go"}]}}`))
	require.Equal(t, []Unfolded{{"package a", "a.go"}, {"a\nb", ""}}, unfolded(Gemini,
		`{"type":"message","role":"assistant","content":"I will write it."}`,
		`{"type":"tool_use","tool_id":"1","tool_name":"write_file","parameters":{"file_path":"a.go","content":"package a"}}`,
		`{"type":"tool_result","tool_id":"1","status":"success","output":"a\nb"}`))
}
