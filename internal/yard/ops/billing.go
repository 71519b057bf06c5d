package ops

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"railyard/internal/agent"
	"railyard/internal/config"
	"railyard/internal/yard"
)

// Billing says who pays for an agent's runs.
type Billing struct {
	Runtime      agent.Runtime `json:"runtime"`
	Subscription bool          `json:"subscription"`
	Message      string        `json:"message"`
	// Unpayable is set where the runs cannot be paid for in the way that agent.billing asks.
	Unpayable bool `json:"unpayable"`
}

const commandCost = "A command agent's cost is unknown unless it reports it; budget.day_minutes limits it either way."

const extraUsage = "Past the plan's limit, extra usage or credits cost real money if the account has them."

// BillingOf works out who pays for an agent's runs, given which API keys are in the environment. It also looks
// at the settings of the agent's own program.
func BillingOf(a config.Agent, hasKey func(variable string) bool) Billing {
	keys := a.Runtime.Profile().KeyVariables()
	set := slices.IndexFunc(keys, func(name string) bool { return hasKey(name) || a.Secrets[name] != "" })
	home, _ := os.UserHomeDir()
	stored := a.Runtime.Profile().StoredKey(home)
	b := Billing{Runtime: a.Runtime}
	switch {
	case a.Runtime.Profile().Shell && a.Billing == config.BillingSubscription:
		b.Subscription, b.Message = true, "A command agent gets no model provider's API key. "+commandCost
	case a.Runtime.Profile().Shell && set >= 0:
		b.Message = fmt.Sprintf("A command agent gets the API key in %s; `agent.billing: subscription` withholds it. %s", keys[set], commandCost)
	case a.Runtime.Profile().Shell:
		b.Message = commandCost
	case a.Profile().RunsLine() && a.Billing != config.BillingSubscription:
		b.Message = fmt.Sprintf("%s runs are billed as %s is set up, and get any API key in the environment; `agent.billing: subscription` withholds those.", a.Runtime, a.Profile().Title)
	case stored != "" && a.Billing == config.BillingSubscription:
		b.Unpayable, b.Message = true, fmt.Sprintf("agent.billing is subscription, but %s runs will be billed per token because of %s; remove that setting.", a.Runtime, stored)
	case stored != "" && set < 0:
		b.Message = fmt.Sprintf("%s runs will be billed per token because of %s.", a.Runtime, stored)
	case set >= 0 && a.Billing == config.BillingSubscription:
		b.Subscription, b.Message = true, fmt.Sprintf("%s runs use its login: %s is withheld from them. %s", a.Runtime, keys[set], extraUsage)
	case set >= 0 && strings.Contains(keys[set], "_USE_"):
		b.Message = fmt.Sprintf("%s runs will be billed per token to the cloud account that %s selects.", a.Runtime, keys[set])
	case set >= 0:
		b.Message = fmt.Sprintf("%s runs will be billed per token to the API key in %s; `agent.billing: subscription` withholds it.", a.Runtime, keys[set])
	case a.Billing == config.BillingAPI:
		b.Unpayable, b.Message = true, fmt.Sprintf("agent.billing is api, but %s is not set, so %s will use its own login.", keys[0], a.Runtime)
	default:
		b.Subscription, b.Message = true, fmt.Sprintf("%s runs use its login: no API key is set. %s", a.Runtime, extraUsage)
	}
	return b
}

// Agents lists the agents of all tracks and roles that the config would start, with their fallbacks.
func Agents(c *config.Config) (agents []config.Agent) {
	for _, first := range FirstChoices(c) {
		agents = append(agents, first.InOrder()...)
	}
	return agents
}

// FirstChoices lists the agent of each track and role.
func FirstChoices(c *config.Config) []config.Agent {
	agents := []config.Agent{c.AgentFor(config.RoleDispatch, "")}
	if c.Supervises() {
		agents = append(agents, c.AgentFor(config.RoleSupervisor, ""))
	}
	for _, t := range c.Tracks {
		for _, role := range []config.Role{config.RoleDeveloper, config.RoleResearcher, config.RolePlanner, config.RoleReviewer} {
			agents = append(agents, c.AgentFor(role, t.Name))
		}
	}
	return agents
}

// Billings lists the different ways in which the config's agents are paid for.
func Billings(y *yard.Yard) (billings []Billing) {
	for _, a := range Agents(y.Config()) {
		if b := BillingOf(a, y.Settings.HasKey); !slices.Contains(billings, b) {
			billings = append(billings, b)
		}
	}
	return billings
}
