package agent

import (
	"encoding/json"
	"strings"
)

// claudeLine is the union of the stream-json lines that matter here.
type claudeLine struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	Session string `json:"session_id"`
	Model   string `json:"model"`
	Status  string `json:"status"`
	UUID    string `json:"uuid"`
	// Parent is set on the lines of a sub-agent.
	Parent  string `json:"parent_tool_use_id"`
	Message struct {
		ID      string        `json:"id"`
		Model   string        `json:"model"`
		Content claudeContent `json:"content"`
		Usage   claudeUsage   `json:"usage"`
	} `json:"message"`
	Event struct {
		Usage claudeUsage `json:"usage"`
	} `json:"event"`
	CommandUUID string `json:"command_uuid"`
	State       string `json:"state"`

	Error       string      `json:"error"`
	ErrorStatus int         `json:"error_status"`
	Attempt     int         `json:"attempt"`
	DelayMS     float64     `json:"retry_delay_ms"`
	RateLimit   claudeLimit `json:"rate_limit_info"`
	KeySource   string      `json:"apiKeySource"`

	RequestID string        `json:"request_id"`
	Request   claudeRequest `json:"request"`

	IsError        bool                   `json:"is_error"`
	Result         string                 `json:"result"`
	Errors         []string               `json:"errors"`
	TerminalReason string                 `json:"terminal_reason"`
	StartupFailure string                 `json:"startup_failure_reason"`
	APIStatus      int                    `json:"api_error_status"`
	TotalCostUSD   *float64               `json:"total_cost_usd"`
	Spent          map[string]claudeSpend `json:"model_usage_since_last_result"`
	Usage          claudeUsage            `json:"usage"`
}

// claudeLimit is the state of a subscription's limit.
type claudeLimit struct {
	Status     string `json:"status"`
	Name       string `json:"rateLimitType"`
	ResetsAt   int64  `json:"resetsAt"`
	ExtraUsage bool   `json:"isUsingOverage"`
}

// claudeRequest asks for permission to call a tool.
type claudeRequest struct {
	Tool   string          `json:"tool_name"`
	Input  json.RawMessage `json:"input"`
	Reason string          `json:"decision_reason_type"`
	Path   string          `json:"blocked_path"`
	// Approvable is set where the CLI would let a program decide in a person's place.
	Approvable bool `json:"classifier_approvable"`
}

type claudeUsage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
}

func (u claudeUsage) tokens() Usage {
	return Usage{Input: u.Input + u.CacheWrite, Output: u.Output, Cached: u.CacheRead}
}

type claudeSpend struct {
	Input      int64    `json:"inputTokens"`
	Output     int64    `json:"outputTokens"`
	CacheRead  int64    `json:"cacheReadInputTokens"`
	CacheWrite int64    `json:"cacheCreationInputTokens"`
	CostUSD    *float64 `json:"costUSD"`
}

type claudeBlock struct {
	Type    string          `json:"type"`
	Text    string          `json:"text"`
	ID      string          `json:"id"`
	Name    string          `json:"name"`
	Input   json.RawMessage `json:"input"`
	CallID  string          `json:"tool_use_id"`
	Content json.RawMessage `json:"content"`
	IsError bool            `json:"is_error"`
}

// claudeContent is a list of blocks, or a string that stands for one.
type claudeContent []claudeBlock

// UnmarshalJSON keeps what it can: an error would lose the rest of the line.
func (c *claudeContent) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = claudeContent{{Type: "text", Text: text}}
	} else {
		_ = json.Unmarshal(data, (*[]claudeBlock)(c))
	}
	return nil
}

func (c claudeContent) text() string {
	var parts []string
	for _, b := range c {
		if b.Text != "" {
			parts = append(parts, b.Text)
		}
	}
	return strings.Join(parts, "\n")
}

// output is the text of a tool's result.
func (b claudeBlock) output() string {
	var c claudeContent
	_ = c.UnmarshalJSON(b.Content)
	return cut(c.text(), maxEventText)
}

// claudeOrder is a line for the CLI's stdin.
type claudeOrder struct {
	Type      string         `json:"type"`
	UUID      string         `json:"uuid,omitempty"`
	Message   *claudeMessage `json:"message,omitempty"`
	RequestID string         `json:"request_id,omitempty"`
	Request   *claudeControl `json:"request,omitempty"`
	Response  *claudeControl `json:"response,omitempty"`
}

type claudeMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type claudeControl struct {
	Subtype   string            `json:"subtype"`
	RequestID string            `json:"request_id,omitempty"`
	Response  *claudePermission `json:"response,omitempty"`
}

type claudePermission struct {
	Behavior string          `json:"behavior"`
	Message  string          `json:"message,omitempty"`
	Input    json.RawMessage `json:"updatedInput,omitempty"`
}
