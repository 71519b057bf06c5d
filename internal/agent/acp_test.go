package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/coder/acp-go-sdk"
	"github.com/stretchr/testify/require"
)

// imitation plays an agent of the protocol to the dialect, with no process.
type imitation struct {
	*Run
	t      *testing.T
	client *acpClient
	events []Event
}

func imitate(t *testing.T, spec Spec) *imitation {
	a := &imitation{t: t}
	spec.Runtime, spec.Command = ACP, cmp.Or(spec.Command, "some-agent")
	spec.OnEvent = func(e Event) { a.events = append(a.events, e) }
	a.Run = replay(spec)
	a.client = a.dialect.(*acpClient)
	return a
}

func (a *imitation) say(format string, args ...any) *imitation {
	fmt.Fprintf(a.reader(false), `{"jsonrpc":"2.0",`+format+"}\n", args...)
	return a
}

func (a *imitation) answer(result string) *imitation {
	return a.say(`"id":%d,"result":%s`, a.client.peer.requests, result)
}

func (a *imitation) fail(code int, message string) {
	a.say(`"id":%d,"error":{"code":%d,"message":%q,"data":{"details":"more"}}`, a.client.peer.requests, code, message)
}

func (a *imitation) begin() *imitation {
	return a.answer(`{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}`).answer(`{"sessionId":"s"}`)
}

func (a *imitation) update(kind, fields string) *imitation {
	return a.say(`"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":%q,%s}}`, kind, fields)
}

func (a *imitation) text(text string) *imitation {
	return a.update("agent_message_chunk", `"content":{"type":"text","text":`+quoted(text)+`}`)
}

func (a *imitation) cost(amount float64, currency string) *imitation {
	return a.update("usage_update", fmt.Sprintf(`"used":1,"size":2,"cost":{"amount":%g,"currency":%q}`, amount, currency))
}

func (a *imitation) endTurn() *imitation { return a.answer(`{"stopReason":"end_turn"}`) }

// heard returns the last line that the agent was sent.
func (a *imitation) heard() string {
	lines := strings.Split(strings.TrimSpace(a.client.peer.input.unread.String()), "\n")
	a.client.peer.input.unread.Reset()
	return lines[len(lines)-1]
}

// ask requests permission for a call, and returns the option that was chosen.
func (a *imitation) ask(call string) string {
	a.say(`"id":"q","method":"session/request_permission","params":{"sessionId":"s","toolCall":{%s},"options":[`+
		`{"optionId":"always","name":"a","kind":"allow_always"},{"optionId":"yes","name":"b","kind":"allow_once"},{"optionId":"no","name":"c","kind":"reject_once"}]}`, call)
	var reply struct {
		ID     string
		Result struct {
			Outcome struct{ Outcome, OptionID string }
		}
	}
	require.NoError(a.t, json.Unmarshal([]byte(a.heard()), &reply))
	require.Equal(a.t, "q", reply.ID)
	return cmp.Or(reply.Result.Outcome.OptionID, reply.Result.Outcome.Outcome)
}

func TestACPEndings(t *testing.T) {
	const internal = -32603
	logged := func(a *imitation, cause string) {
		fmt.Fprintf(a.reader(true), "starting\nlevel=ERROR message=\"stream error\" modelID=m small=false agent=build error.error=\"AI_APICallError: %s\"\n", cause)
	}
	for name, c := range map[string]struct {
		spec  Spec
		play  func(*imitation)
		want  Ending
		cause string
	}{
		"a banner and news are passed over": {Spec{}, func(a *imitation) {
			fmt.Fprintln(a.reader(false), "Welcome!")
			a.begin().say(`"method":"_vendor/news"`).update("invented_later", `"x":1`).say(`"method":"session/update","params":7`).endTurn().say(`"id":99`)
		}, Finished, "^$"},
		"not the protocol":    {Spec{}, func(a *imitation) { fmt.Fprintln(a.reader(false), "usage: agent") }, Failed, "nothing answered.*usage: agent"},
		"endless chatter":     {Spec{}, func(a *imitation) { fmt.Fprint(a.reader(false), strings.Repeat("y\n", 999)) }, Failed, "other things than JSON-RPC"},
		"another version":     {Spec{}, func(a *imitation) { a.answer(`{"protocolVersion":2}`) }, Failed, "speaks version 2"},
		"a mangled answer":    {Spec{}, func(a *imitation) { a.answer(`[]`) }, Failed, "answer to initialize cannot be read"},
		"an unasked answer":   {Spec{}, func(a *imitation) { a.begin().say(`"id":77,"result":{}`) }, Failed, "request that was not made"},
		"no session id":       {Spec{}, func(a *imitation) { a.answer(`{"protocolVersion":1}`).answer(`{"sessionId":""}`) }, Failed, "id of its session"},
		"a mangled request":   {Spec{}, func(a *imitation) { a.begin().say(`"id":1,"method":"session/request_permission","params":[]`) }, Failed, "permission cannot be read"},
		"an exit mid-turn":    {Spec{}, func(a *imitation) { a.begin().text("Half") }, Failed, "without a result"},
		"out of tokens":       {Spec{}, func(a *imitation) { a.begin().answer(`{"stopReason":"max_tokens"}`) }, Failed, "max_tokens"},
		"no login":            {Spec{}, func(a *imitation) { a.answer(`{"protocolVersion":1}`).fail(-32000, "Sign in") }, LoggedOut, "Sign in"},
		"a limit":             {Spec{}, func(a *imitation) { a.begin().fail(internal, "Rate limit exceeded") }, RateLimited, "^Rate limit exceeded$"},
		"an outage":           {Spec{}, func(a *imitation) { a.begin().fail(internal, "Overloaded") }, ProviderDown, "Overloaded"},
		"an unknown error":    {Spec{}, func(a *imitation) { a.begin().fail(internal, "Internal error") }, Failed, "more"},
		"resume not on offer": {Spec{Resume: "s"}, func(a *imitation) { a.answer(`{"protocolVersion":1}`) }, SessionGone, "cannot resume"},
		"resume refused": {Spec{Resume: "s"}, func(a *imitation) {
			a.answer(`{"protocolVersion":1,"agentCapabilities":{"sessionCapabilities":{"resume":{}}}}`)
			require.Contains(t, a.heard(), `"session/resume"`)
			a.fail(-32002, "Not found")
		}, SessionGone, "Not found"},
		"model refused": {Spec{Model: "opsu"}, func(a *imitation) {
			a.answer(`{"protocolVersion":1}`).answer(`{"sessionId":"s","configOptions":[{"id":"m","name":"M","category":"model","type":"select","currentValue":"opus","options":[]}]}`)
			require.Contains(t, a.heard(), `"value":"opsu"`)
			a.fail(-32602, "Invalid params")
		}, NoModel, "opsu"},
		"the same failure": {Spec{}, func(a *imitation) {
			a.begin()
			for range repeatLimit {
				a.update("tool_call", `"toolCallId":"1","title":"make","status":"failed","rawOutput":"no rule"`)
			}
		}, Stalled, "no rule.* from make"},
		"Copilot CLI's error":     {Spec{Command: "copilot"}, func(a *imitation) { a.begin().text("Error: Failed to get response: 503 busy").endTurn() }, ProviderDown, "503"},
		"a model that quotes one": {Spec{Command: "copilot"}, func(a *imitation) { a.begin().text("Error: 429 is what").text(" the test expects.").endTurn() }, Finished, "^$"},
		"OpenCode's long limit":   {Spec{Command: "opencode"}, func(a *imitation) { logged(a.begin(), "Please retry in 2h.") }, RateLimited, "^Please retry in 2h"},
		"OpenCode's retries": {Spec{Command: "opencode"}, func(a *imitation) {
			logged(a.begin(), "Oops")
			logged(a, "Oops")
			a.fail(internal, "Internal error: Oops")
		}, ProviderDown, "^Oops$"},
	} {
		t.Run(name, func(t *testing.T) {
			a := imitate(t, c.spec)
			c.play(a)
			o := a.exit(0)
			require.Equal(t, c.want, o.Ending, o.Cause)
			require.Regexp(t, c.cause, o.Cause)
		})
	}
}

func TestAReadOnlyACPAgentMayOnlyReadItsWorkspaceAndRunRy(t *testing.T) {
	dir, outside := t.TempDir(), write(t, t.TempDir(), "secret", "")
	require.NoError(t, os.Symlink(outside, dir+"/link"))
	at := func(path string) string { return `"kind":"read","locations":[{"path":` + quoted(path) + `}]` }
	run := func(command string) string { return `"kind":"execute","rawInput":{"command":` + quoted(command) + `}` }
	for call, want := range map[string]string{
		at(dir + "/new/file"): "yes", at("README"): "yes", run("ry bead list"): "yes", `"kind":"other","title":"docs_search"`: "yes",
		run("ry doc put x - <<'E'\n" + strings.Repeat("word ", 9000) + "\nE"): "yes",
		at(outside): "no", at("../x"): "no", at(dir + "-other/x"): "no", at("link"): "no", at("~/.ssh/key"): "no",
		`"kind":"search","rawInput":{"path":"/"}`: "no", `"kind":"edit"`: "no", `"kind":"fetch"`: "no", `"kind":"other","title":"docsify"`: "no",
		run("ry bead list; touch x"): "no", run("ry " + strings.Repeat("a", maxString) + "; touch x"): "no", `"title":"no kind"`: "no",
	} {
		spec := Spec{Dir: dir, ReadOnly: true, MCP: []MCPServer{{Name: "docs", Command: "docs"}}}
		require.Equal(t, want, imitate(t, spec).begin().ask(`"toolCallId":"1",`+call), summary(call))
		spec.ReadOnly = false
		require.Equal(t, "yes", imitate(t, spec).begin().ask(`"toolCallId":"1",`+call))
	}

	a := imitate(t, Spec{Dir: dir, ReadOnly: true, Explores: true}).begin()
	require.Contains(t, a.heard(), acpReadOnlyRule)
	require.Equal(t, "yes", a.ask(`"toolCallId":"0","kind":"fetch"`))
	a.say(`"id":5,"method":"fs/read_text_file","params":{"sessionId":"s","path":%q}`, outside)
	require.Regexp(t, `"id":5,"error":.*-32601.*fs/read_text_file was refused`, a.heard())
	for range maxPrompts - 1 {
		a.update("tool_call", `"toolCallId":"1","title":"Read","status":"pending",`+at(outside))
		require.Equal(t, "no", a.ask(`"toolCallId":"1"`), "an earlier update has said what the call is")
		a.update("tool_call_update", `"toolCallId":"1","status":"failed"`).endTurn()
		require.Contains(t, a.heard(), outside+" is outside the workspace")
	}
	a.ask(`"toolCallId":"2","kind":"edit"`)
	require.Equal(t, Stalled, a.endTurn().exit(0).Ending)
}

func TestACancelledACPAgentIsPermittedNothing(t *testing.T) {
	a := imitate(t, Spec{})
	require.False(t, a.client.interrupt(), "there is no turn to cancel")
	require.True(t, a.begin().client.interrupt())
	require.JSONEq(t, `{"jsonrpc":"2.0","method":"session/cancel","params":{"sessionId":"s"}}`, a.heard())
	require.Equal(t, "cancelled", a.ask(`"toolCallId":"1"`))
}

func TestAFloodFromAnACPAgentCostsBoundedMemory(t *testing.T) {
	a := imitate(t, Spec{}).begin()
	a.onEvent = nil
	for i := range 2 * maxOpenTools {
		a.update("tool_call", fmt.Sprintf(`"toolCallId":"%d","title":"t"`, i))
	}
	long := strings.Repeat("x", maxString/2)
	for range 3 {
		a.text(long)
	}
	require.Len(t, a.client.calls, maxOpenTools)
	require.Equal(t, maxString, a.client.saying.Len())
	for range 12 {
		a.say(`"id":%q,"method":"terminal/create"`, long)
	}
	require.Less(t, a.client.peer.input.unread.Len(), maxUnread+maxString)
	require.Contains(t, a.exit(0).Cause, "does not read the answers")
}

func TestACPUsageCoversThisRunAlone(t *testing.T) {
	resumed := func() *imitation {
		return imitate(t, Spec{Resume: "s", Earlier: Usage{CostUSD: new(2.0)}}).answer(`{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}`)
	}
	for want, a := range map[float64]*imitation{
		0.5:  resumed().answer("null").cost(2.25, "USD").cost(2.5, "USD").cost(9, "EUR"),
		1:    resumed().text("Replayed.").cost(3, "USD").answer("{}").cost(4, "USD"),
		0.25: resumed().answer("{}").cost(0.25, "usd"),
	} {
		o := a.update("agent_thought_chunk", `"content":{"type":"text","text":"Hm."}`).text("Do").text("ne.").endTurn().exit(0)
		require.Equal(t, []any{Finished, "s", "Done.", want}, []any{o.Ending, o.Session, o.Final, *o.Usage.CostUSD})
	}

	o := imitate(t, Spec{Model: "m"}).answer(`{"protocolVersion":1}`).answer(`{"sessionId":"s"}`).text("Done.").endTurn().exit(0)
	require.Equal(t, Usage{}, o.Usage, "a cost that was not reported is unknown")
	require.Empty(t, o.Session, "it cannot be resumed")
	require.Contains(t, o.Tail, "no choice of model")

	n := func(count int64) *int64 { return &count }
	for _, u := range []acp.Usage{
		{InputTokens: 120, OutputTokens: 10, CachedReadTokens: n(20), TotalTokens: 130},
		{InputTokens: 70, OutputTokens: 4, CachedReadTokens: n(20), CachedWriteTokens: n(30), ThoughtTokens: n(6), TotalTokens: 130},
		{InputTokens: 100, OutputTokens: 10, CachedReadTokens: n(20)},
	} {
		require.Equal(t, Usage{Input: 100, Output: 10, Cached: 20}, acpTokens(u))
	}
}

func TestAnACPAgentGetsTheMCPServersThatItCanReach(t *testing.T) {
	spec := Spec{MCP: []MCPServer{
		{Name: "local", Command: "serve", Env: map[string]string{"A": "1"}},
		{Name: "web", URL: "http://127.0.0.1/a", Headers: map[string]string{"B": "2"}}, {Name: "old", Type: SSE, URL: "http://127.0.0.1/b"},
	}}
	a := imitate(t, spec).answer(`{"protocolVersion":1,"agentCapabilities":{"mcpCapabilities":{"http":true,"sse":true}}}`)
	var sent struct{ Params acp.NewSessionRequest }
	require.NoError(t, json.Unmarshal([]byte(a.heard()), &sent))
	servers := sent.Params.McpServers
	require.Equal(t, []string{"1", "2", "old"}, []string{servers[0].Stdio.Env[0].Value, servers[1].Http.Headers[0].Value, servers[2].Sse.Name})

	a = imitate(t, spec).answer(`{"protocolVersion":1}`)
	require.NotContains(t, a.heard(), "web")
	require.Contains(t, a.events[0].Text, "does not get web, old")
}

func TestACPProgramsAreToldApart(t *testing.T) {
	for command, want := range map[string]string{
		"opencode acp": "opencode", "npx -y opencode-ai@1.19.5 acp": "opencode", "A=/x/qwen '/my tools/copilot' --acp": "copilot",
	} {
		require.Equal(t, want, ACP.ProfileFor(command).Account)
	}
	one, other := ACP.ProfileFor("npx one"), ACP.ProfileFor("npx other")
	require.NotEqual(t, one.Account, other.Account)
	require.Equal(t, ReportsNothing, one.Reports)
	require.Empty(t, Claude.ProfileFor("opencode").Account)
	require.Equal(t, []string{"opencode acp", "copilot --acp"}, ACPCommands()[:2])

	require.Empty(t, ACP.Profile().Program(""))
	require.Contains(t, one.KeyVariables(), "OPENROUTER_API_KEY")
	require.NotContains(t, Command.Profile().KeyVariables(), "OPENROUTER_API_KEY")

	spec := Spec{Runtime: ACP, Command: "no-such-agent --acp", Dir: t.TempDir(), Link: t.TempDir()}
	require.Contains(t, watch(t, spec).ends(t, Missing).Cause, "no-such-agent")
	require.ErrorContains(t, Interactive(t.Context(), spec, ""), "cannot hold a conversation")
}
