package modelserver

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
)

// anthropic is the Messages API, which Claude Code calls.
type anthropic struct{}

func (anthropic) parse(body []byte, _ *http.Request) (Request, error) {
	var wire struct {
		Model    string
		Stream   bool
		System   content
		Tools    []struct{ Name string }
		Messages []struct {
			Role    string
			Content content
		}
	}
	err := json.Unmarshal(body, &wire)
	r := Request{Model: wire.Model, stream: wire.Stream}
	r.instruct(wire.System)
	for _, tool := range wire.Tools {
		r.Tools = append(r.Tools, tool.Name)
	}
	for _, m := range wire.Messages {
		r.add(m.Role == "assistant", m.Content)
	}
	return r, err
}

func (anthropic) reply(w http.ResponseWriter, r Request, step Step) {
	switch m := newMessage(r, step); {
	case step.Cut:
		startStream(w, m)
		send(w, event{Type: "content_block_start", Block: &block{Type: "text", Text: new("")}})
		send(w, event{Type: "content_block_delta", Delta: &delta{Type: "text_delta", Text: step.Text}})
	case step.Hang:
		startStream(w, m)
	case r.stream:
		writeStream(w, m)
	default:
		writeJSON(w, http.StatusOK, m)
	}
}

type message struct {
	ID         string  `json:"id"`
	Type       string  `json:"type"`
	Role       string  `json:"role"`
	Model      string  `json:"model"`
	Content    []block `json:"content"`
	StopReason string  `json:"stop_reason,omitempty"`
	Usage      usage   `json:"usage"`
}

type block struct {
	Type  string          `json:"type"`
	Text  *string         `json:"text,omitempty"`
	ID    string          `json:"id,omitempty"`
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`
}

type usage struct {
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
}

// event is one server-sent event of a streamed answer.
type event struct {
	Type    string   `json:"type"`
	Index   int      `json:"index"`
	Message *message `json:"message,omitempty"`
	Block   *block   `json:"content_block,omitempty"`
	Delta   *delta   `json:"delta,omitempty"`
	Usage   *usage   `json:"usage,omitempty"`
}

type delta struct {
	Type       string `json:"type,omitempty"`
	Text       string `json:"text,omitempty"`
	JSON       string `json:"partial_json,omitempty"`
	StopReason string `json:"stop_reason,omitempty"`
}

func newMessage(r Request, step Step) message {
	m := message{
		ID: "msg_" + rand.Text(), Type: "message", Role: "assistant", Model: r.Model,
		StopReason: "end_turn", Usage: usage{InputTokens, OutputTokens},
	}
	if step.Text != "" {
		m.Content = append(m.Content, block{Type: "text", Text: &step.Text})
	}
	if tool, input := step.call("Bash", "command"); tool != "" {
		m.Content = append(m.Content, block{Type: "tool_use", ID: "toolu_" + rand.Text(), Name: tool, Input: input})
		m.StopReason = "tool_use"
	}
	return m
}

func startStream(w http.ResponseWriter, m message) {
	m.Content, m.StopReason, m.Usage.Output = []block{}, "", 0
	send(w, event{Type: "message_start", Message: &m})
}

func writeStream(w http.ResponseWriter, m message) {
	startStream(w, m)
	for i, b := range m.Content {
		var d delta
		if b.Text != nil {
			d, b.Text = delta{Type: "text_delta", Text: *b.Text}, new("")
		} else {
			d, b.Input = delta{Type: "input_json_delta", JSON: string(b.Input)}, []byte("{}")
		}
		send(w, event{Type: "content_block_start", Index: i, Block: &b})
		send(w, event{Type: "content_block_delta", Index: i, Delta: &d})
		send(w, event{Type: "content_block_stop", Index: i})
	}
	send(w, event{Type: "message_delta", Delta: &delta{StopReason: m.StopReason}, Usage: &m.Usage})
	send(w, event{Type: "message_stop"})
}

func send(w http.ResponseWriter, e event) { writeEvent(w, e.Type, e) }

var errorTypes = map[int]string{
	http.StatusBadRequest:      "invalid_request_error",
	http.StatusUnauthorized:    "authentication_error",
	http.StatusForbidden:       "permission_error",
	http.StatusNotFound:        "not_found_error",
	http.StatusTooManyRequests: "rate_limit_error",
	529:                        "overloaded_error",
}

func (anthropic) refuse(w http.ResponseWriter, step Step) {
	type problem struct {
		Type    string   `json:"type"`
		Message string   `json:"message,omitempty"`
		Error   *problem `json:"error,omitempty"`
	}
	kind := cmp.Or(step.Code, errorTypes[step.Status], "api_error")
	writeJSON(w, step.Status, problem{Type: "error", Error: &problem{Type: kind, Message: cmp.Or(step.Text, "scripted "+kind)}})
}
