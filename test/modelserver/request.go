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
	// Token is the bearer token that came with it, if any.
	Token string
	// Tools names the tools on offer.
	Tools []string

	stream, modelSpeaks bool
	// routing marks Gemini CLI's question of which model to use, which takes no step.
	routing bool
}

// add appends a message to the conversation.
func (r *Request) add(byModel bool, text content) {
	r.Text += string(text)
	r.Last += string(text)
	if byModel && !r.modelSpeaks {
		r.Turns++
	}
	r.modelSpeaks = byModel
	if byModel {
		r.Last = ""
	}
}

func (r *Request) instruct(text content) {
	r.System += string(text)
	r.Text += string(text)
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
		Text                                  string
		Input, FunctionCall, FunctionResponse json.RawMessage
		Content                               content
	}
	err := json.Unmarshal(data, &blocks)
	var all strings.Builder
	for _, b := range blocks {
		fmt.Fprintf(&all, "%s%s%s%s%s\n", b.Text, b.Input, b.FunctionCall, b.FunctionResponse, b.Content)
	}
	*c = content(all.String())
	return err
}
