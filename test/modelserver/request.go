package modelserver

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Request is what the model was asked.
type Request struct {
	// Index counts the server's requests from 0.
	Index int
	// Turns is the number of assistant turns in this conversation so far.
	Turns int
	// Text is the whole conversation: system prompt, messages, tool calls and
	// their results.
	Text string
	// System is the system prompt, and Last is what followed the model's last turn.
	System, Last string
	Model        string
	// Tools names the tools on offer.
	Tools []string

	stream bool
}

func parseRequest(body []byte) (Request, error) {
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
	if err := json.Unmarshal(body, &wire); err != nil {
		return Request{}, fmt.Errorf("read the request: %w", err)
	}
	r := Request{Model: wire.Model, System: string(wire.System), Text: string(wire.System), stream: wire.Stream}
	for _, tool := range wire.Tools {
		r.Tools = append(r.Tools, tool.Name)
	}
	for _, m := range wire.Messages {
		r.Text += string(m.Content)
		r.Last += string(m.Content)
		if m.Role == "assistant" {
			r.Turns++
			r.Last = ""
		}
	}
	return r, nil
}

// content is a string or a list of blocks, flattened to lines of text.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content(text + "\n")
		return nil
	}
	var blocks []struct {
		Text    string
		Input   json.RawMessage
		Content content
	}
	err := json.Unmarshal(data, &blocks)
	var all strings.Builder
	for _, b := range blocks {
		fmt.Fprintf(&all, "%s%s%s\n", b.Text, b.Input, b.Content)
	}
	*c = content(all.String())
	return err
}
