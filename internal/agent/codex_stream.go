package agent

import (
	"cmp"
	"slices"
	"strings"
)

var codexSymptoms = []symptom{
	{RateLimited, lazyPattern(`(?i)hit your usage limit|rate limit|status:? 429`)},
	{LoggedOut, lazyPattern(`(?i)status:? 40[123]|missing environment variable|quota exceeded|sign in again|not logged in|to use codex|out of credits|spend (cap|limit)`)},
	{NoModel, lazyPattern(`(?i)status:? 404|model_not_found`)},
	{ProviderDown, lazyPattern(`(?i)status:? (408|5\d\d)|high demand|capacity|overloaded|stream disconnected|connection failed|timed out`)},
}

// codex is one turn of Codex.
type codex struct {
	turn
	journal *journal
	// earlier and total are the session's tokens before this run, and now.
	earlier, total Usage
}

func newCodex(spec Spec, p *progress) *codex {
	c := &codex{turn: turn{progress: p, resume: spec.Resume}}
	c.journal = newJournal(cmp.Or(spec.Sessions, spec.settingsDir("CODEX_HOME", ".codex")), c.note)
	c.catchUp()
	// The journal knows better than the yard, which misses the tokens of a lost run.
	c.earlier, c.Usage = cmp.Or(c.total, spec.Earlier), Usage{}
	return c
}

// catchUp also finds signs of life: a command that the sandbox refuses makes no event.
func (c *codex) catchUp() {
	if id, ok := c.sessionID(); ok && c.journal.read("sessions/*/*/*/rollout-*"+id+".jsonl") {
		c.active()
	}
}

func (c *codex) note(l line) {
	const kind = "token_usage_record"
	var record codexRecord
	if strings.Contains(l.text, kind) && l.parse(&record) && record.Type == kind {
		c.Model = cmp.Or(summary(record.Payload.Model), c.Model)
		c.count(record.Payload.Total)
	}
}

// count takes a total from the journal or the output, of which either may lag.
func (c *codex) count(u codexUsage) {
	now := u.tokens()
	c.total = Usage{Input: max(now.Input, c.total.Input), Output: max(now.Output, c.total.Output), Cached: max(now.Cached, c.total.Cached)}
	c.Usage = Usage{}
	c.Usage.add(Usage{Input: c.total.Input - c.earlier.Input, Output: c.total.Output - c.earlier.Output, Cached: c.total.Cached - c.earlier.Cached})
}

func (c *codex) decode(l line) []Event {
	var in codexLine
	if !l.parse(&in) || in.Type == "" {
		if c.Session == "" && strings.Contains(l.text, "thread/resume failed") {
			c.result = because(SessionGone, "%s", l.text)
		}
		return c.printed(l)
	}
	switch in.Type {
	case "thread.started":
		return c.started(in.Thread)
	case "item.started", "item.completed":
		return c.item(in.Item, in.Type == "item.completed")
	case "error":
		return c.complaint(in.Message)
	case "turn.completed":
		c.count(in.Usage)
		return c.end(verdict{ending: Finished}, "")
	case "turn.failed":
		return c.end(diagnose(codexSymptoms, in.Error.Message, Failed), in.Error.Message)
	}
	return []Event{{Kind: Other}}
}

// complaint handles an error message from Codex. It lets most retries finish, which takes seconds: where WebSockets are
// blocked, Codex uses up all of its retries before it falls back to HTTPS.
func (c *codex) complaint(text string) []Event {
	if !strings.HasPrefix(text, "Reconnecting") {
		c.lastWords = summary(text)
		return []Event{{Kind: Other}} // turn.failed repeats it
	}
	events := c.retry(diagnose(codexSymptoms, text, ProviderDown), text)
	if strings.Contains(text, "waiting for network") {
		c.halt(c.trouble) // it would wait for ever
	}
	return events
}

func (c *codex) item(item codexItem, completed bool) []Event {
	if item.Type == "error" {
		return []Event{{Kind: Other, Text: item.Message}} // a warning of the CLI's
	}
	c.spoke()
	// A command may go on in the background, and never be closed. While the model
	// does other things, it is not waiting for that one.
	for i := range c.tools {
		c.tools[i].age = 0
	}
	switch {
	case item.Type == "agent_message" && completed:
		c.Final = item.Text
		return []Event{{Kind: Said, Text: item.Text}}
	case codexTools[item.Type] != "":
		return c.toolCall(item, completed)
	}
	return []Event{{Kind: Other}}
}

func (c *codex) toolCall(item codexItem, completed bool) (events []Event) {
	call := item.call()
	if !completed || !slices.ContainsFunc(c.tools, func(open openTool) bool { return open.id == call.id }) {
		c.openTool(call)
		events = []Event{{Kind: ToolCall, Tool: call.name, Text: call.summary}}
	}
	if !completed {
		return events
	}
	c.closeTool(call.id)
	failed := item.Status == "failed" || item.Status == "declined"
	if failed {
		// Calls made together cannot be told from repeats, except by their commands.
		c.failed(summary(item.Output) + " from " + call.summary)
	} else {
		c.succeeded()
	}
	return append(events, Event{Kind: ToolResult, Tool: call.name, Text: item.Output, Failed: failed})
}
