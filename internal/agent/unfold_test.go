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
		require.Equal(t, want, Unfold(raw))
	}
}
