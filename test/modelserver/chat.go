package modelserver

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
)

// chat is OpenAI's Chat Completions API, which OpenCode and Copilot CLI call.
type chat struct{ openAI }

type chatFunction struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type chatCall struct {
	Index    int          `json:"index"`
	ID       string       `json:"id"`
	Type     string       `json:"type"`
	Function chatFunction `json:"function"`
}

func (chat) parse(body []byte, _ *http.Request) (Request, error) {
	var wire struct {
		Model    string
		Tools    []chatCall
		Messages []struct {
			Role    string
			Content content
			Calls   []chatCall `json:"tool_calls"`
		}
	}
	err := json.Unmarshal(body, &wire)
	// OpenCode asks for the session's title with no tools on offer.
	r := Request{Model: wire.Model, routing: len(wire.Tools) == 0}
	for _, tool := range wire.Tools {
		r.Tools = append(r.Tools, tool.Function.Name)
	}
	for _, m := range wire.Messages {
		for _, call := range m.Calls {
			m.Content += content(call.Function.Arguments)
		}
		if m.Role == "system" || m.Role == "developer" {
			r.instruct(m.Content)
		} else {
			r.add(m.Role == "assistant", m.Content)
		}
	}
	return r, err
}

type chatDelta struct {
	Role    string     `json:"role,omitempty"`
	Content string     `json:"content,omitempty"`
	Calls   []chatCall `json:"tool_calls,omitempty"`
}

type chatChoice struct {
	Index  int       `json:"index"`
	Delta  chatDelta `json:"delta"`
	Finish string    `json:"finish_reason,omitempty"`
}

type chatUsage struct {
	Input   int `json:"prompt_tokens"`
	Output  int `json:"completion_tokens"`
	Total   int `json:"total_tokens"`
	Details struct {
		Cached int `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
}

type chatChunk struct {
	ID      string       `json:"id"`
	Object  string       `json:"object"`
	Model   string       `json:"model"`
	Choices []chatChoice `json:"choices"`
	Usage   *chatUsage   `json:"usage,omitempty"`
}

func (chat) reply(w http.ResponseWriter, r Request, step Step) {
	chunk := chatChunk{ID: "chatcmpl-" + rand.Text(), Object: "chat.completion.chunk", Model: r.Model}
	send := func(choice chatChoice) {
		chunk.Choices = []chatChoice{choice}
		writeEvent(w, "", chunk)
	}
	send(chatChoice{Delta: chatDelta{Role: "assistant"}})
	if step.Hang {
		return
	}
	send(chatChoice{Delta: chatDelta{Content: step.Text}})
	finish := "stop"
	if step.Shell != "" {
		step.Tool, step.Args, step.Shell = "bash", map[string]string{"command": step.Shell, "description": "Runs a command"}, ""
	}
	if tool, input := step.call("", ""); tool != "" {
		finish = "tool_calls"
		send(chatChoice{Delta: chatDelta{Calls: []chatCall{{ID: "call_" + rand.Text(), Type: "function", Function: chatFunction{tool, string(input)}}}}})
	}
	chunk.Usage = &chatUsage{Input: InputTokens + CachedTokens, Output: OutputTokens, Total: InputTokens + CachedTokens + OutputTokens}
	chunk.Usage.Details.Cached = CachedTokens
	send(chatChoice{Finish: finish})
	fmt.Fprint(w, "data: [DONE]\n\n")
}
