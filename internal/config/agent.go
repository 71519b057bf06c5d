package config

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"railyard/internal/agent"
	"railyard/internal/config/yamlfile"
	"railyard/internal/rules/bead"
)

// Agent says which program does the work. On a track or role, what is left
// empty is inherited; [Config.AgentFor] gives the result.
type Agent struct {
	Runtime agent.Runtime `json:"runtime,omitzero"`
	Command string        `json:"command,omitzero"` // the program; for the command and ACP runtimes, a line for sh -c
	Model   string        `json:"model,omitzero"`
	Env     []string      `json:"env,omitzero"` // variables to let through
	Billing Billing       `json:"billing,omitzero"`
	// Secrets maps variables to the names of their values in the vault.
	Secrets map[string]string `json:"secrets,omitzero"`
	// Reports overrides what the ACP runtime assumes that its program tells of its usage.
	Reports agent.Report `json:"reports,omitzero"`
	// MCPConfig names a file of MCP servers, relative to the config, or is [NoServers].
	MCPConfig string `json:"mcp_config,omitzero"`
	// Fallback lists the agents that take over while this one is held. [Agent.InOrder] fills in what they inherit.
	Fallback []Agent `json:"fallback,omitzero"`
}

// Profile describes the agent's runtime and program.
func (a Agent) Profile() agent.Profile {
	p := a.Runtime.ProfileFor(a.Command)
	if p.Reports != "" {
		p.Reports = cmp.Or(a.Reports, p.Reports)
	}
	return p
}

// RoleConfig holds the settings of one role.
type RoleConfig struct {
	Agent   Agent     `json:"agent,omitzero" yamlfile:"flat"`
	Enabled *bool     `json:"enabled,omitzero"` // supervisor only; see [Config.Supervises]
	Timeout *Duration `json:"timeout,omitzero"` // of one run; see [Config.Timeout]
	Persona string    `json:"persona,omitzero"` // put before the prompt
	// PersonaFile adds to Persona, and PromptFile replaces the role's instructions. Both are relative to the config.
	PersonaFile string `json:"persona_file,omitzero"`
	PromptFile  string `json:"prompt_file,omitzero"`
}

// Timeout is how long one run of a role may take.
func (c *Config) Timeout(role Role) Duration {
	switch timeout := c.Roles[role].Timeout; {
	case timeout != nil:
		return *timeout
	case role == RoleDeveloper:
		return Duration{time.Hour}
	}
	return Duration{10 * time.Minute}
}

// File resolves a path that the config names.
func (c *Config) File(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.Dir(), path)
}

// WorkflowOf is the workflow of a track's beads that name none.
func (c *Config) WorkflowOf(track string) bead.Workflow {
	t, _ := c.Track(track)
	return cmp.Or(t.Workflow, c.Workflow.Default)
}

// AgentFor returns the yard's agent as overridden by the track, which may be "",
// and then by the role.
func (c *Config) AgentFor(role Role, track string) Agent {
	a := c.Agent
	if i := c.trackIndex(track); i >= 0 {
		a = a.with(c.Tracks[i].Agent)
	}
	return a.with(c.Roles[role].Agent)
}

// Supervises reports whether the yardmaster may call an agent for judgment. A
// command agent is not asked unless enabled, as few scripts expect the role.
func (c *Config) Supervises() bool {
	if enabled := c.Roles[RoleSupervisor].Enabled; enabled != nil {
		return *enabled
	}
	return !c.AgentFor(RoleSupervisor, "").Runtime.Profile().Shell
}

func (a Agent) with(over Agent) Agent {
	if over.Runtime != "" && over.Runtime != a.Runtime {
		a.Runtime, a.Command, a.Model, a.Secrets, a.Fallback = over.Runtime, "", "", nil, nil
	}
	// Another program has other models and another way to report. It keeps the secrets, since it may call the same provider.
	if over.Command != "" && a.Runtime.ProfileFor(over.Command).Account != a.Profile().Account {
		a.Model, a.Reports = "", ""
	}
	a.Command = cmp.Or(over.Command, a.Command)
	a.Reports = cmp.Or(over.Reports, a.Reports)
	a.Model = cmp.Or(over.Model, a.Model)
	a.Billing = cmp.Or(over.Billing, a.Billing)
	a.MCPConfig = cmp.Or(over.MCPConfig, a.MCPConfig)
	if over.Fallback != nil {
		a.Fallback = over.Fallback
	}
	if over.Env != nil {
		a.Env = over.Env
	}
	if over.Secrets != nil {
		a.Secrets = over.Secrets
	}
	if a.Command == "" && !a.Profile().RunsLine() {
		a.Command = string(a.Runtime)
	}
	return a
}

// agentKey finds an agent's key on its owner, directly or under `agent:`.
func agentKey(owner yamlfile.Value, key string) yamlfile.Value {
	if nested := owner.Key("agent").Key(key); nested.Present() {
		return nested
	}
	return owner.Key(key)
}

// agents checks each agent as written, and each that inheritance can produce.
func (k *checker) agents() {
	k.agent(k.root, k.Agent, k.Agent)
	for i, t := range k.Tracks {
		k.agent(k.root.Key("tracks").Index(i), t.Agent, k.Agent.with(t.Agent))
	}
	for _, role := range slices.Sorted(maps.Keys(k.Roles)) {
		at, settings := k.root.Key("roles").Key(string(role)), k.Roles[role]
		k.role(at, role, settings)
		for _, track := range append(k.TrackNames(), "") {
			k.agent(at, settings.Agent, k.AgentFor(role, track))
		}
	}
}

func (k *checker) role(at yamlfile.Value, role Role, settings RoleConfig) {
	if settings.Enabled != nil && role != RoleSupervisor {
		k.fail(at.Key("enabled"), "only the supervisor can be switched on and off; remove `enabled` from %s", role)
	}
	if settings.PromptFile != "" && (role == RoleDispatch || role == RoleSupervisor) {
		k.fail(at.Key("prompt_file"), "the prompt of %s cannot be replaced; use `persona` or `persona_file` to add to it", role)
	}
	k.length(at, "timeout", k.Timeout(role))
	for key, path := range map[string]string{"persona_file": settings.PersonaFile, "prompt_file": settings.PromptFile} {
		k.file(at.Key(key), key, path)
	}
}

// file checks a path that a key names. An empty path is accepted.
func (k *checker) file(at yamlfile.Value, key, path string) {
	if info, err := os.Stat(k.File(path)); path != "" && (err != nil || info.IsDir()) {
		k.fail(at, "%s %q is not a file; paths start from the folder of this config", key, path)
	}
}

func (k *checker) agent(at yamlfile.Value, written, result Agent) {
	k.agentSecrets(agentKey(at, "secrets"), written.Secrets)
	for i, name := range written.Env {
		if !isName(name, "_") {
			before, _, _ := strings.Cut(name, "=") // what follows may be a secret
			k.fail(agentKey(at, "env").Index(i), "env entry %q must be a variable's name alone; list one name per entry and export the values before `ry start`", before)
		}
	}
	if result.Profile().RunsLine() && strings.TrimSpace(result.Command) == "" {
		k.fail(agentKey(at, "runtime"), "runtime `%s` has nothing to run; set `command:` to a shell line", result.Runtime)
	}
	if written.Reports != "" && result.Profile().Reports == "" {
		k.fail(agentKey(at, "reports"), "only runtime `acp` takes `reports`; remove it")
	}
	if written.MCPConfig != NoServers {
		k.file(agentKey(at, "mcp_config"), "mcp_config", written.MCPConfig)
	}
	k.priced(at, result)
	k.fallbacks(agentKey(at, "fallback"), result)
}

// priced refuses a dollar budget that an agent's runs would not count toward.
// Claude Code reports its own cost, and a command may.
func (k *checker) priced(at yamlfile.Value, a Agent) {
	_, priced := k.Prices[a.Model]
	switch p := a.Profile(); {
	case k.Budget.BeadUSD == 0 && k.Budget.DayUSD == 0, p.Cost == agent.Capped, p.Reports == agent.ReportsCost:
	case p.Reports == agent.ReportsNothing:
		k.fail(agentKey(at, "command"), "this agent is not known to report its usage, so the dollar budget cannot be kept; use budget.day_minutes instead, or set `reports: cost` or `reports: tokens` if it does")
	case priced:
	case a.Model != "":
		k.fail(agentKey(at, "model"), "model %q has no price, so the dollar budget cannot be kept; add it under `prices:`, or use budget.day_minutes instead", a.Model)
	case !p.Shell:
		k.fail(agentKey(at, "runtime"), "%s reports no cost, so the dollar budget cannot be kept; set `model:` and add it under `prices:`, or use budget.day_minutes instead", a.Runtime)
	}
}
