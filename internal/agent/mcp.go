package agent

import (
	"cmp"
	"encoding/json"
	"strings"
)

// MCPServer is a server of the Model Context Protocol: a program to start, or else a URL.
type MCPServer struct {
	Name    string            `json:"-"`
	Type    MCPTransport      `json:"type,omitzero"`
	Command string            `json:"command,omitzero"`
	Args    []string          `json:"args,omitzero"`
	Env     map[string]string `json:"env,omitzero"`
	URL     string            `json:"url,omitzero"`
	Headers map[string]string `json:"headers,omitzero"`
}

// MCPTransport says how a server is reached.
type MCPTransport string

// The transports.
const (
	Stdio MCPTransport = "stdio"
	HTTP  MCPTransport = "http"
	SSE   MCPTransport = "sse"
)

// Choices lists the values that a file may give.
func (MCPTransport) Choices() []string { return []string{string(Stdio), string(HTTP), string(SSE)} }

var mcpVariable = lazyPattern(`\$\{\w+(:-[^}]*)?\}`)

// Expanded returns the server with each ${NAME} and ${NAME:-default} replaced from an environment.
func (s MCPServer) Expanded(env []string) MCPServer {
	fill := func(text string) string {
		return mcpVariable().ReplaceAllStringFunc(text, func(reference string) string {
			name, otherwise, _ := strings.Cut(reference[2:len(reference)-1], ":-")
			return cmp.Or(expand("${"+name+"}", env), otherwise)
		})
	}
	filled := MCPServer{Name: s.Name, Type: s.Type, Command: fill(s.Command), URL: fill(s.URL)}
	for _, arg := range s.Args {
		filled.Args = append(filled.Args, fill(arg))
	}
	filled.Env, filled.Headers = mapValues(s.Env, fill), mapValues(s.Headers, fill)
	return filled
}

func mapValues(values map[string]string, change func(string) string) map[string]string {
	if values == nil {
		return nil
	}
	changed := map[string]string{}
	for name, value := range values {
		changed[name] = change(value)
	}
	return changed
}

// mcpFile lists servers as Claude Code reads them and, with a name and a version, as an extension of Gemini CLI does.
type mcpFile struct {
	Name    string               `json:"name,omitzero"`
	Version string               `json:"version,omitzero"`
	Servers map[string]MCPServer `json:"mcpServers"`
}

// MCPFile is the text of a file that lists servers, as agent.mcp_config takes it.
func MCPFile(servers []MCPServer) string { return mcpFile{}.with(servers) }

func (f mcpFile) with(servers []MCPServer) string {
	f.Servers = map[string]MCPServer{}
	for _, server := range servers {
		f.Servers[server.Name] = server
	}
	text, _ := json.Marshal(f)
	return string(text)
}
