package config

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/agent"
	"railyard/internal/config/yamlfile"
	"railyard/internal/rules/budget"
)

const (
	head    = "owner: alice\nrepo: .\n"
	minimal = head + "tracks: [{name: api, language: go}]\n"
	full    = `owner: Ann.Lee
repo: git@example.com:a/b.git
base_branch: trunk
branch_prefix: bots/{owner}/
dolt: {user: ann}
agent: {model: opus, env: GH_TOKEN, billing: Subscription}
tracks:
  - name: api
    file_patterns: [./cmd/, "internal/**/*.go", shared]
    conventions: {go: 1.20, style: [short]}
    test: true
    model: sonnet
  - name: Web
    language: React
    file_patterns: ["web/**", shared]
    engine_slots: 1
    dir: ./web/
    agent: {runtime: command, command: ./agent.sh, env: []}
  - {name: docs, file_patterns: "**/*.md", test: None}
merge: {protected: [.github/, "**/*.lock"], clean: yes}
budget: {day_usd: 5}
prices: {llama-3.1: {input: 1, output: 2}}
logs: {retention: 1d12h}
roles:
  supervisor: {enabled: false, runtime: claude, model: haiku}
`
)

func parse(t *testing.T, text string) *Config {
	t.Helper()
	c, err := Parse("/yard/railyard.yaml", []byte(text))
	require.NoError(t, err)
	return c
}

func TestDefaults(t *testing.T) {
	c := parse(t, minimal)
	require.Equal(t, "/yard", c.Repo)
	require.Equal(t, "ry/alice", c.BranchPrefix)
	require.Equal(t, "railyard_alice", c.Database())
	require.Nil(t, c.Dolt)
	require.Equal(t, Agent{Runtime: agent.Claude, Command: "claude", Env: []string{}, Billing: BillingAuto}, c.Agent)
	require.Equal(t, []Track{{Name: "api", Language: "go", FilePatterns: []string{}, EngineSlots: 3, Dir: ".", Test: "go test ./..."}}, c.Tracks)
	require.Equal(t, 14*24*time.Hour, c.Logs.Retention.Duration)
	require.True(t, c.Supervises())
	require.False(t, c.MergeGate())
}

func TestWrittenValues(t *testing.T) {
	c := parse(t, full)
	require.Equal(t, "git@example.com:a/b.git", c.Repo)
	require.Equal(t, "bots/Ann.Lee", c.BranchPrefix)
	require.Equal(t, &Dolt{Host: "127.0.0.1", Port: 3306, Database: "railyard_ann_lee", User: "ann"}, c.Dolt)
	require.Equal(t, []string{"true", "npm test", NoTest}, []string{c.Tracks[0].Test, c.Tracks[1].Test, c.Tracks[2].Test})
	require.Equal(t, "go: 1.20\nstyle:\n  - short", c.Tracks[0].Conventions.String())
	require.Equal(t, budget.Price{Input: 1, Output: 2, Cached: 1}, c.Prices["llama-3.1"])
	require.Equal(t, 36*time.Hour, c.Logs.Retention.Duration)
	require.Equal(t, 7, c.Slots())
	require.False(t, c.Supervises())
	require.False(t, parse(t, minimal+"agent: {runtime: command, command: x}").Supervises())
	require.True(t, parse(t, minimal+"merge: {mode: manual}").MergeGate())
	require.True(t, parse(t, minimal+"workflow: {gates: merge}").MergeGate())

	web, err := c.Track("WEB")
	require.NoError(t, err)
	require.Equal(t, "web", web.Dir)
	_, err = c.Track("dcos")
	require.EqualError(t, err, `unknown track "dcos"; did you mean "docs"?`)
}

func TestShownConfigLoadsToTheSame(t *testing.T) {
	for _, text := range []string{minimal, full} {
		c := parse(t, text)
		shown, err := c.YAML()
		require.NoError(t, err)
		require.Equal(t, c, parse(t, string(shown)))
	}
}

func TestAgentIsYardThenTrackThenRole(t *testing.T) {
	c, token := parse(t, full), []string{"GH_TOKEN"}
	require.Equal(t, Agent{Runtime: agent.Claude, Command: "claude", Model: "opus", Env: token, Billing: BillingSubscription}, c.AgentFor(RoleDispatch, ""))
	require.Equal(t, Agent{Runtime: agent.Claude, Command: "claude", Model: "sonnet", Env: token, Billing: BillingSubscription}, c.AgentFor(RoleDeveloper, "api"))
	require.Equal(t, Agent{Runtime: agent.Command, Command: "./agent.sh", Env: []string{}, Billing: BillingSubscription}, c.AgentFor(RoleDeveloper, "web"))
	require.Equal(t, Agent{Runtime: agent.Claude, Command: "claude", Model: "haiku", Env: []string{}, Billing: BillingSubscription}, c.AgentFor(RoleSupervisor, "web"))
}

func TestPathsChooseTracks(t *testing.T) {
	c := parse(t, full)
	for paths, want := range map[string]string{
		"":                        "docs",
		"web/a.ts":                "Web docs",
		"cmd/x/y internal/a/b.go": "api docs",
		"shared/x":                "api Web docs",
		"README.md cmdline":       "api Web docs",
	} {
		got := Config{Tracks: c.TracksFor("DOCS", strings.Fields(paths))}
		require.Equal(t, strings.Fields(want), got.TrackNames(), paths)
	}
	require.True(t, c.Protects(".github/workflows/ci.yml"))
	require.True(t, c.Protects("web/yarn.lock"))
	require.False(t, c.Protects(".githubx"))
}

func TestFaultsNameTheLineAndTheFix(t *testing.T) {
	track := func(keys string) string { return head + "tracks:\n  - name: a\n    language: go\n    " + keys }
	for text, want := range map[string]string{
		"# nothing":             "^the file is empty",
		"a: [":                  "^1: not valid YAML",
		"repo: .":               "^1: owner is missing",
		"owner: Ann Lee":        "^1: owner .* one short word",
		"owner: a":              "^1: repo is missing",
		"owner: a\nrepo: --all": "^2: repo .* neither",
		head:                    "^1: there are no tracks",

		head + "tracks: [{test: x}]":                                     "^3: this track has no name",
		head + "tracks: [{name: a.b}]":                                   "^3: track name",
		head + "tracks:\n- name: web":                                    `^4: track "web" has no test command`,
		track("\n  - {name: A, test: x}"):                                `^7: track "A" is already defined on line 4`,
		track("slots: 2"):                                                `^6: unknown key .* "engine_slots"`,
		track("engine_slots: 0"):                                         "^6: engine_slots is 0",
		track("dir: a/../.."):                                            "^6: dir .* inside the repository",
		track("file_patterns: a/[b"):                                     "^6: .* not a valid glob",
		track("file_patterns: a/**, b/**"):                               "^6: .* looks like several",
		track("file_patterns: '!a'"):                                     "^6: .* negation",
		track("file_patterns: ../a"):                                     "^6: .* leaves the repository",
		track(`file_patterns: src\**`):                                   "^6: .* backslash",
		track("runtime: command"):                                        "^6: .* nothing to run",
		track("agent:\n      runtime: codex") + "\nbudget: {day_usd: 1}": "^7: codex reports no cost.*set `model:`",

		minimal + "base_branch: a..b":                           "^4: base_branch",
		minimal + "branch_prefix: a.lock":                       "^4: branch_prefix",
		minimal + "base_branch: ry":                             "git cannot keep branches under ry/alice/",
		minimal + "dolt: {password: x}":                         "^4: .*RY_DOLT_PASSWORD",
		minimal + "dolt: {prot: 1}":                             `^4: .* "port"`,
		minimal + "dolt: {host: 'db:3306'}":                     "^4: host must be",
		minimal + "dolt: {database: a/b}":                       "^4: database",
		minimal + "dolt: {port: 0}":                             "^4: port is 0",
		minimal + "agent: {env: [KEY=secret]}":                  `^4: env entry "KEY" `,
		minimal + "heartbeat: {interval: 2m}":                   `^4: stale \(1m\) must be longer than interval \(2m\)`,
		minimal + "limits: {tool: 30}":                          "^4: tool: .* a number and a unit",
		minimal + "limits: {tool: 1e9d}":                        "^4: tool: .* a number and a unit",
		minimal + "limits: {test: 0s}":                          "^4: test is 0s",
		minimal + "merge: {protected: ['']}":                    "^4: .* is empty",
		minimal + "merge: {mode: psuh}":                         `^4: .* did you mean "push"`,
		minimal + "budget: {day_usd: -1}":                       "^4: day_usd is -1",
		minimal + "prices: {m: {input: 1}}":                     "^4: .* incomplete",
		minimal + "roles: {dispatch: {enabled: false}}":         "^4: only the supervisor",
		minimal + "roles: {dispatch: {runtime: command}}":       "^4: .* nothing to run",
		minimal + "roles: {reviewer: {prompt_file: none.md}}":   `^4: prompt_file "none.md" is not a file`,
		minimal + "roles: {dispatch: {prompt_file: config.go}}": "^4: the prompt of dispatch cannot be replaced",
		minimal + "merge: {mode: pr}":                           "^4: merge.mode pr needs branches pushed to GitHub",
		minimal + "github: {repo: app}":                         "^4: github.repo must be OWNER/NAME",
		minimal + "github: {token: abc}":                        "ry secret set github",
		minimal + "github: {host: git.example}":                 "use `api_url`",
		minimal + "kubernetes: {namespace: My_Yard}":            `^4: namespace "My_Yard" is not a legal name`,
		minimal + "dolt: {tls: false, ca_file: ca.pem}":         "^4: ca_file has no use",
		minimal + "workflow: {default: atuo}":                   `^4: .* did you mean "auto"`,
		minimal + "workflow:\n  gates:\n  - merge\n  - plans":   `^7: .* did you mean "plan"`,

		minimal + "budget: {bead_usd: 1}\nagent: {runtime: command, command: x, model: m}": `^5: model "m" has no price`,
	} {
		_, err := Parse("f", []byte(text))
		require.ErrorAs(t, err, new(*yamlfile.Error), text)
		require.Regexp(t, want, strings.TrimLeft(strings.TrimPrefix(err.Error(), "f:"), " "), text)
	}
}

func TestRepoExpandsTheHomeFolder(t *testing.T) {
	text := strings.Replace(minimal, "repo: .", "repo: ~/app", 1)
	t.Setenv("HOME", "/home/ann")
	require.Equal(t, "/home/ann/app", parse(t, text).Repo)
	t.Setenv("HOME", "")
	_, err := Parse("f", []byte(text))
	require.ErrorContains(t, err, "f:2: cannot expand repo")
}

func TestThisRepositorysConfigLoads(t *testing.T) {
	c, err := Load(filepath.Join("..", "..", FileName))
	require.NoError(t, err)
	require.FileExists(t, filepath.Join(c.Repo, "go.mod"))
}

func FuzzParse(f *testing.F) {
	f.Add(minimal)
	f.Add(full)
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Parse("/yard/railyard.yaml", []byte(text))
		if err != nil {
			require.ErrorAs(t, err, new(*yamlfile.Error))
			return
		}
		shown, err := c.YAML()
		require.NoError(t, err)
		require.Equal(t, c.TrackNames(), parse(t, string(shown)).TrackNames())
	})
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		_, err := Parse("/yard/railyard.yaml", []byte(full))
		require.NoError(b, err)
	}
}
