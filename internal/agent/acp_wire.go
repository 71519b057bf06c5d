package agent

import (
	"encoding/json"
	"strconv"

	"github.com/coder/acp-go-sdk"
)

// The SDK's types encode and check every message. Its connection is not used: that starts a goroutine for each request of
// the agent's, without a limit, and hangs up when updates come faster than the transcript takes them. Here each line is
// handled before the next is read.

const (
	rpcVersion = "2.0"
	// maxUnread is how much of our answers an agent may leave unread while it goes on asking.
	maxUnread = 4 << 20
)

// rpcMessage is a line of JSON-RPC from the agent: a request, a notification or a response.
type rpcMessage struct {
	Version string            `json:"jsonrpc"`
	ID      json.RawMessage   `json:"id"`
	Method  string            `json:"method"`
	Params  json.RawMessage   `json:"params"`
	Result  json.RawMessage   `json:"result"`
	Error   *acp.RequestError `json:"error"`
}

// rpcOutgoing is a line to the agent. Params and Result are types of the SDK's.
type rpcOutgoing struct {
	Version string            `json:"jsonrpc"`
	ID      json.RawMessage   `json:"id,omitzero"`
	Method  string            `json:"method,omitzero"`
	Params  any               `json:"params,omitzero"`
	Result  any               `json:"result,omitzero"`
	Error   *acp.RequestError `json:"error,omitzero"`
}

// rpcPeer is our end of the connection. It has one request open at a time.
type rpcPeer struct {
	input    *input
	requests int
	// awaited is the method of the open request, if there is one.
	awaited string
	// asked is the size of our requests, which does not count toward maxUnread.
	asked int
}

func (p *rpcPeer) send(m rpcOutgoing) int {
	m.Version = rpcVersion
	data, _ := json.Marshal(m) // every part is the SDK's, or came as JSON
	p.input.send(append(data, '\n'))
	return len(data)
}

func (p *rpcPeer) request(method string, params any) {
	p.requests++
	p.awaited = method
	p.asked += p.send(rpcOutgoing{ID: json.RawMessage(strconv.Itoa(p.requests)), Method: method, Params: params})
}

// answers reports whether m is the response to the open request.
func (p *rpcPeer) answers(m rpcMessage) bool {
	return p.awaited != "" && string(m.ID) == strconv.Itoa(p.requests)
}

func (p *rpcPeer) clogged() bool {
	p.input.changed.L.Lock()
	defer p.input.changed.L.Unlock()
	return p.input.unread.Len() > p.asked+maxUnread
}

// valueOf is the zero value for a field that an update leaves alone.
func valueOf[T any](field acp.Patch[T]) T {
	value, _ := field.Value()
	return value
}

// textOf is empty for a picture, or any other block that is not text.
func textOf(block acp.ContentBlock) string {
	if block.Text == nil {
		return ""
	}
	return block.Text.Text
}

// acpTokens converts a count. Agents differ in whether input includes cached tokens, and output thinking; the total tells.
func acpTokens(u acp.Usage) Usage {
	count := func(n *int64) int64 {
		if n == nil {
			return 0
		}
		return *n
	}
	input, cached := u.InputTokens, count(u.CachedReadTokens)
	if u.TotalTokens > 0 && input+u.OutputTokens+count(u.ThoughtTokens) >= u.TotalTokens {
		input -= cached
	} else {
		input += count(u.CachedWriteTokens)
	}
	var tokens Usage
	tokens.add(Usage{Input: input, Output: max(u.OutputTokens, u.TotalTokens-input-cached), Cached: cached})
	return tokens
}

// acpServers converts MCP servers, and names those whose transport the agent lacks.
func acpServers(servers []MCPServer, can acp.McpCapabilities) (given []acp.McpServer, unsupported []string) {
	given = []acp.McpServer{}
	for _, s := range servers {
		env, headers := []acp.EnvVariable{}, []acp.HttpHeader{}
		for name, value := range s.Env {
			env = append(env, acp.EnvVariable{Name: name, Value: value})
		}
		for name, value := range s.Headers {
			headers = append(headers, acp.HttpHeader{Name: name, Value: value})
		}
		switch {
		case s.URL == "":
			given = append(given, acp.McpServer{Stdio: &acp.McpServerStdio{Name: s.Name, Command: s.Command, Args: append([]string{}, s.Args...), Env: env}})
		case s.Type == SSE && can.Sse:
			given = append(given, acp.McpServer{Sse: &acp.McpServerSseInline{Type: string(SSE), Name: s.Name, Url: s.URL, Headers: headers}})
		case s.Type != SSE && can.Http:
			given = append(given, acp.McpServer{Http: &acp.McpServerHttpInline{Type: string(HTTP), Name: s.Name, Url: s.URL, Headers: headers}})
		default:
			unsupported = append(unsupported, s.Name)
		}
	}
	return given, unsupported
}
