package github

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"railyard/test/githubserver"
)

type reported = githubserver.Check

// withCommits hosts a repository with the branches main, merged and work, and returns the commit of work.
func withCommits(t *testing.T, server *githubserver.Server) string {
	dir := t.TempDir()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", `git init -q --bare .
		for name in main merged work; do git update-ref refs/heads/$name $(git -c user.name=t -c user.email=t@t commit-tree -m $name $(git mktree </dev/null)); done
		git rev-parse work`)
	cmd.Dir, cmd.Env = dir, []string{"PATH=/usr/bin:/bin:/usr/local/bin", "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.Output()
	require.NoError(t, err)
	server.Host(dir)
	return strings.TrimSpace(string(out))
}

func TestOnlyFailuresThatBlockAndCanBeMendedCount(t *testing.T) {
	job := func(name, conclusion string) reported {
		return reported{Name: name, Conclusion: conclusion, Log: "log"}
	}
	red, green := func(name string) reported { return job(name, "failure") }, func(name string) reported { return job(name, "success") }
	status := reported{Name: "deploy", Conclusion: "error", Status: true}
	for name, c := range map[string]struct {
		settings           githubserver.Settings
		work, base, merged []reported
		want               string
	}{
		"superseded by a pass":     {work: []reported{red("ci"), green("ci")}},
		"being run again":          {work: []reported{red("ci"), job("ci", "")}},
		"a pass is superseded":     {work: []reported{green("ci"), red("ci")}, want: "ci"},
		"nothing is required":      {work: []reported{red("lint"), status}, want: "lint deploy"},
		"optional under a ruleset": {settings: githubserver.Settings{Ruleset: []string{"ci"}}, work: []reported{red("lint"), green("ci")}},
		"optional by protection":   {settings: githubserver.Settings{Protection: []string{"ci"}}, work: []reported{red("lint"), status}},
		"required sums up others": {
			settings: githubserver.Settings{Protection: []string{"ci"}, Ruleset: []string{"summary"}},
			work:     []reported{red("lint"), red("summary")}, want: "summary (lint)",
		},
		"agreements and ignored names": {work: []reported{red("license/cla"), red("DCO"), red("Preview"), red("clang")}, want: "clang"},
		"fails on the base":            {work: []reported{red("ci")}, base: []reported{red("ci")}},
		"the base was mended":          {work: []reported{red("ci")}, base: []reported{red("ci"), green("ci")}, merged: []reported{red("ci")}, want: "ci"},
		"fails for every pull request": {work: []reported{red("title"), red("ci")}, merged: []reported{red("title"), green("ci")}, want: "ci"},
	} {
		for _, c.settings.FineGrained = range []bool{false, true} {
			c := c
			t.Run(fmt.Sprint(name, ", fine-grained ", c.settings.FineGrained), func(t *testing.T) {
				client, server := connect(t)
				commit := withCommits(t, server)
				server.Set(c.settings)
				server.Add(githubserver.Issue{Branch: "merged", Base: "main", Closed: true, MergeCommit: commit})
				for ref, checks := range map[string][]reported{"work": c.work, "main": c.base, "merged": c.merged} {
					for _, k := range checks {
						server.Check(ref, k)
					}
				}
				failures, err := client.FailedChecks(t.Context(), commit, "main", []string{"preview"})
				require.NoError(t, err)
				var names []string
				for _, f := range failures {
					if f.Optional {
						f.Name = "(" + f.Name + ")"
					}
					names = append(names, f.Name)
				}
				require.Equal(t, c.want, strings.Join(names, " "))
				require.LessOrEqual(t, server.Count("check-runs 403"), 1, "a closed API is asked once")
			})
		}
	}
}

func TestAFailedJobIsExplainedByItsLog(t *testing.T) {
	client, server := connect(t)
	commit := withCommits(t, server)
	const at = "2030-01-01T10:00:00.1234567Z "
	log := "\ufeff" + strings.Repeat(at+"downloading\r\n", 5000) + at + strings.Repeat("x", 1<<20) + "\n" +
		at + "\x1b[31mFAIL\x1b[0m TestSum: got 3\r\n" + at + "##[error]Process completed with exit code 1.\n" + strings.Repeat(at+"cleaning up\n", 5000)
	server.Check(commit, reported{Name: "ci", Conclusion: "failure", Log: log, Annotation: "generic"})
	server.Check(commit, reported{Name: "old", Conclusion: "timed_out", Log: log, Expired: true})

	failures, err := client.FailedChecks(t.Context(), commit, "main", nil)
	require.NoError(t, err)
	require.Regexp(t, `^downloading\n(?s:.*)x\nFAIL TestSum: got 3\n##\[error\]Process completed with exit code 1.\nREADME:1: generic$`, failures[0].Output)
	require.Contains(t, failures[1].Output, "did not give the job's log: 410")

	for _, path := range []string{"/logs", "/branches/main", "/rules/", "GET /pulls", "/annotations", "/status"} {
		server.Break(githubserver.Fault{Match: path, Times: 1, Status: http.StatusBadGateway})
		_, err = client.FailedChecks(t.Context(), commit, "main", nil)
		require.ErrorContains(t, err, "502", "nobody is sent back on half the facts: %s", path)
	}
	server.Break(githubserver.Fault{Match: "/logs", Times: 1, Status: http.StatusFound, Header: map[string]string{"Location": "unknown://signed-address"}})
	failures, err = client.FailedChecks(t.Context(), commit, "main", nil)
	require.NoError(t, err)
	require.Contains(t, failures[0].Output, "could not be downloaded")
	require.NotContains(t, failures[0].Output, "signed-address")

	server.Set(githubserver.Settings{FineGrained: true})
	for _, path := range []string{"/jobs", "/actions/runs"} {
		server.Break(githubserver.Fault{Match: path, Times: 1, Status: http.StatusForbidden})
		_, err = client.FailedChecks(t.Context(), commit, "main", nil)
		require.ErrorContains(t, err, "read access to its contents, Actions and commit statuses")
	}
}

func TestALogWithoutAnErrorGivesItsEnd(t *testing.T) {
	text, err := excerpt(strings.NewReader("first\nlast"))
	require.NoError(t, err)
	require.Equal(t, "first\nlast", text)
	_, err = excerpt(iotest.ErrReader(iotest.ErrTimeout))
	require.ErrorIs(t, err, iotest.ErrTimeout)

	storage := httptest.NewServer(http.NotFoundHandler())
	defer storage.Close()
	_, err = download(t.Context(), storage.URL)
	require.ErrorContains(t, err, "404")
}
