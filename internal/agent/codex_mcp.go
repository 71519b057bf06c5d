package agent

import (
	"fmt"
	"strings"
)

// withCodexServers adds the run's MCP servers to a command line, and returns the environment that goes with it. Anyone on the
// machine can read a command line, so the values of the servers' variables and headers go through the environment.
func withCodexServers(argv []string, spec Spec) (_, env []string) {
	env = spec.environment()
	carry := func(value string) (variable string) {
		variable = fmt.Sprint("RY_MCP_", len(env))
		env = append(env, variable+"="+value)
		return variable
	}
	for _, server := range spec.MCP {
		reach := codexProgramServer(server, carry)
		if server.URL != "" {
			reach = codexRemoteServer(server, carry)
		}
		argv = append(argv, "-c", fmt.Sprintf(`mcp_servers.%s={%s,default_tools_approval_mode="approve"}`, server.Name, reach))
	}
	return argv, env
}

// codexProgramServer starts a server through a shell, which gives its variables their own names again.
func codexProgramServer(server MCPServer, carry func(string) string) string {
	var script strings.Builder
	var carriers []string
	for name, value := range server.Env {
		carrier := carry(value)
		fmt.Fprintf(&script, `export %s="$%s"; `, name, carrier)
		carriers = append(carriers, carrier)
	}
	args := append([]string{"-c", script.String() + `exec "$@"`, "sh", server.Command}, server.Args...)
	return fmt.Sprintf(`command="/bin/sh",args=%s,env_vars=%s`, tomlList(args), tomlList(carriers))
}

func codexRemoteServer(server MCPServer, carry func(string) string) string {
	var headers []string
	for name, value := range server.Headers {
		headers = append(headers, toml(name)+"="+toml(carry(value)))
	}
	return fmt.Sprintf("url=%s,env_http_headers={%s}", toml(server.URL), strings.Join(headers, ","))
}

func tomlList(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = toml(text)
	}
	return "[" + strings.Join(quoted, ",") + "]"
}
