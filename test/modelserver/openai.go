package modelserver

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
)

// openAI is the Responses API, which Codex calls.
type openAI struct{}

// openAITool is a tool, or a namespace of them.
type openAITool struct {
	Name, Type string
	Tools      []openAITool
}

func (r *Request) offer(tools []openAITool) {
	for _, tool := range tools {
		r.Tools = append(r.Tools, cmp.Or(tool.Name, tool.Type))
		r.offer(tool.Tools)
	}
}

func (openAI) parse(body []byte, _ *http.Request) (Request, error) {
	var wire struct {
		Model        string
		Instructions content
		Tools        []openAITool
		Input        []struct {
			Type, Role                 string
			Content, Arguments, Output content
			Tools                      []openAITool
		}
	}
	err := json.Unmarshal(body, &wire)
	r := Request{Model: wire.Model}
	r.instruct(wire.Instructions)
	r.offer(wire.Tools)
	for _, item := range wire.Input {
		r.offer(item.Tools)
		if item.Role == "developer" {
			r.instruct(item.Content)
		} else {
			r.add(item.Role == "assistant" || item.Type == "function_call", item.Content+item.Arguments+item.Output)
		}
	}
	return r, err
}

type openAIEvent struct {
	Type     string          `json:"type"`
	Response *openAIResponse `json:"response,omitempty"`
	Item     *openAIItem     `json:"item,omitempty"`
}

type openAIResponse struct {
	ID    string       `json:"id"`
	Usage *openAIUsage `json:"usage,omitempty"`
}

type openAIItem struct {
	Type      string  `json:"type"`
	Role      string  `json:"role,omitempty"`
	Content   []block `json:"content,omitempty"`
	CallID    string  `json:"call_id,omitempty"`
	Name      string  `json:"name,omitempty"`
	Namespace string  `json:"namespace,omitempty"`
	Arguments string  `json:"arguments,omitempty"`
}

type openAIUsage struct {
	usage
	Total   int `json:"total_tokens"`
	Details struct {
		Cached int `json:"cached_tokens"`
	} `json:"input_tokens_details"`
}

func (openAI) reply(w http.ResponseWriter, _ Request, step Step) {
	send := func(e openAIEvent) { writeEvent(w, e.Type, e) }
	response := &openAIResponse{ID: "resp_" + rand.Text()}
	send(openAIEvent{Type: "response.created", Response: response})
	if step.Hang {
		return
	}
	const done = "response.output_item.done"
	if step.Text != "" {
		send(openAIEvent{Type: done, Item: &openAIItem{Type: "message", Role: "assistant", Content: []block{{Type: "output_text", Text: &step.Text}}}})
	}
	if tool, input := step.call("exec_command", "cmd"); tool != "" {
		send(openAIEvent{Type: done, Item: &openAIItem{Type: "function_call", CallID: "call_" + rand.Text(), Name: tool, Namespace: step.Namespace, Arguments: string(input)}})
	}
	response.Usage = &openAIUsage{usage: usage{InputTokens + CachedTokens, OutputTokens}, Total: InputTokens + CachedTokens + OutputTokens}
	response.Usage.Details.Cached = CachedTokens
	send(openAIEvent{Type: "response.completed", Response: response})
}

func (openAI) refuse(w http.ResponseWriter, step Step) {
	type problem struct {
		Type    string `json:"type"`
		Code    string `json:"code,omitempty"`
		Message string `json:"message"`
	}
	writeJSON(w, step.Status, map[string]problem{"error": {cmp.Or(step.Code, "error"), step.Code, cmp.Or(step.Text, "scripted error")}})
}
