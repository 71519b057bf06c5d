package agent

import "encoding/json"

// geminiLine is the union of Gemini CLI's stream-json lines.
type geminiLine struct {
	Type       string          `json:"type"`
	Session    string          `json:"session_id"`
	Model      string          `json:"model"`
	Role       string          `json:"role"`
	Content    string          `json:"content"`
	Tool       string          `json:"tool_name"`
	CallID     string          `json:"tool_id"`
	Parameters json.RawMessage `json:"parameters"`
	Status     string          `json:"status"`
	Output     string          `json:"output"`
	Message    string          `json:"message"`
	Error      struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	} `json:"error"`
	Stats struct {
		Input  int64 `json:"input_tokens"`
		Output int64 `json:"output_tokens"`
		Cached int64 `json:"cached"`
		Total  int64 `json:"total_tokens"`
	} `json:"stats"`
}

// geminiTokens covers one request or one run. Input includes Cached.
type geminiTokens struct{ Input, Output, Cached, Total int64 }

// usage counts thinking, which is billed as output and shows only in the total.
func (t geminiTokens) usage() Usage {
	return Usage{Input: t.Input - t.Cached, Output: max(t.Output, t.Total-t.Input), Cached: t.Cached}
}

// geminiRecord is a message in the session's journal. It is written again whenever it changes.
type geminiRecord struct {
	ID     string        `json:"id"`
	Model  string        `json:"model"`
	Tokens *geminiTokens `json:"tokens"`
}
