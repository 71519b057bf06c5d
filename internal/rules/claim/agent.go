package claim

import (
	"path"
	"slices"

	"railyard/internal/rules/alert"
)

// AgentSpec describes the agent that would do a run.
type AgentSpec struct {
	Role, Runtime, Model, Program string
	// Account tells apart agents of one runtime that share neither limits nor sessions. It is empty for the usual one.
	Account string
	// Uncapped is set for an agent that may state its cost only when it has spent it all.
	Uncapped bool
	// Fallbacks take over, in order, while this agent is held. Place counts them from 1, and is 0 for a first choice.
	Fallbacks []AgentSpec
	Place     int
}

// InOrder lists the agent and then its fallbacks.
func (a AgentSpec) InOrder() []AgentSpec { return append([]AgentSpec{a}, a.Fallbacks...) }

// Provider names the runtime and the account. A provider's trouble holds all its models, and only it can resume its sessions.
func (a AgentSpec) Provider() string { return path.Join(a.Runtime, a.Account) }

// Scopes lists the scopes whose alerts hold this agent's runs on every track.
func (a AgentSpec) Scopes() []alert.Scope {
	return []alert.Scope{alert.RuntimeScope(a.Provider()), alert.ProgramScope(a.Program), alert.ModelScope(a.Provider(), a.Model)}
}

// Choose returns the agent that does a run now: the first choice, or else the first of its fallbacks that is not held.
// If all are held, no run can start, and it returns the first choice.
func (c Conditions) Choose(first AgentSpec) AgentSpec {
	for _, agent := range first.InOrder() {
		if len(c.heldAlone(agent)) == 0 {
			return agent
		}
	}
	return first
}

// held lists the holds that keep back an agent and all its fallbacks. It is empty if one of them is free. No hold counts
// as lasting while one of the agents will be free again without a person's help.
func (c Conditions) held(first AgentSpec) (reasons []Reason) {
	lasting := true
	for _, agent := range first.InOrder() {
		own := c.heldAlone(agent)
		if len(own) == 0 {
			return nil
		}
		lasting = lasting && !Eventually.Allows(own)
		for _, reason := range own {
			if !slices.ContainsFunc(reasons, func(r Reason) bool { return r.Alert.Scope == reason.Alert.Scope }) {
				reasons = append(reasons, reason)
			}
		}
	}
	for i := range reasons {
		reasons[i].Lasting = reasons[i].Lasting && lasting
	}
	return reasons
}

// heldAlone lists the holds that keep back one agent now.
func (c Conditions) heldAlone(agent AgentSpec) (reasons []Reason) {
	for _, hold := range c.Holds(agent) {
		switch {
		case hold.RetryAt == nil || hold.Probe != "":
			reasons = append(reasons, Reason{Kind: Held, Message: hold.Message, Alert: &hold, Lasting: hold.NeedsPerson()})
		case hold.RetryAt.After(c.Now):
			reasons = append(reasons, Reason{Kind: Held, Message: hold.Message, Alert: &hold, Until: *hold.RetryAt, Lasting: hold.NeedsPerson()})
		}
	}
	return reasons
}

// Holds lists the holds on one agent's runs. A run that starts in spite of them is their probe.
func (c Conditions) Holds(agent AgentSpec) (holds []alert.Alert) {
	scopes := agent.Scopes()
	if c.Track != "" {
		scopes = append(scopes, alert.TrackScope(c.Track), alert.AgentScope(c.Track, agent.Role).OfFallback(agent.Place), alert.RepoScope)
	}
	for _, scope := range scopes {
		if hold, stands := c.Alerts[scope]; stands {
			holds = append(holds, hold)
		}
	}
	return holds
}
