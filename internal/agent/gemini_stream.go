package agent

import (
	"cmp"
	"strings"
)

// geminiExitInput is the exit status for a bad argument, such as an unknown session.
const geminiExitInput = 42

// geminiExits maps exit statuses to endings. They say more than an error's text, which lacks the provider's status.
// Except for 41, the CLI exits with the provider's status, cut to one byte.
var geminiExits = map[int]Ending{
	41: LoggedOut, 401 % 256: LoggedOut, 402 % 256: LoggedOut, 403 % 256: LoggedOut, 429 % 256: RateLimited,
	500 % 256: ProviderDown, 502 % 256: ProviderDown, 503 % 256: ProviderDown, 504 % 256: ProviderDown,
}

// geminiAttempts is how often a failing server is asked, 15 seconds' worth,
// before the yard's own back-off takes over. The CLI would go on for four minutes.
const geminiAttempts = 3

var (
	geminiRetry    = lazyPattern(`^Attempt \d+ failed`)
	geminiSymptoms = []symptom{
		{LoggedOut, lazyPattern(`(?i)"code\W+40[123]\b|UNAUTHENTICATED|PERMISSION_DENIED|AuthenticationError|API key (not valid|expired)|spending cap`)},
		{ProviderDown, lazyPattern(`(?i)("code\W+|status )5\d\d\b|5xx|UNAVAILABLE|overloaded|high demand|fetch failed`)},
		{RateLimited, lazyPattern(`(?i)\b429\b|RESOURCE.EXHAUSTED|exhausted|quota|rate limit|please retry in`)},
	}
)

// gemini is one turn of Gemini CLI.
type gemini struct {
	turn
	journal *journal
	// counted holds the ids of the journal's messages whose tokens are known.
	counted map[string]bool
	// saying gathers the pieces of the model's message.
	saying   strings.Builder
	attempts int
}

func newGemini(spec Spec, p *progress) *gemini {
	g := &gemini{turn: turn{progress: p, resume: spec.Resume}, counted: map[string]bool{}}
	g.journal = newJournal(cmp.Or(spec.Sessions, spec.folder(geminiHome)), g.note)
	g.catchUp()
	g.unreported = Usage{} // those were a resumed session's earlier runs
	return g
}

func (g *gemini) catchUp() {
	if id, ok := g.sessionID(); ok && g.journal.read("tmp/*/chats/session-*"+id[:8]+".jsonl") {
		g.active()
	}
}

func (g *gemini) note(l line) {
	var record geminiRecord
	if !l.parse(&record) || record.Tokens == nil || g.counted[record.ID] {
		return
	}
	g.counted[record.ID] = true
	g.Model = cmp.Or(summary(record.Model), g.Model)
	if !g.over {
		g.unreported.add(record.Tokens.usage())
	}
}

func (g *gemini) decode(l line) []Event {
	var in geminiLine
	if !l.parse(&in) || in.Type == "" {
		return g.aside(l)
	}
	switch in.Type {
	case "init":
		g.Model = cmp.Or(g.Model, summary(in.Model))
		return g.started(in.Session)
	case "message":
		if in.Role == "assistant" {
			g.hear()
			g.saying.WriteString(cut(in.Content, max(0, maxString-g.saying.Len())))
		}
		return nil // a piece of what is said later, or the prompt's echo
	case "tool_use":
		g.hear()
		call := openTool{id: summary(in.CallID), name: summary(in.Tool), summary: describeCall(in.Parameters)}
		g.openTool(call)
		return append(g.said(), Event{Kind: ToolCall, Tool: call.name, Text: call.summary})
	case "tool_result":
		return g.toolResult(&in)
	case "result":
		return append(g.said(), g.settle(&in)...)
	}
	g.lastWords = cmp.Or(summary(in.Message), g.lastWords)
	return []Event{{Kind: Other, Text: in.Message}}
}

// aside reads stderr, the only place where the CLI tells of retries, or of a model that it cannot find.
func (g *gemini) aside(l line) []Event {
	if _, cause, found := strings.Cut(l.text, "ModelNotFoundError: "); found {
		g.halt(because(NoModel, "%s", cause))
	}
	if !geminiRetry().MatchString(l.text) {
		if strings.HasPrefix(l.text, "Update your environment") {
			return []Event{{Kind: Output, Text: l.text}} // the line before it has the cause
		}
		return g.printed(l)
	}
	events := g.retry(diagnose(geminiSymptoms, l.text, ProviderDown), l.text)
	g.attempts++
	if g.attempts >= geminiAttempts {
		g.halt(g.trouble)
	}
	return events
}

func (g *gemini) hear() {
	g.spoke()
	g.attempts = 0
}

// said ends the message that has been gathered.
func (g *gemini) said() []Event {
	if g.saying.Len() == 0 {
		return nil
	}
	g.Final = g.saying.String()
	g.saying.Reset()
	return []Event{{Kind: Said, Text: g.Final}}
}

// toolResult cannot see a command's exit status: only a tool's own failure is an error.
func (g *gemini) toolResult(in *geminiLine) []Event {
	call, failed := g.closeTool(summary(in.CallID)), in.Status == "error"
	text := cmp.Or(in.Error.Message, in.Output)
	if failed {
		g.failed(summary(text) + " from " + call.summary)
	} else {
		g.succeeded()
	}
	return []Event{{Kind: ToolResult, Tool: call.name, Text: text, Failed: failed}}
}

func (g *gemini) settle(in *geminiLine) []Event {
	g.Usage, g.unreported = Usage{}, Usage{}
	g.Usage.add(geminiTokens(in.Stats).usage())
	if in.Status == "success" {
		return g.end(verdict{ending: Finished}, "")
	}
	text := cmp.Or(in.Error.Message, g.lastWords, "the agent gave up without a reason")
	return g.end(because(diagnose(geminiSymptoms, in.Error.Type+" "+text, Failed).ending, "%s", text), text)
}

func (g *gemini) conclude(code int) verdict {
	g.said()
	v := g.turn.conclude(code)
	switch {
	case v.ending == Failed && geminiExits[code] != "":
		v.ending = geminiExits[code]
	case code == geminiExitInput && g.resume != "" && g.Session == "":
		v.ending = SessionGone
	}
	return v
}
