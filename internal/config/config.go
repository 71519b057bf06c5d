// Package config finds, loads, defaults and checks railyard.yaml.
//
// It runs no program and reads no other file, so every command can afford it.
// Each fault is a *yamlfile.Error.
package config

import (
	"cmp"
	"net"
	"path/filepath"
	"slices"
	"strings"

	"railyard/internal/config/yamlfile"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/budget"
	"railyard/internal/rules/claim"
)

// Config is a checked railyard.yaml with its defaults filled in.
type Config struct {
	Path         string                  `json:"-"` // the file's absolute path
	Owner        string                  `json:"owner"`
	Repo         string                  `json:"repo"`        // a URL or an absolute path
	BaseBranch   string                  `json:"base_branch"` // "" for the repository's default
	BranchPrefix string                  `json:"branch_prefix"`
	Dolt         *Dolt                   `json:"dolt,omitzero"` // nil for a private embedded server
	Agent        Agent                   `json:"agent"`
	Tracks       []Track                 `json:"tracks"`
	ClaimOrder   claim.Order             `json:"claim_order"`
	Heartbeat    Heartbeat               `json:"heartbeat"`
	Limits       Limits                  `json:"limits"`
	Merge        Merge                   `json:"merge"`
	GitHub       GitHub                  `json:"github"`
	Budget       Budget                  `json:"budget"`
	Prices       map[string]budget.Price `json:"prices"` // by model name
	Logs         Logs                    `json:"logs"`
	Backup       Backup                  `json:"backup"`
	Workflow     Workflow                `json:"workflow"`
	Workspaces   Workspaces              `json:"workspaces"`
	Roles        map[Role]RoleConfig     `json:"roles"`
	Notify       []Target                `json:"notify,omitzero"`
	Sandbox      bool                    `json:"sandbox"`
	SandboxPaths SandboxPaths            `json:"sandbox_paths,omitzero"`
	Orchestrator Orchestrator            `json:"orchestrator"`
	Cluster      Cluster                 `json:"kubernetes,omitzero"`
}

// Dolt is the address of the database server.
type Dolt struct {
	Host     string `json:"host"`
	Port     int    `json:"port"`
	Database string `json:"database"`
	User     string `json:"user"`
	// PasswordSecret names the password in the vault. RY_DOLT_PASSWORD comes first.
	PasswordSecret string `json:"password_secret,omitzero"`
	TLS            bool   `json:"tls"`
	CAFile         string `json:"ca_file,omitzero"` // what the server's certificate must be signed by, in place of the system's roots
}

// Loopback reports whether the server is on this machine's own network.
func (d Dolt) Loopback() bool { return d.Host == "localhost" || net.ParseIP(d.Host).IsLoopback() }

// Advise implements [yamlfile.Adviser].
func (Dolt) Advise(key string) string {
	if key == "password" {
		return "keep the password out of this file: set RY_DOLT_PASSWORD, or store it with `ry secret set` and name it under `password_secret:`"
	}
	return ""
}

// Heartbeat says how often a process reports, and after how long it is given up.
type Heartbeat struct {
	Interval Duration `json:"interval"`
	Stale    Duration `json:"stale"`
}

// Limits bounds the effort spent on one bead.
type Limits struct {
	Attempts     int      `json:"attempts"`
	Conflicts    int      `json:"conflicts"`
	Cycles       int      `json:"cycles"`
	Iterations   int      `json:"iterations"`
	StepFailures int      `json:"step_failures"`
	Silence      Duration `json:"silence"`       // of a command
	ModelSilence Duration `json:"model_silence"` // of any other agent
	Tool         Duration `json:"tool"`
	Test         Duration `json:"test"`
}

// Merge says how finished beads land.
type Merge struct {
	Mode      MergeMode    `json:"mode"`
	Method    MergeMethod  `json:"method"`
	Slots     int          `json:"slots"` // suites that may run at once
	Stack     bool         `json:"stack"` // a bead may start on blockers that wait in the merge queue
	Batch     int          `json:"batch"`
	Protected []string     `json:"protected"`
	Clean     bool         `json:"clean"`       // wipe ignored files before each merge test
	Fence     bool         `json:"fence"`       // keep a lease ref on the repo, against a deposed yardmaster's push
	Hooks     bool         `json:"hooks"`       // the repository's pre-commit and commit-msg hooks judge each change
	Guard     []bead.Guard `json:"guard"`       // the kinds of change that need a person's approval
	MaxFileMB float64      `json:"max_file_mb"` // for the guard `files`; 0 is no limit

	Regenerate []Regenerate `json:"regenerate,omitzero"`
}

// Budget holds the hard limits on spending. Zero is no limit.
type Budget struct {
	BeadUSD    float64 `json:"bead_usd"`
	DayUSD     float64 `json:"day_usd"`
	DayMinutes float64 `json:"day_minutes"`
}

// Logs bounds the stored output of agents.
type Logs struct {
	Retention Duration `json:"retention"`
	RunMB     int      `json:"run_mb"`
}

// Backup says how often the yard backs itself up, and how many of those backups it keeps.
type Backup struct {
	Every Duration `json:"every"` // 0 is never
	Keep  int      `json:"keep"`
}

// Workflow names the phases that a bead goes through and where it waits for a person.
type Workflow struct {
	Default   bead.Workflow `json:"default"`
	Gates     []bead.Gate   `json:"gates"`
	MaxReview int           `json:"max_review"` // with this many beads in review, no new one is begun
}

// Workspaces says how long after their last use workspaces are kept, and how their work is kept safe.
type Workspaces struct {
	Finished  Duration `json:"finished"`
	Merging   Duration `json:"merging"`
	Idle      Duration `json:"idle"`
	AlertGB   float64  `json:"alert_gb"`   // 0 is no alert
	PushEvery Duration `json:"push_every"` // how often a run's unfinished work is pushed; 0 is never
}

const maxDatabaseName = 64

// Dir returns the folder of the config file.
func (c *Config) Dir() string { return filepath.Dir(c.Path) }

// Database returns dolt.database, or else railyard_{owner} made a legal name.
func (c *Config) Database() string {
	name := "railyard_" + strings.Map(func(r rune) rune {
		if isAlphanumeric(r) {
			return r
		}
		return '_'
	}, strings.ToLower(c.Owner))
	name = name[:min(len(name), maxDatabaseName)]
	if c.Dolt != nil {
		return cmp.Or(c.Dolt.Database, name)
	}
	return name
}

// MergeGate reports whether every bead waits for approval before it lands.
func (c *Config) MergeGate() bool {
	return c.Merge.Mode == ModeManual || slices.Contains(c.Workflow.Gates, bead.GateMerge)
}

// Stacks reports whether a bead may start on blockers that wait in the merge queue. A pull request holds one bead, so it cannot.
func (c *Config) Stacks() bool { return c.Merge.Stack && c.Merge.Mode != ModePR }

// Protects reports whether merge.protected covers path, which is relative to the
// repository's root.
func (c *Config) Protects(path string) bool { return matchAny(c.Merge.Protected, path) }

// YAML returns the config, defaults included, in a form that loads to the same.
func (c *Config) YAML() ([]byte, error) { return yamlfile.Marshal(c) }
