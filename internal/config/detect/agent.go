package detect

import (
	"fmt"
	"os/exec"
	"strings"

	"railyard/internal/agent"
)

// Agent is an agent as the config names it.
type Agent struct {
	Runtime agent.Runtime
	Command string // only for a program that speaks ACP
}

// ReportsDollars reports whether the agent states its own cost, so that a budget in dollars needs no prices.
func (a Agent) ReportsDollars() bool {
	profile := a.Runtime.ProfileFor(a.Command)
	return profile.Cost == agent.Capped || profile.Reports == agent.ReportsCost
}

// findAgent prefers the runtimes that Railyard drives directly to the programs that speak ACP.
func (f *Findings) findAgent() {
	var candidates []Agent
	var names []string
	for _, p := range agent.Profiles() {
		if !p.RunsLine() && p.Program("") != "" {
			candidates = append(candidates, Agent{Runtime: p.Runtime})
			names = append(names, fmt.Sprintf("%s (%s)", p.Title, p.Runtime))
		}
	}
	for _, line := range agent.ACPCommands() {
		candidates = append(candidates, Agent{agent.ACP, line})
	}
	for _, c := range candidates {
		if _, err := exec.LookPath(c.Runtime.Profile().Program(c.Command)); err == nil {
			f.Agent = c
			return
		}
	}
	f.Agent = candidates[0]
	last := len(names) - 1
	f.note("None of %s and %s is on PATH; install one, or set `agent: {runtime: command, command: …}` to use another program.", strings.Join(names[:last], ", "), names[last])
}
