package config

import (
	"slices"

	"railyard/internal/config/yamlfile"
)

const maxFallbacks = 8

// InOrder returns an agent and then its fallbacks. Each fallback inherits from the agent, as a track does from the yard.
func (a Agent) InOrder() []Agent {
	first := a
	first.Fallback = nil
	agents := []Agent{first}
	for _, fallback := range a.Fallback {
		agents = append(agents, first.with(fallback))
	}
	return agents
}

// writtenAgents lists every agent as the file has it.
func (c *Config) writtenAgents() []Agent {
	agents := []Agent{c.Agent}
	for _, t := range c.Tracks {
		agents = append(agents, t.Agent)
	}
	for _, r := range c.Roles {
		agents = append(agents, r.Agent)
	}
	for _, a := range slices.Clone(agents) {
		agents = append(agents, a.Fallback...)
	}
	return agents
}

func (k *checker) fallbacks(at yamlfile.Value, a Agent) {
	if len(a.Fallback) > maxFallbacks {
		k.fail(at, "fallback lists %d agents; keep it to %d", len(a.Fallback), maxFallbacks)
		return
	}
	for i, result := range a.InOrder()[1:] {
		if result.Fallback != nil {
			k.fail(at.Index(i).Key("fallback"), "a fallback has no fallback of its own; list them all in one `fallback:`, in the order to try")
			return
		}
		k.agent(at.Index(i), a.Fallback[i], result)
	}
}
