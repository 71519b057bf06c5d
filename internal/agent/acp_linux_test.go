package agent

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/test/modelserver"
)

// acpCLI is a real program that speaks the protocol, with what a test must know of it.
type acpCLI struct {
	program func(testing.TB) string
	// model is not the one in its settings, and reader is its tool for reading a file.
	model, reader string
	// used is what it reports for so many requests.
	used func(requests int64) Usage
	// uncounted is 1 if it leaves out the request whose tool call is cancelled.
	uncounted int64
}

var acpCLIs = map[string]acpCLI{
	"opencode": {modelserver.OpenCode, "scripted/other", "read", func(n int64) Usage { return Usage{CostUSD: new(float64(n) * modelserver.OpenCodeUSD)} }, 1},
	"copilot": {modelserver.Copilot, "other", "view", func(n int64) Usage {
		return Usage{Input: n * modelserver.InputTokens, Output: n * modelserver.OutputTokens, Cached: n * modelserver.CachedTokens}
	}, 0},
}

func (c acpCLI) requireUsed(t *testing.T, requests int64, got Usage) {
	t.Helper()
	want := c.used(requests)
	if want.CostUSD != nil {
		require.InDelta(t, *want.CostUSD, *got.CostUSD, 1e-9)
		want.CostUSD = got.CostUSD
	}
	require.Equal(t, want, got)
}

// These programs take seconds to start, so one session shows all that the other runtimes show in three tests.
func TestACPAgentWorksResumesReadOnlyStopsAndMeetsALimit(t *testing.T) {
	t.Parallel()
	for name, c := range acpCLIs {
		t.Run(name, func(t *testing.T) {
			c.program(t)
			if modelserver.OnLoopbackAlone(t, "PATH="+os.Getenv("PATH"), "GOCOVERDIR="+os.Getenv("GOCOVERDIR")) {
				c.conforms(t)
			}
		})
	}
}

func (c acpCLI) conforms(t *testing.T) {
	outside := write(t, t.TempDir(), "private", "not for the agent")
	server := modelserver.Start(t,
		step{Text: "First a file.", Shell: "echo 'usage limit reached status 429' | tee made; git add made; git -c user.name=t -c user.email=t@t commit -qm 'Make it'"},
		step{Shell: `ry complete "$RY_BEAD" done; yes 0123456789012345678901234567890123456789 | head -50000`},
		step{Text: "All is done."},

		step{Shell: "touch forbidden"},
		step{Shell: "ry bead list >forbidden"},
		step{Tool: c.reader, Args: map[string]string{"path": outside, "filePath": outside}},
		step{Shell: "ry bead show be-1"},
		step{Text: "Verdict: approve"},

		step{Shell: "true"},
		step{Shell: "mkfifo held; sleep 300 >held"},

		step{Status: 429, Text: "Slow down. Please retry in 2h.", Headers: map[string]string{"Retry-After": "0"}})
	spec, home := cli{runtime: ACP, program: c.program}.scripted(t, server)
	spec.Env = append(server.ChatEnv(), "HOME="+home, "TMPDIR="+home, "PATH="+home+"/bin:/usr/bin:/bin", "RY_BEAD=be-1", "COPILOT_ALLOW_ALL=true")
	spec = relinked(t, spec)
	spec.Model, spec.Prompt = c.model, "/clear up for me@example.com"
	git(t, spec, "init", "-q")
	write(t, spec.Dir, "AGENTS.md", "Indent with tabs.")

	run := watch(t, spec)
	first := run.ends(t, Finished)
	require.Equal(t, "All is done.", first.Final)
	require.Equal(t, []string{"First a file.", "All is done."}, texts(run.seen(Said)))
	require.Contains(t, texts(run.seen(ToolCall))[1], "ry complete")
	require.Contains(t, texts(run.seen(ToolResult))[0], "usage limit reached")
	require.Equal(t, run.seen(Started)[0].Session, first.Session)
	c.requireUsed(t, 3, first.Usage)
	require.Equal(t, "ry complete be-1 done\n", calls(t, spec))
	require.Equal(t, "Make it\n", git(t, spec, "log", "--format=%s"))
	asked := server.Requests()[0]
	require.Equal(t, "other", asked.Model)
	require.Contains(t, asked.Text, "Indent with tabs.")
	require.Contains(t, asked.Text, spec.Prompt)

	spec = relinked(t, spec)
	spec.Resume, spec.Earlier, spec.ReadOnly, spec.Prompt = first.Session, c.used(3), true, "Review it."
	second := watch(t, spec).ends(t, Finished)
	require.Equal(t, []string{first.Session, "Verdict: approve"}, []string{second.Session, second.Final})
	require.Contains(t, server.Requests()[3].Text, "All is done.")
	require.Contains(t, server.Requests()[6].Last, "is outside the workspace")
	require.NotContains(t, server.Requests()[7].Text, "not for the agent")
	c.requireUsed(t, 5, second.Usage)
	require.Equal(t, "ry bead show be-1\n", calls(t, spec))
	require.NoFileExists(t, spec.Dir+"/forbidden")

	spec.Earlier, spec.ReadOnly = c.used(8), false
	run = watch(t, spec)
	eventually(t, func() bool { _, err := os.Stat(spec.Dir + "/held"); return err == nil })
	held, err := os.Open(spec.Dir + "/held")
	require.NoError(t, err)
	defer held.Close()
	run.stop()
	// On a busy machine the agent may be ended before it has reported. Its cost is then unknown, and never wrong.
	if stopped := run.ends(t, Stopped); stopped.Usage != (Usage{}) {
		c.requireUsed(t, 2-c.uncounted, stopped.Usage)
	}
	_, err = held.Read(make([]byte, 1))
	require.ErrorContains(t, err, "EOF", "the tool is gone")

	spec.Resume, spec.Earlier = "", Usage{}
	limited := watch(t, spec).ends(t, RateLimited)
	require.Contains(t, limited.Cause, "Slow down")
	require.False(t, limited.Answered)
	require.False(t, limited.ResetAt.IsZero())
}
