package runner

import (
	"slices"

	"railyard/internal/agent"
	"railyard/internal/agent/agentrpc"
	"railyard/internal/config"
	"railyard/internal/store"
	"railyard/internal/yard"
	"railyard/internal/yard/confine"
)

// specOf is the part of a run that the config decides, for an agent that works in dir and reaches `ry` through link.
func specOf(y *yard.Yard, a config.Agent, dir, link string) (agent.Spec, error) {
	c, profile := y.Config(), a.Profile()
	var withheld []string
	if a.Billing == config.BillingSubscription {
		withheld = profile.KeyVariables()
	}
	secrets, err := y.Secrets.Variables(a.Secrets, withheld...)
	if err != nil {
		return agent.Spec{}, err
	}
	spec := agent.Spec{
		Runtime: a.Runtime, Command: a.Command, Model: a.Model, Dir: dir, Link: link,
		Env:    slices.Concat(confine.Environ(a.Env, withheld...), secrets, []string{agentrpc.EnvDir + "=" + link, "PWD=" + dir}),
		Limits: agent.Limits{Silence: c.Limits.ModelSilence.Duration, Tool: c.Limits.Tool.Duration},
	}
	if profile.Shell {
		spec.Limits.Silence = c.Limits.Silence.Duration
		return spec, nil
	}
	servers, err := c.MCPServers(a.MCPConfig)
	for _, server := range servers {
		spec.MCP = append(spec.MCP, server.Expanded(spec.Env))
	}
	return spec, err
}

// variablesOf tells an agent which run it is in.
func variablesOf(run *store.Run, beadTitle string) []string {
	return []string{"RY_BEAD=" + run.Bead, "RY_BEAD_TITLE=" + withoutNUL(beadTitle), "RY_PHASE=" + string(run.Phase), "RY_RUN=" + run.ID, "RY_ENGINE=" + run.Engine}
}

// explores reports whether a role's work is to find things out.
func explores(role config.Role) bool {
	return role == config.RoleResearcher || role == config.RolePlanner || role == config.RoleDispatch
}
