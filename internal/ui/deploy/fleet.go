package deploy

import (
	"slices"
	"strings"
	"time"

	"railyard/internal/config"
	"railyard/internal/role/keeper"
	"railyard/internal/yard/ops"
)

const (
	// doltHost is the database's name, as a Kubernetes Service and as a Compose service.
	doltHost = "dolt"
	// drain is how long an engine that is told to go may finish its run. What is unfinished then is saved and pushed.
	drain = 10 * time.Minute
	// saving is the rest of a container's grace period.
	saving = time.Minute
)

// fleet is what the templates describe.
type fleet struct {
	Namespace, Image string
	ConfigFiles      []string
	Packages         []string
	Go, Python, Rust bool // the toolchains that its tracks need, beside Node
	Sandbox          bool
	Yardmaster       role
	Engines          []role
}

// role is a set of like containers that may run agents.
type role struct {
	Name, Image  string
	Args         []string
	Replicas     int
	GraceSeconds int
	// StaleMinutes is the age at which its sign of life means that it hangs.
	StaleMinutes int
	GitHub       bool // it gets the token for GitHub
}

func newFleet(c *config.Config, image string, configFiles []string) fleet {
	newRole := func(name string, replicas int, grace time.Duration, args ...string) role {
		return role{Name: name, Image: image, Args: args, Replicas: replicas, GraceSeconds: int(grace.Seconds()), StaleMinutes: int(c.Heartbeat.Stale.Minutes()) + 2}
	}
	f := fleet{
		Namespace: c.Namespace(), Image: image, ConfigFiles: configFiles, Sandbox: c.Sandbox,
		Yardmaster: newRole("yardmaster", keeper.Yardmasters, saving, "yardmaster", "--standby"),
	}
	f.Yardmaster.GitHub = true
	for _, t := range c.Tracks {
		f.Engines = append(f.Engines, newRole(t.Deployment(), t.EngineSlots, drain+saving, "engine", "start", "--track="+t.Name, "--drain="+drain.String()))
		language := strings.ToLower(t.Language)
		f.Go, f.Python, f.Rust = f.Go || language == "go", f.Python || language == "python", f.Rust || language == "rust"
	}
	for _, a := range ops.Agents(c) {
		if name := a.Profile().Package; name != "" && !slices.Contains(f.Packages, name) {
			f.Packages = append(f.Packages, name)
		}
	}
	return f
}

// Roles lists the yardmaster and the engines.
func (f fleet) Roles() []role { return append([]role{f.Yardmaster}, f.Engines...) }
