package config

import (
	"cmp"
	"maps"
	"slices"

	"railyard/internal/agent"
	"railyard/internal/config/yamlfile"
)

// NoServers is the mcp_config of a track or role that is not to inherit any.
const NoServers = "none"

// MCPFiles lists the paths that agents have as their mcp_config.
func (c *Config) MCPFiles() (paths []string) {
	for _, a := range c.writtenAgents() {
		if a.MCPConfig != "" && a.MCPConfig != NoServers {
			paths = append(paths, a.MCPConfig)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// MCPServers reads the file that an agent has as its mcp_config. It has the form of Claude Code's .mcp.json, whatever the runtime.
func (c *Config) MCPServers(path string) ([]agent.MCPServer, error) {
	if path == "" || path == NoServers {
		return nil, nil
	}
	path = c.File(path)
	data, err := readFile(path)
	if err != nil {
		return nil, yamlfile.Unreadable(path, err)
	}
	root, err := yamlfile.Parse(path, data, fileLimits)
	if err != nil {
		return nil, err
	}
	listed := root.Key("mcpServers")
	if !listed.Present() {
		return nil, root.Errorf(`it lists no MCP servers; write {"mcpServers": {"NAME": {"command": "PROGRAM"}}}`)
	}
	var byName map[string]agent.MCPServer
	if err := listed.Decode(&byName); err != nil {
		return nil, err
	}
	var servers []agent.MCPServer
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		server := byName[name]
		server.Name, server.Type = name, cmp.Or(server.Type, transportOf(server))
		if err := checkServer(listed.Key(name), server); err != nil {
			return nil, err
		}
		servers = append(servers, server)
	}
	return servers, nil
}

func transportOf(server agent.MCPServer) agent.MCPTransport {
	if server.URL != "" {
		return agent.HTTP
	}
	return agent.Stdio
}

func checkServer(at yamlfile.Value, server agent.MCPServer) error {
	switch {
	case !isName(server.Name, "-_"):
		return at.Errorf("%.60q cannot name an MCP server; use letters, digits, - and _", server.Name)
	case (server.Command == "") == (server.URL == ""), (server.Type == agent.Stdio) != (server.URL == ""):
		return at.Errorf("the MCP server %q needs either a `command`, or a `url` and a type other than stdio", server.Name)
	}
	for name := range server.Env {
		if !isName(name, "_") || '0' <= name[0] && name[0] <= '9' {
			return at.Key("env").Errorf("%.60q cannot name a variable; use letters, digits and _, and start with a letter", name)
		}
	}
	return nil
}
