package agent

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/google/uuid"
)

// compactionWait is how long the CLI may be silent while it summarises a long session.
const compactionWait = 10 * time.Minute

// claude is a conversation with Claude Code in stream-json.
type claude struct {
	*progress
	input *input
	spec  Spec
	// unseen holds the ids of guidance that the model has yet to be given.
	unseen map[string]bool
	// turn is the model's latest message, and failedTurn the last with a failed call.
	turn, failedTurn string
	// trouble is the provider's failure since the model last answered.
	trouble verdict
	// result is the verdict of the latest result line.
	result    verdict
	lastWords string
}

func (c *claude) send(order claudeOrder) bool {
	data, err := json.Marshal(order)
	return err == nil && c.input.send(append(data, '\n'))
}

func (c *claude) say(id, text string) bool {
	return c.send(claudeOrder{Type: "user", UUID: id, Message: &claudeMessage{Role: "user", Content: notACommand(text)}})
}

func (c *claude) guide(text string) bool {
	id := uuid.NewString()
	if strings.TrimSpace(text) == "" || !c.say(id, text) {
		return false
	}
	c.unseen[id] = true
	return true
}

func (c *claude) interrupt() bool {
	defer c.input.close()
	return c.send(claudeOrder{Type: "control_request", RequestID: "stop", Request: &claudeControl{Subtype: "interrupt"}})
}

func (c *claude) decode(l line) []Event {
	var in claudeLine
	if !l.parse(&in) || in.Type == "" {
		c.lastWords = cmp.Or(summary(l.text), c.lastWords)
		c.noticeLimit(l.text)
		return []Event{{Kind: Output, Text: l.text}}
	}
	if in.Type == "stream_event" {
		c.unreported.add(Usage{Output: in.Event.Usage.Output})
		return nil // a sign of life; the whole message follows
	}
	if events := c.interpret(&in); len(events) > 0 {
		return events
	}
	return []Event{{Kind: Other}}
}

func (c *claude) interpret(in *claudeLine) []Event {
	switch in.Type {
	case "system":
		return c.system(in)
	case "assistant":
		return c.assistant(in)
	case "user":
		return c.user(in)
	case "result":
		return c.settle(in)
	case "control_request":
		c.send(claudeOrder{Type: "control_response", Response: &claudeControl{
			Subtype: "success", RequestID: in.RequestID, Response: permit(c.spec, in.Request),
		}})
	case "command_lifecycle":
		if in.State == "completed" {
			delete(c.unseen, in.CommandUUID)
		}
	case "rate_limit_event":
		return c.limitChanged(in.RateLimit)
	}
	return nil
}

func (c *claude) system(in *claudeLine) []Event {
	switch {
	case in.Subtype == "init" && in.Session != c.Session:
		c.Session, c.Model = summary(in.Session), summary(in.Model)
		c.Metered = c.Metered || in.KeySource != "" && in.KeySource != "none"
		return []Event{{Kind: Started, Session: c.Session}}
	case in.Subtype == "api_retry":
		return []Event{c.retry(in)}
	case in.Status == "compacting":
		c.excuse(compactionWait)
	}
	return nil
}

func (c *claude) assistant(in *claudeLine) []Event {
	text := in.Message.Content.text()
	// The CLI words its own errors as messages of the model's.
	if c.noticeLimit(text) || in.Error != "" || in.Message.Model == "<synthetic>" {
		if ending := claudeEnding(in.Error, 0); ending != Failed {
			c.trouble = because(ending, "%s", text)
		}
		return []Event{{Kind: Other, Text: text, Failed: in.Error != ""}}
	}
	c.answered()
	if in.Message.ID != c.turn {
		c.unreported.add(in.Message.Usage.tokens())
	}
	c.turn, c.trouble = in.Message.ID, verdict{}
	if text != "" && in.Parent == "" {
		c.Final = text
	}
	var events []Event
	for _, b := range in.Message.Content {
		switch b.Type {
		case "text":
			events = append(events, Event{Kind: Said, Text: b.Text})
		case "tool_use":
			call := openTool{id: summary(b.ID), name: summary(b.Name), summary: describeCall(b.Input)}
			c.openTool(call)
			events = append(events, Event{Kind: ToolCall, Tool: call.name, Text: call.summary})
		}
	}
	return events
}

func (c *claude) user(in *claudeLine) []Event {
	if c.unseen[in.UUID] {
		delete(c.unseen, in.UUID)
		return []Event{{Kind: Other, Text: "guidance: " + in.Message.Content.text()}}
	}
	var events []Event
	for _, b := range in.Message.Content {
		if b.Type == "tool_result" {
			call, output := c.closeTool(summary(b.CallID)), b.output()
			c.judge(call, output, b.IsError)
			events = append(events, Event{Kind: ToolResult, Tool: call.name, Text: output, Failed: b.IsError})
		}
	}
	return events
}

// judge looks for a model that repeats an error it has seen, so calls made
// together count once.
func (c *claude) judge(call openTool, output string, failed bool) {
	if !failed {
		c.succeeded()
		return
	}
	if c.turn != "" && c.turn == c.failedTurn {
		return
	}
	c.failedTurn = c.turn
	// Three different searches that find nothing fail with the same bare status.
	if strings.HasPrefix(output, "Exit code ") && !strings.Contains(strings.TrimSpace(output), "\n") {
		output += " from " + call.summary
	}
	c.failed(output)
}
