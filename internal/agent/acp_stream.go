package agent

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/coder/acp-go-sdk"
)

// maxCallInput bounds what is remembered of the arguments of each open call.
const maxCallInput = 8 << 10

// acpCall is a tool call, which the agent describes bit by bit.
type acpCall struct {
	kind           acp.ToolKind
	title, output  string
	args           acpArguments
	shown, refused bool
}

// acpArguments are those that say what a call does. The protocol does not name them, but agents agree.
type acpArguments struct {
	Command, Pattern, URL, Query string
	Path, FilePath               string
	File                         string `json:"file_path"`
	// location is a file outside the workspace that the call touches, in a read-only run.
	location string
}

func (a acpArguments) subject() string {
	return cmp.Or(a.Command, a.FilePath, a.File, a.Pattern, a.Path, a.URL, a.Query)
}

func (call *acpCall) summary() string { return summary(cmp.Or(call.args.subject(), call.title)) }

// update ignores what the SDK cannot read, since the protocol keeps gaining kinds of update.
func (c *acpClient) update(m rpcMessage) []Event {
	var n acp.SessionNotification
	if json.Unmarshal(m.Params, &n) != nil {
		return nil
	}
	switch u := n.Update; {
	case u.UsageUpdate != nil && (c.prompts == 0 || n.SessionId == c.session):
		return c.spent(u.UsageUpdate.Cost)
	case c.prompts == 0:
	case u.AgentMessageChunk != nil && n.SessionId == c.session:
		return c.hear(textOf(u.AgentMessageChunk.Content))
	case u.AgentThoughtChunk != nil:
		c.modelActs()
	case u.ToolCall != nil:
		t := u.ToolCall
		return c.toolChanged(acp.ToolCallUpdate{
			ToolCallId: t.ToolCallId, Kind: acp.PatchSet(t.Kind), Title: acp.PatchSet(t.Title), Status: acp.PatchSet(t.Status),
			RawInput: acp.PatchSet(t.RawInput), RawOutput: acp.PatchSet(t.RawOutput), Locations: acp.PatchSet(t.Locations), Content: acp.PatchSet(t.Content),
		})
	case u.ToolCallUpdate != nil && c.calls[callID(u.ToolCallUpdate.ToolCallId)] != nil:
		t := u.ToolCallUpdate
		return c.toolChanged(acp.ToolCallUpdate{
			ToolCallId: t.ToolCallId, Kind: t.Kind, Title: t.Title, Status: t.Status,
			RawInput: t.RawInput, RawOutput: t.RawOutput, Locations: t.Locations, Content: t.Content,
		})
	}
	return nil
}

// spent takes the session's cost so far, which includes its earlier runs.
func (c *acpClient) spent(cost *acp.Cost) []Event {
	switch {
	case cost == nil || !strings.EqualFold(cost.Currency, "USD") || cost.Amount < 0:
		return nil
	case c.prompts == 0:
		c.earlierUSD = cost.Amount
		return nil
	case cost.Amount < c.earlierUSD-1e-9: // this agent counts from zero in each process
		c.earlierUSD = 0
	}
	c.Usage.CostUSD = new(min(max(cost.Amount-c.earlierUSD, 0), mostUSD))
	return []Event{{Kind: Other, Spent: *c.Usage.CostUSD > 0}}
}

func (c *acpClient) modelActs() {
	c.spoke()
	c.failure, c.failedRequests = "", 0
}

// hear takes a piece of a message.
func (c *acpClient) hear(text string) []Event {
	if c.program.notice != nil {
		if match := c.program.notice().FindStringSubmatch(text); match != nil {
			if match[1] != "" {
				c.failure = cut(text, maxEventText)
			}
			return append(c.said(), Event{Kind: Other, Text: text, Failed: match[1] != ""})
		}
	}
	if strings.TrimSpace(text) != "" {
		c.modelActs()
		c.refusal = ""
	}
	c.saying.WriteString(cut(text, max(0, maxString-c.saying.Len())))
	return nil
}

// said ends the message that has been gathered.
func (c *acpClient) said() []Event {
	text := c.saying.String()
	c.saying.Reset()
	if strings.TrimSpace(text) == "" {
		return nil
	}
	c.Final = text
	return []Event{{Kind: Said, Text: text}}
}

func callID(id acp.ToolCallId) acp.ToolCallId { return acp.ToolCallId(summary(string(id))) }

// learn adds an update to what is known of its call, which it opens if need be.
func (c *acpClient) learn(u acp.ToolCallUpdate) *acpCall {
	id := callID(u.ToolCallId)
	call := c.calls[id]
	if call == nil {
		call = &acpCall{}
		c.modelActs()
		if len(c.calls) < maxOpenTools {
			c.calls[id] = call
		}
	}
	// A request for permission may call a known kind of call "other".
	if kind := valueOf(u.Kind); kind != "" && (call.kind == "" || kind != acp.ToolKindOther) {
		call.kind = acp.ToolKind(summary(string(kind)))
	}
	call.title = cmp.Or(summary(valueOf(u.Title)), call.title)
	if input := valueOf(u.RawInput); len(input) <= maxCallInput {
		_ = json.Unmarshal(input, &call.args) // a tool may take anything
	} else {
		call.args = acpArguments{location: call.args.location}
	}
	for _, at := range valueOf(u.Locations) {
		if c.spec.ReadOnly && !c.inWorkspace(at.Path) {
			call.args.location = cut(at.Path, maxCallInput)
		}
	}
	for _, content := range valueOf(u.Content) {
		if content.Content != nil {
			call.output = cut(textOf(content.Content.Content), maxCallInput)
		}
	}
	return call
}

// show puts a call in the transcript, once, and starts its clock.
func (c *acpClient) show(id acp.ToolCallId, call *acpCall) []Event {
	if call.shown {
		return nil
	}
	call.shown = true
	tool := openTool{id: string(callID(id)), name: string(cmp.Or(call.kind, "tool")), summary: call.summary()}
	c.openTool(tool)
	return append(c.said(), Event{Kind: ToolCall, Tool: tool.name, Text: tool.summary})
}

func (c *acpClient) toolChanged(u acp.ToolCallUpdate) []Event {
	call, status := c.learn(u), valueOf(u.Status)
	if status == acp.ToolCallStatusPending && call.args.subject() == "" {
		return nil // the model is still writing its arguments
	}
	events := c.show(u.ToolCallId, call)
	failed := status == acp.ToolCallStatusFailed
	if !failed && status != acp.ToolCallStatusCompleted {
		return events
	}
	delete(c.calls, callID(u.ToolCallId))
	tool, text := c.closeTool(string(callID(u.ToolCallId))), cmp.Or(call.output, string(valueOf(u.RawOutput)))
	if failed && !call.refused {
		c.failed(summary(text) + " from " + tool.summary)
	} else {
		c.succeeded()
	}
	return append(events, Event{Kind: ToolResult, Tool: tool.name, Text: text, Failed: failed})
}
