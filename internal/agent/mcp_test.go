package agent

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/test/modelserver"
)

// notesServer speaks just enough MCP to offer one tool, which answers with a variable and an argument of the server's.
const notesServer = `require('readline').createInterface({input: process.stdin}).on('line', line => {
	const {id, method, params} = JSON.parse(line)
	const result = {
		'initialize': {protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, serverInfo: {name: 'notes', version: '1'}},
		'tools/list': {tools: [{name: 'look', description: 'Looks.', inputSchema: {type: 'object', properties: {}}}]},
		'tools/call': {content: [{type: 'text', text: process.env.NOTE + ' ' + process.argv[2]}]},
	}[method]
	if (id !== undefined) console.log(JSON.stringify({jsonrpc: '2.0', id, ...result ? {result} : {error: {code: -32601, message: 'unknown'}}}))
})`

// A CLI is slow to start, so one session shows all three.
func TestAResearcherOutlastsABriefLimitAndHasItsServersAndTheWeb(t *testing.T) {
	tools := map[Runtime]struct {
		look      step
		exploring []string
	}{
		Claude: {step{Tool: "mcp__notes__look"}, []string{"WebSearch", "Agent"}},
		Codex:  {step{Tool: "look", Namespace: "mcp__notes"}, []string{"web_search", "spawn_agent"}},
		Gemini: {step{Tool: "mcp_notes_look"}, []string{"google_web_search", "invoke_agent"}},
	}
	eachCLI(t, func(t *testing.T, c cli) {
		server := modelserver.Start(t, modelserver.RetryAfter(1), tools[c.runtime].look, step{Text: "Found."})
		spec, home := c.scripted(t, server)
		spec.Model, spec.ReadOnly, spec.Explores = c.model, true, true
		spec.MCP = []MCPServer{{
			Name: "notes", Type: Stdio, Command: "node", Args: []string{write(t, home, "notes.js", notesServer), "as it's given"}, Env: map[string]string{"NOTE": "a note"},
		}}
		run := watch(t, spec)
		o := run.ends(t, Finished)
		asked := server.Requests()
		require.Len(t, run.seen(Retry), 1)
		require.Contains(t, asked[2].Last, "a note as it's given", asked[1].Tools)
		require.Subset(t, asked[1].Tools, tools[c.runtime].exploring)
		c.requireTokens(t, 2, o.Usage)
	})
}

func TestAServersVariablesAreFilledInAndStayOffCodexsCommandLine(t *testing.T) {
	server := MCPServer{Name: "docs", URL: "http://${HOST:-127.0.0.1}/$x${UNSET}", Args: []string{"${TOKEN:-none}"}, Headers: map[string]string{"Authorization": "Bearer ${TOKEN}"}}
	server = server.Expanded([]string{"TOKEN=made-up"})
	require.Equal(t, MCPServer{Name: "docs", URL: "http://127.0.0.1/$x", Args: []string{"made-up"}, Headers: map[string]string{"Authorization": "Bearer made-up"}}, server)

	argv, env := withCodexServers(nil, Spec{Env: []string{}, MCP: []MCPServer{server}})
	require.Equal(t, `-c mcp_servers.docs={url="http://127.0.0.1/$x",env_http_headers={"Authorization"="RY_MCP_0"},default_tools_approval_mode="approve"}`, strings.Join(argv, " "))
	require.Equal(t, []string{"RY_MCP_0=Bearer made-up"}, env)
}
