package agent

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/coder/acp-go-sdk"

	"railyard/internal/sys/programs"
)

// maxStrayLines is how many lines in a row may be something other than the protocol, such as a banner.
const maxStrayLines = 200

var acpProfile = Profile{
	Runtime: ACP, Title: "an ACP agent", Cost: Optional, HandsIn: true,
	program: func(command string) string {
		if command == "" {
			return "" // there is no default
		}
		return commandProfile.program(command)
	},
	headless: acpHeadless,
}

// acpKeyVariables are the API keys that its programs take beside those of the other runtimes.
var acpKeyVariables = []string{"OPENROUTER_API_KEY", "OPENCODE_API_KEY", "COPILOT_PROVIDER_API_KEY"}

// acpClient is one run of an agent that speaks the Agent Client Protocol.
type acpClient struct {
	turn
	spec    Spec
	program acpProgram
	peer    rpcPeer
	offers  acp.AgentCapabilities
	session acp.SessionId
	// prompts counts the turns. Until the first, updates only replay a resumed session.
	prompts   int
	cancelled bool
	strays    int

	// saying gathers the pieces of the model's message.
	saying strings.Builder
	calls  map[acp.ToolCallId]*acpCall
	// refusal is why a call was refused, if the model has said nothing since.
	refusal string
	// failure is the last thing said, if that was the program's report of an error.
	failure string
	// failedRequests counts the provider's refusals since the model last answered.
	failedRequests int
	// earlierUSD is the part of the session's cost that earlier runs have reported.
	earlierUSD float64
}

func acpHeadless(spec Spec, p *progress) (invocation, dialect) {
	c := &acpClient{
		turn: turn{progress: p, resume: spec.Resume}, spec: spec, program: acpProgramOf(spec.Command),
		peer: rpcPeer{input: newInput()}, calls: map[acp.ToolCallId]*acpCall{}, earlierUSD: *cmp.Or(spec.Earlier.CostUSD, new(0.0)),
	}
	env := append(spec.environment(c.program.unsafe...), c.program.env...)
	if spec.ReadOnly {
		env = append(env, c.program.readOnlyEnv...)
	}
	if spec.Model != "" && c.program.modelVariable != "" {
		env = append(env, c.program.modelVariable+"="+spec.Model)
	}
	// No files and no terminals are offered. The agent uses its own, and so stays inside the yard's sandbox.
	c.peer.request(acp.AgentMethodInitialize, acp.InitializeRequest{
		ProtocolVersion: acp.ProtocolVersionNumber, ClientInfo: &acp.Implementation{Name: "railyard", Version: programs.Version()},
	})
	return invocation{argv: []string{"/bin/sh", "-c", c.program.line(spec.Command)}, env: env, input: c.peer.input}, c
}

func (c *acpClient) decode(l line) []Event {
	var m rpcMessage
	if l.stderr {
		return c.aside(l)
	}
	if !l.parse(&m) || m.Version != rpcVersion {
		return c.stray(l)
	}
	c.strays = 0
	switch {
	case c.over:
		return nil
	case c.peer.clogged():
		return c.broken("it does not read the answers to its requests")
	case m.Method == acp.ClientMethodSessionUpdate:
		return c.update(m)
	case m.Method != "" && m.ID == nil:
		return nil // a notification that needs no attention
	case m.Method == acp.ClientMethodSessionRequestPermission:
		return c.permit(m, len(l.text) >= maxString)
	case m.Method != "":
		why := fmt.Sprintf("%s was refused: Railyard does not offer it, so use your own tools, inside the workspace", summary(m.Method))
		c.peer.send(rpcOutgoing{ID: m.ID, Error: acp.NewRequestError(acp.NewMethodNotFound("").Code, why, nil)})
		return []Event{{Kind: Other, Text: why, Failed: true}}
	case c.peer.answers(m):
		return c.response(m)
	}
	return c.broken("it answered a request that was not made: " + summary(l.text))
}

func (c *acpClient) stray(l line) []Event {
	c.strays++
	if c.strays > maxStrayLines && !c.over {
		return c.broken("it prints other things than JSON-RPC, such as: " + summary(l.text))
	}
	return c.printed(l)
}

func (c *acpClient) broken(how string) []Event {
	c.halt(because(Failed, "the agent breaks the Agent Client Protocol, so check agent.command: %s", how))
	return c.finish(c.halted)
}

// finish ends the conversation. An agent exits when its input does.
func (c *acpClient) finish(v verdict) []Event {
	c.peer.awaited = ""
	c.peer.input.close()
	return append(c.said(), c.end(v, v.cause)...)
}

// aside reads stderr.
func (c *acpClient) aside(l line) []Event {
	if c.program.failedRequest == nil || c.over {
		return c.printed(l)
	}
	match := c.program.failedRequest().FindStringSubmatch(cut(l.text, maxEventText))
	if match == nil {
		return c.printed(l)
	}
	c.failedRequests++
	return c.retry(diagnose(acpSymptoms, match[1], ProviderDown), match[1])
}

// interrupt cancels the turn, upon which the agent reports what the turn has used.
func (c *acpClient) interrupt() bool {
	if c.peer.awaited != acp.AgentMethodSessionPrompt {
		return false
	}
	c.cancelled = true
	c.peer.send(rpcOutgoing{Method: acp.AgentMethodSessionCancel, Params: acp.CancelNotification{SessionId: c.session}})
	return true
}

func (c *acpClient) conclude(code int) verdict {
	c.said()
	v := c.turn.conclude(code)
	if v.ending == Failed && !c.over && c.peer.awaited == acp.AgentMethodInitialize {
		v = because(Failed, "nothing answered in the Agent Client Protocol; %s", v.cause)
	}
	if !c.offers.LoadSession && c.offers.SessionCapabilities.Resume == nil {
		c.Session = "" // so that no later run tries to resume it
	}
	return v
}
