package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/coder/acp-go-sdk"
)

const (
	// maxPrompts bounds how often an agent that stops at a refusal is asked to go on.
	maxPrompts = 20
	// maxSessionID is as much of an id as the yard stores.
	maxSessionID = 255
)

// acpSymptoms go by wording alone, since the protocol has a code only for a missing login.
var acpSymptoms = []symptom{
	{RateLimited, lazyPattern(`(?i)\b429\b|rate.?limit|too many requests|quota|usage limit|please (retry|try again) in`)},
	{LoggedOut, lazyPattern(`(?i)\b40[123]\b|unauthori[sz]ed|authenticat|api.?key|not logged in|credit balance|insufficient (balance|credits)`)},
	{NoModel, lazyPattern(`(?i)model.{0,80}(not.?found|not exist|not supported)|(unknown|invalid) model|(^|: )model: \S+$`)},
	{ProviderDown, lazyPattern(`(?i)\b(50[0234]|529)\b|overloaded|unavailable|server.error|bad gateway|ECONN|ENOTFOUND|fetch failed|(not|unable to) connect|timed out`)},
}

// response takes the next step: initialize, open a session, choose the model, prompt.
func (c *acpClient) response(m rpcMessage) []Event {
	method := c.peer.awaited
	c.peer.awaited = ""
	switch {
	case m.Error != nil:
		return c.finish(c.refused(method, m.Error))
	case method == acp.AgentMethodInitialize:
		return withResult(c, method, m, c.initialized)
	case method == acp.AgentMethodSessionPrompt:
		return withResult(c, method, m, c.turnEnded)
	case method == acp.AgentMethodSessionSetConfigOption:
		c.prompt(c.task())
		return nil
	case method == acp.AgentMethodSessionNew:
		return withResult(c, method, m, func(r acp.NewSessionResponse) []Event { return c.opened(r.SessionId, r.ConfigOptions) })
	}
	var loaded acp.LoadSessionResponse
	_ = json.Unmarshal(m.Result, &loaded) // every field is optional, and so is the result itself
	return c.opened(acp.SessionId(c.resume), loaded.ConfigOptions)
}

func withResult[T any](c *acpClient, method string, m rpcMessage, next func(T) []Event) []Event {
	var result T
	if err := json.Unmarshal(m.Result, &result); err != nil {
		return c.broken(fmt.Sprintf("its answer to %s cannot be read: %v", method, err))
	}
	return next(result)
}

// refused judges an error with which the agent has answered a request.
func (c *acpClient) refused(method string, e *acp.RequestError) verdict {
	text := strings.TrimPrefix(e.Message, "Internal error: ")
	if text == "Internal error" || e.Code != acp.NewInternalError(nil).Code {
		text = strings.TrimSpace(text + " " + string(e.Data))
	}
	switch {
	case e.Code == acp.NewAuthRequired(nil).Code:
		return because(LoggedOut, "%s", text)
	case method == acp.AgentMethodSessionLoad, method == acp.AgentMethodSessionResume:
		return because(SessionGone, "the session %s cannot be resumed: %s", c.resume, text)
	case method == acp.AgentMethodSessionSetConfigOption:
		return because(NoModel, "the agent does not take the model %s: %s", c.spec.Model, text)
	case c.failedRequests > 1: // the program itself took it for trouble that passes
		return diagnose(acpSymptoms, text, ProviderDown)
	}
	return diagnose(acpSymptoms, text, Failed)
}

func (c *acpClient) initialized(r acp.InitializeResponse) (events []Event) {
	if r.ProtocolVersion != acp.ProtocolVersionNumber {
		return c.broken(fmt.Sprintf("it speaks version %d, and Railyard speaks version %d", r.ProtocolVersion, acp.ProtocolVersionNumber))
	}
	c.offers = r.AgentCapabilities
	servers, unsupported := acpServers(c.spec.MCP, c.offers.McpCapabilities)
	if unsupported != nil {
		events = []Event{{Kind: Other, Text: "the agent cannot reach MCP servers by URL, so it does not get " + strings.Join(unsupported, ", ")}}
	}
	dir, _ := filepath.Abs(c.spec.Dir)
	switch id := acp.SessionId(c.resume); {
	case id == "":
		c.peer.request(acp.AgentMethodSessionNew, acp.NewSessionRequest{Cwd: dir, McpServers: servers})
	case c.offers.SessionCapabilities.Resume != nil:
		c.peer.request(acp.AgentMethodSessionResume, acp.ResumeSessionRequest{SessionId: id, Cwd: dir, McpServers: servers})
	case c.offers.LoadSession:
		c.peer.request(acp.AgentMethodSessionLoad, acp.LoadSessionRequest{SessionId: id, Cwd: dir, McpServers: servers})
	default:
		return c.finish(because(SessionGone, "the agent cannot resume a session"))
	}
	return events
}

func (c *acpClient) opened(id acp.SessionId, options []acp.SessionConfigOption) []Event {
	if id == "" || len(id) > maxSessionID {
		return c.broken(fmt.Sprintf("the id of its session must have 1 to %d bytes", maxSessionID))
	}
	c.session = id
	events := c.started(string(id))
	choice := modelChoice(options)
	switch {
	case choice == nil && c.spec.Model != "" && c.program.modelVariable == "":
		events = append(events, Event{Kind: Other, Text: "the agent offers no choice of model, so agent.model only names the price"})
	case choice == nil:
	case c.spec.Model == "" || c.spec.Model == string(choice.CurrentValue):
		c.Model = summary(string(choice.CurrentValue))
	default:
		c.peer.request(acp.AgentMethodSessionSetConfigOption, acp.SetSessionConfigOptionRequest{
			ValueId: &acp.SetSessionConfigOptionValueId{SessionId: id, ConfigId: choice.Id, Value: acp.SessionConfigValueId(c.spec.Model)},
		})
		return events
	}
	c.prompt(c.task())
	return events
}

func modelChoice(options []acp.SessionConfigOption) *acp.SessionConfigOptionSelect {
	for _, option := range options {
		if s := option.Select; s != nil && (s.Id == "model" || s.Category != nil && *s.Category == acp.SessionConfigOptionCategoryModel) {
			return s
		}
	}
	return nil
}

// task is the first prompt. The protocol's refusals carry no reason, so a read-only agent is told the rule beforehand.
func (c *acpClient) task() string {
	if c.spec.ReadOnly {
		return c.spec.Prompt + "\n\n" + acpReadOnlyRule
	}
	return c.spec.Prompt
}

func (c *acpClient) prompt(text string) {
	c.prompts++
	c.peer.request(acp.AgentMethodSessionPrompt, acp.PromptRequest{SessionId: c.session, Prompt: []acp.ContentBlock{acp.TextBlock(notACommand(text))}})
}

func (c *acpClient) turnEnded(r acp.PromptResponse) []Event {
	events := c.said()
	if r.Usage != nil && !c.program.lastTokensOnly {
		cost := c.Usage.CostUSD
		c.Usage = acpTokens(*r.Usage) // a running total
		c.Usage.CostUSD = cost
		events = append(events, Event{Kind: Other, Spent: c.Answered})
	}
	v := verdict{ending: Finished}
	switch {
	case c.failure != "":
		v = diagnose(acpSymptoms, c.failure, Failed)
	case c.refusal != "" && !c.cancelled && c.prompts < maxPrompts:
		// Agents take a refusal for a person's wish to speak, and end their turn.
		c.prompt(c.refusal + " Go on without it.")
		c.refusal = ""
		return events
	case c.refusal != "":
		v = because(Stalled, "the agent keeps asking for what a read-only run may not do: %s", c.refusal)
	case r.StopReason != acp.StopReasonEndTurn:
		v = because(Failed, "the agent ended its turn early: %s", cmp.Or(r.StopReason, "it gave no reason"))
	}
	return append(events, c.finish(v)...)
}
