package settings

import (
	"errors"
	"fmt"
	"hash/crc32"
	"path"
	"slices"

	"railyard/internal/agent"
	"railyard/internal/config"
	"railyard/internal/rules/claim"
	"railyard/internal/store"
)

// ErrAgentGone means that the config no longer has the agent for which a run was admitted.
var ErrAgentGone = errors.New("the config no longer has the agent of this run")

// AgentSpecOf describes an agent and its fallbacks in the form that the claim rules take.
func AgentSpecOf(role config.Role, first config.Agent) claim.AgentSpec {
	agents := first.InOrder()
	specs := make([]claim.AgentSpec, len(agents))
	for place, a := range agents {
		profile := a.Profile()
		specs[place] = claim.AgentSpec{
			Role: string(role), Runtime: string(a.Runtime), Model: a.Model, Account: accountOf(a, agents), Place: place,
			Program: profile.Program(a.Command), Uncapped: profile.Cost == agent.Optional,
		}
	}
	specs[0].Fallbacks = specs[1:]
	return specs[0]
}

// accountOf is the profile's for the first agent of each kind in a list. A later one of that kind counts as another
// account if it is started, paid for or given its keys in another way.
func accountOf(a config.Agent, list []config.Agent) string {
	account := a.Profile().Account
	sameKind := func(other config.Agent) bool { return other.Runtime == a.Runtime && other.Profile().Account == account }
	access := func(a config.Agent) string { return fmt.Sprint(a.Command, a.Billing, a.Secrets) }
	if access(a) == access(list[slices.IndexFunc(list, sameKind)]) {
		return account
	}
	return path.Join(account, fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(access(a)))))
}

// Chosen is the agent for which a run was admitted.
type Chosen struct {
	config.Agent
	Spec claim.AgentSpec
	// HasFallback is set if it is one of several.
	HasFallback bool
}

// AgentOf finds a run's agent in the config, which may have been edited since the run was admitted. The error is ErrAgentGone.
func (l *Live) AgentOf(run *store.Run) (chosen Chosen, err error) {
	role := config.Role(run.Role)
	first := l.Config().AgentFor(role, run.Track)
	agents, err := first.InOrder(), ErrAgentGone
	for place, spec := range AgentSpecOf(role, first).InOrder() {
		if spec.Runtime == run.Runtime && spec.Account == run.Account && (err != nil || place == run.Fallback) {
			chosen, err = Chosen{agents[place], spec, len(agents) > 1}, nil
		}
	}
	return chosen, err
}
