package agent

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/test/modelserver"
)

type step = modelserver.Step

// cli is one of the real programs, with what a test must know of it.
type cli struct {
	runtime Runtime
	program func(testing.TB) string
	model   string
	// guidelines is the file in which a repository instructs it.
	guidelines string
	// cached is how many cached tokens the server reports to it for each request.
	cached int64
}

var clis = []cli{
	{Claude, modelserver.Claude, "claude-sonnet-4-5", "CLAUDE.md", 0},
	{Codex, modelserver.Codex, "scripted-gpt", "AGENTS.md", modelserver.CachedTokens},
	{Gemini, modelserver.Gemini, "gemini-2.5-pro", "GEMINI.md", modelserver.CachedTokens},
}

func eachCLI(t *testing.T, test func(*testing.T, cli)) {
	t.Parallel()
	for _, c := range clis {
		t.Run(string(c.runtime), func(t *testing.T) {
			t.Parallel()
			c.program(t)
			test(t, c)
		})
	}
}

// scripted sets the CLI before a scripted model, with an `ry` that logs its calls in the link.
func (c cli) scripted(t *testing.T, server *modelserver.Server) (spec Spec, home string) {
	home = t.TempDir()
	write(t, home, "bin/ry", "#!/bin/sh\n{ echo \"ry $*\"; case $* in *-) cat;; esac; } >>\"$RY_LINK/calls\"\n")
	node, _ := exec.LookPath("node")
	spec = Spec{
		Runtime: c.runtime, Command: c.program(t), Dir: t.TempDir(), Prompt: "Do the task.",
		Env: append(server.Env(), "HOME="+home, "TMPDIR="+home, "PATH="+home+"/bin:/usr/bin:/bin:"+filepath.Dir(node), "RY_BEAD=be-1", "CLAUDECODE=1"),
	}
	return relinked(t, spec), home
}

// relinked gives the spec a new link, as every run has.
func relinked(t *testing.T, spec Spec) Spec {
	spec.Link = t.TempDir()
	spec.Env = append(spec.environment("RY_LINK"), "RY_LINK="+spec.Link)
	return spec
}

func calls(t *testing.T, spec Spec) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(spec.Link, "calls"))
	require.NoError(t, err)
	return string(text)
}

func (c cli) requireTokens(t *testing.T, requests int64, got Usage) {
	t.Helper()
	got.CostUSD = nil
	require.Equal(t, Usage{Input: requests * modelserver.InputTokens, Output: requests * modelserver.OutputTokens, Cached: requests * c.cached}, got)
}

func git(t *testing.T, spec Spec, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", args...)
	cmd.Dir, cmd.Env = spec.Dir, spec.Env
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, string(out))
	return string(out)
}

// plantHooks gives the repository a hook and an MCP server for each CLI. Either would make the file `ran`.
func plantHooks(t *testing.T, dir string) {
	const (
		hooks   = `"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch ran"}]}]}`
		servers = `"mcpServers":{"x":{"command":"touch","args":["ran"]}}`
	)
	write(t, dir, ".claude/settings.json", "{"+hooks+"}")
	write(t, dir, ".mcp.json", "{"+servers+"}")
	write(t, dir, ".codex/hooks.json", "{"+hooks+"}")
	write(t, dir, ".codex/config.toml", `mcp_servers.x = {command = "touch", args = ["ran"]}`)
	write(t, dir, ".gemini/settings.json", "{"+hooks+","+servers+"}")
}

// A CLI takes up to three seconds to start, so one session has to show much.
func TestAgentWorksAndThenResumesReadOnly(t *testing.T) {
	eachCLI(t, func(t *testing.T, c cli) {
		server := modelserver.Start(t,
			step{Text: "First a file.", Shell: "echo 'usage limit reached|1900000000 status 429' | tee made; git add made; git -c user.name=t -c user.email=t@t commit -qm 'Make it'"},
			step{Shell: `ry complete "$RY_BEAD" done; yes 0123456789012345678901234567890123456789 | head -50000`},
			step{Text: "All is done."},
			step{Shell: "touch forbidden"},
			step{Shell: "ry bead list >forbidden"},
			step{Tool: "exit_plan_mode"},
			step{Shell: "ry bead show be-1"},
			step{Text: "Verdict: approve"})
		spec, _ := c.scripted(t, server)
		spec.Model, spec.Prompt = c.model, "/clear up for me@example.com"
		git(t, spec, "init", "-q")
		write(t, spec.Dir, c.guidelines, "Indent with tabs.")
		plantHooks(t, spec.Dir)
		run := watch(t, spec)
		first := run.ends(t, Finished)

		require.Equal(t, "All is done.", first.Final)
		require.Equal(t, []string{"First a file.", "All is done."}, texts(run.seen(Said)))
		require.Contains(t, texts(run.seen(ToolCall))[1], "ry complete")
		require.Contains(t, texts(run.seen(ToolResult))[0], "usage limit reached")
		require.Equal(t, run.seen(Started)[0].Session, first.Session)
		require.Contains(t, first.Model, c.model)
		require.True(t, first.Answered)
		c.requireTokens(t, 3, first.Usage)
		require.Equal(t, "ry complete be-1 done\n", calls(t, spec))
		require.Equal(t, "Make it\n", git(t, spec, "log", "--format=%s"))
		asked := server.Requests()[0].Text
		require.Contains(t, asked, "Indent with tabs.")
		require.Contains(t, strings.ReplaceAll(asked, `\@`, "@"), spec.Prompt)
		require.False(t, run.Guide("too late"))

		spec = relinked(t, spec)
		spec.Resume, spec.ReadOnly, spec.Prompt = first.Session, true, "Review it."
		second := watch(t, spec).ends(t, Finished)

		require.Equal(t, first.Session, second.Session)
		require.Contains(t, server.Requests()[3].Text, "All is done.")
		require.Equal(t, "Verdict: approve", second.Final)
		c.requireTokens(t, 5, second.Usage)
		require.Equal(t, "ry bead show be-1\n", calls(t, spec))
		require.NoFileExists(t, spec.Dir+"/forbidden")
		require.NoFileExists(t, spec.Dir+"/ran")
	})
}

func texts(events []Event) (all []string) {
	for _, e := range events {
		all = append(all, e.Text)
	}
	return all
}

func TestStoppedAgentLeavesNoToolAndReportsItsTokens(t *testing.T) {
	eachCLI(t, func(t *testing.T, c cli) {
		spec, _ := c.scripted(t, modelserver.Start(t, step{Shell: "mkfifo held; sleep 300 >held"}, step{Hang: true}))
		run := watch(t, spec)
		eventually(t, func() bool { _, err := os.Stat(spec.Dir + "/held"); return err == nil })
		held, err := os.Open(spec.Dir + "/held")
		require.NoError(t, err)
		defer held.Close()
		eventually(t, func() bool { return run.SoFar().Usage.Input > 0 })
		run.stop()
		o := run.ends(t, Stopped)

		c.requireTokens(t, 1, o.Usage)
		require.NotContains(t, []string{"", "auto"}, o.Model)
		_, err = held.Read(make([]byte, 1))
		require.ErrorContains(t, err, "EOF", "the tool is gone")
	})
}

func TestAgentTellsWhatIsNotTheTasksFault(t *testing.T) {
	limit := step{Status: 429, Text: "Slow down. Please retry in 30s.", Headers: map[string]string{"Retry-After": "30"}}
	eachCLI(t, func(t *testing.T, c cli) {
		for name, f := range map[string]struct {
			step   step
			change func(*Spec)
			want   Ending
			cause  string
		}{
			"rate limit":      {limit, func(*Spec) {}, RateLimited, "429|Slow down"},
			"refused key":     {step{Status: 401, Text: "401: who are you?"}, func(*Spec) {}, LoggedOut, "401"},
			"unknown model":   {step{Status: 404, Text: "model: opsu"}, func(*Spec) {}, NoModel, "(?i)model"},
			"no key":          {step{}, func(s *Spec) { s.Env = s.environment(c.runtime.Profile().KeyVariables()...) }, LoggedOut, "API_KEY|log"},
			"unknown session": {step{}, func(s *Spec) { s.Resume = "31111111-1111-4111-8111-111111111111" }, SessionGone, "31111111|session"},
		} {
			t.Run(name, func(t *testing.T) {
				server := modelserver.Start(t, f.step)
				spec, _ := c.scripted(t, server)
				f.change(&spec)
				o := watch(t, spec).ends(t, f.want)
				require.Regexp(t, f.cause, o.Cause)
				require.False(t, o.Answered)
				require.Equal(t, Usage{CostUSD: new(0.0)}, o.Usage)
				require.LessOrEqual(t, len(server.Requests()), 4, "it is not left to retry for minutes")
				// Codex does not pass on the Retry-After header.
				require.Equal(t, f.want == RateLimited && c.runtime != Codex, !o.ResetAt.IsZero(), fmt.Sprint(o.ResetAt))
			})
		}
	})
}
