package agent

import (
	"cmp"
	"strings"
)

// codexLine is the union of the lines of `codex exec --json`.
type codexLine struct {
	Type    string     `json:"type"`
	Thread  string     `json:"thread_id"`
	Message string     `json:"message"`
	Item    codexItem  `json:"item"`
	Usage   codexUsage `json:"usage"`
	Error   struct {
		Message string `json:"message"`
	} `json:"error"`
}

// codexItem is something that the model said or did.
type codexItem struct {
	ID      string `json:"id"`
	Type    string `json:"type"`
	Status  string `json:"status"`
	Text    string `json:"text"`
	Message string `json:"message"`
	Command string `json:"command"`
	Output  string `json:"aggregated_output"`
	Tool    string `json:"tool"`
	Query   string `json:"query"`
	Changes []struct {
		Path string `json:"path"`
	} `json:"changes"`
}

// codexTools names the types of item that are tool calls.
var codexTools = map[string]string{
	"command_execution": "shell", "file_change": "edit", "web_search": "search", "mcp_tool_call": "mcp", "collab_tool_call": "agent",
}

func (i codexItem) paths() (paths []string) {
	for _, change := range i.Changes {
		paths = append(paths, change.Path)
	}
	return paths
}

func (i codexItem) call() openTool {
	what := cmp.Or(i.Command, strings.Join(i.paths(), " "), i.Query, i.Tool)
	return openTool{id: summary(i.ID), name: codexTools[i.Type], summary: summary(what)}
}

// codexUsage is a session's total over all its runs. Input includes Cached.
type codexUsage struct {
	Input  int64 `json:"input_tokens"`
	Cached int64 `json:"cached_input_tokens"`
	Output int64 `json:"output_tokens"`
}

func (u codexUsage) tokens() Usage {
	return Usage{Input: u.Input - u.Cached, Output: u.Output, Cached: u.Cached}
}

// codexRecord is a line of the session's journal.
type codexRecord struct {
	Type    string `json:"type"`
	Payload struct {
		Model string     `json:"model"`
		Total codexUsage `json:"thread_token_usage"`
	} `json:"payload"`
}
