package doctor

import (
	"context"
	"os"
	"strings"

	"railyard/internal/agent"
	"railyard/internal/config"
	"railyard/internal/sys/proc"
	"railyard/internal/yard"
	"railyard/internal/yard/confine"
	"railyard/internal/yard/ops"
)

// agents checks what it can without a run, which would cost money.
func (e *checkup) agents(ctx context.Context, y *yard.Yard) {
	c := y.Config()
	seen := map[string]bool{}
	for _, a := range ops.Agents(c) {
		program := a.Profile().Program(a.Command)
		if seen[program] {
			continue
		}
		seen[program] = true
		if path, err := proc.LookPath(program, c.Dir(), os.Environ()); err == nil {
			e.note("agent", OK, "runtime %s uses %s", a.Runtime, path)
			e.version(ctx, a, path)
		} else {
			e.note("agent", Failed, "the program %q was not found; install it, or set agent.command", program)
		}
	}
	for _, path := range c.MCPFiles() {
		e.servers(c, path)
	}
	for _, b := range ops.Billings(y) {
		if b.Unpayable {
			e.note("billing", Warning, "%s", b.Message)
		} else {
			e.note("billing", OK, "%s", b.Message)
		}
	}
}

// version compares a program with the one that Railyard is tested with, since an older one may lack a flag that it is given.
func (e *checkup) version(ctx context.Context, a config.Agent, program string) {
	p := a.Profile()
	if p.Tested == "" {
		return
	}
	switch version, err := agent.VersionOf(ctx, program, confine.Environ(a.Env, p.KeyVariables()...)); {
	case err != nil:
		e.note("agent version", Warning, "%v; Railyard is tested with %s %s", err, p.Title, p.Tested)
	case version.Before(p.Tested):
		e.note("agent version", Warning, "%s %s is older than the tested %s, and may refuse what Railyard asks of it; update it, as with `npm install -g %s`",
			p.Title, version, p.Tested, p.Package)
	default:
		e.note("agent version", OK, "%s %s (tested: %s)", p.Title, version, p.Tested)
	}
}

func (e *checkup) servers(c *config.Config, path string) {
	servers, err := c.MCPServers(path)
	names := make([]string, len(servers))
	for i, server := range servers {
		names[i] = server.Name
	}
	if err == nil && len(servers) == 0 {
		e.note("mcp servers", Warning, "%s lists no server; add one, or remove mcp_config", path)
		return
	}
	e.judge("mcp servers", err, "%s lists %s", path, strings.Join(names, ", "))
}
