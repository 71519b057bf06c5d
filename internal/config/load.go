package config

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"railyard/internal/agent"
	"railyard/internal/config/yamlfile"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/budget"
	"railyard/internal/rules/claim"
)

var fileLimits = yamlfile.Limits{MB: 1, Items: 1000}

// Load reads and checks the config at path.
func Load(path string) (*Config, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, yamlfile.Unreadable(path, err)
	}
	return Parse(path, data)
}

// readFile reads just enough of an oversized file for Parse to refuse it.
func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, int64(fileLimits.MB)<<20+1))
}

// Parse is [Load] for data that is, or will be, the content of path.
func Parse(path string, data []byte) (*Config, error) {
	root, err := yamlfile.Parse(path, data, fileLimits)
	if err != nil {
		return nil, err
	}
	if !root.Present() {
		return nil, root.Errorf("the file is empty; it needs owner, repo and tracks, or remove it and run `ry init`")
	}
	c := defaults()
	c.Path, err = filepath.Abs(path)
	if err != nil {
		return nil, yamlfile.Unreadable(path, err)
	}
	if err := root.Decode(c); err != nil {
		return nil, err
	}
	c.fillDefaults(root)
	if err := c.check(root); err != nil {
		return nil, err
	}
	if !isURL(c.Repo) {
		c.Repo, err = absolute(c.Repo, c.Dir())
		if err != nil {
			return nil, root.Key("repo").Errorf("cannot expand repo: %v; write the full path", err)
		}
	}
	return c, nil
}

// defaults holds what does not depend on other keys. The file is read over it.
func defaults() *Config {
	return &Config{
		Agent:      Agent{Runtime: agent.Claude, Env: []string{}, Billing: BillingAuto},
		ClaimOrder: claim.ByAge,
		Heartbeat:  Heartbeat{Interval: Duration{10 * time.Second}, Stale: Duration{time.Minute}},
		Limits: Limits{
			Attempts:     3,
			Conflicts:    10,
			Cycles:       5,
			Iterations:   500,
			StepFailures: 3,
			Silence:      Duration{2 * time.Minute},
			ModelSilence: Duration{20 * time.Minute},
			Tool:         Duration{30 * time.Minute},
			Test:         Duration{30 * time.Minute},
		},
		Merge:        Merge{Mode: ModePush, Method: MethodMerge, Slots: 1, Batch: 32, Protected: []string{}, Fence: true, Guard: []bead.Guard{}, MaxFileMB: 5},
		GitHub:       defaultGitHub,
		Prices:       map[string]budget.Price{},
		Logs:         Logs{Retention: Duration{14 * day}, RunMB: 20},
		Backup:       Backup{Every: Duration{time.Hour}, Keep: 24},
		Workflow:     Workflow{Default: bead.Direct, Gates: []bead.Gate{}, MaxReview: 20},
		Workspaces:   Workspaces{Finished: Duration{time.Hour}, Merging: Duration{day}, Idle: Duration{3 * day}, AlertGB: 50, PushEvery: Duration{3 * time.Minute}},
		Roles:        map[Role]RoleConfig{},
		Orchestrator: Tmux,
	}
}

func (c *Config) fillDefaults(root yamlfile.Value) {
	trim(&c.Owner, &c.Repo, &c.BaseBranch, &c.BranchPrefix, &c.Agent.Model)
	prefix := cmp.Or(strings.TrimRight(c.BranchPrefix, "/"), "ry/{owner}")
	c.BranchPrefix = strings.ReplaceAll(prefix, "{owner}", c.Owner)
	c.Agent = c.Agent.with(Agent{})
	if limits := root.Key("limits"); limits.Key("silence").Present() && !limits.Key("model_silence").Present() {
		c.Limits.ModelSilence = c.Limits.Silence
	}
	if d := c.Dolt; d != nil {
		trim(&d.Host, &d.User, &d.Database)
		d.Host, d.User, d.Database = cmp.Or(d.Host, "127.0.0.1"), cmp.Or(d.User, "root"), c.Database()
		if !root.Key("dolt").Key("port").Present() {
			d.Port = 3306
		}
		if !root.Key("dolt").Key("tls").Present() {
			d.TLS = !d.Loopback() || d.CAFile != ""
		}
	}
	for i := range c.Tracks {
		c.Tracks[i].fillDefaults(root.Key("tracks").Index(i))
	}
	for model, price := range c.Prices {
		// Overstating a cost is the safe side of a budget.
		if !root.Key("prices").Key(model).Key("cached").Present() {
			price.Cached = price.Input
			c.Prices[model] = price
		}
	}
}

// isURL follows git: a colon before any slash makes it scheme://… or host:path.
func isURL(repo string) bool {
	before, _, found := strings.Cut(repo, ":")
	return found && !strings.Contains(before, "/")
}

func trim(texts ...*string) {
	for _, text := range texts {
		*text = strings.TrimSpace(*text)
	}
}
