package e2e

import (
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/test/githubserver"
	"railyard/test/rig"
)

// gitHubYard lands in a repository that a loopback server hosts. The only `gh` that it finds is a script, which prints $SHARED/token.
func gitHubYard(t *testing.T, o rig.Options) (*rig.Yard, *githubserver.Server) {
	t.Parallel()
	server := githubserver.New(t)
	o.Config += "\n" + server.Config("100ms")
	y := rig.New(t, o)
	server.Host(y.Repo)
	bin := filepath.Join(y.Shared, "bin")
	y.Write(filepath.Join(bin, "gh"), "#!/bin/sh\ncat \"$SHARED/token\"\n")
	y.Env[0] = strings.Replace(y.Env[0], "PATH=", "PATH="+bin+":", 1)
	return y, server
}

var withToken = []string{"GH_ENTERPRISE_TOKEN=" + githubserver.Token}

func TestIssuesBecomeBeadsAndALandingClosesThem(t *testing.T) {
	y, server := gitHubYard(t, rig.Options{})
	own := server.Add(githubserver.Issue{Title: "own", Body: "Do this.", Labels: []string{"ry"}})
	foreign := server.Add(githubserver.Issue{Title: "foreign", Author: "stranger", Labels: []string{"ry"}})
	other := server.Add(githubserver.Issue{Title: "other"})
	imports := func(args ...string) []store.Imported {
		return rig.JSON[[]store.Imported](y, append([]string{"github", "import"}, args...)...)
	}
	require.Contains(t, y.Exits(2, "github", "import"), "--label")
	require.Contains(t, y.Exits(2, "github", "import", "first"), "not an issue of acme/app")
	require.Contains(t, y.Exits(1, "github", "import", "1"), "there is no token")
	y.Write(filepath.Join(y.Shared, "token"), githubserver.Token)
	require.Equal(t, "No open issue matches.\n", y.Ry("github", "import", "--label", "none"))

	server.Break(githubserver.Fault{Times: 1, Status: http.StatusForbidden, Header: map[string]string{"Retry-After": "1"}})
	require.Contains(t, y.Ry("github", "import", "--label", "ry"), "its author, stranger, is not a collaborator")
	beads := imports("--label", "ry", "#"+strconv.Itoa(other))
	require.Len(t, beads, 3)
	require.Equal(t, []any{store.Unchanged, "Do this.", server.URL + "/acme/app/issues/1"}, []any{beads[0].Effect, beads[0].Description, beads[0].Source})

	// What a stranger writes after a person has published the draft is read by a person first.
	y.Ry("bead", "publish", beads[1].ID)
	require.Equal(t, bead.Open, imports("2")[0].Status)
	server.Edit(foreign, func(i *githubserver.Issue) { i.Body = "Something else." })
	require.Equal(t, bead.Draft, imports("2")[0].Status)

	// From here on the token is the vault's.
	y.Write(filepath.Join(y.Shared, "token"), "")
	require.Zero(t, y.Exec("sh", "-c", "echo "+githubserver.Token+" | ry secret set github").Code)
	server.Break(githubserver.Fault{Match: "PATCH /issues/3", Status: http.StatusBadGateway})
	server.Break(githubserver.Fault{Match: "POST /issues/1/comments", Times: 1})
	master := y.Spawn("yardmaster")
	engine := y.Spawn("engine", "start")
	y.Ry("wait")
	y.Until("one issue is closed, and an alert names the other", func() bool {
		return server.Issue(own).Closed && len(y.AlertsSent(alert.GitHubFailed)) > 0
	})
	require.Len(t, server.Issue(own).Comments, 1)
	require.Contains(t, server.Issue(own).Comments[0], server.URL+"/acme/app/commit/"+y.Bead(beads[0].ID).MergeCommit)
	require.Contains(t, y.Status().Alerts[0].Message, "close issue #3")
	for _, p := range []*rig.Process{engine, master} {
		require.NoError(t, p.Process.Signal(syscall.SIGTERM))
		p.Exit()
	}

	server.Mend()
	require.Equal(t, bead.Done, imports("3")[0].Status)
	require.True(t, server.Issue(other).Closed)
	require.Len(t, server.Issue(other).Comments, 1)
	require.False(t, server.Issue(foreign).Closed)
	require.Empty(t, y.Status().Alerts)

	// A revert reopens the issue, and the next landing closes it again.
	y.Ry("switch", rig.JSON[store.Reversion](y, "revert", beads[0].ID).ID)
	require.Equal(t, bead.Draft, imports("1")[0].Status)
	require.False(t, server.Issue(own).Closed)
	y.Ry("bead", "publish", beads[0].ID)
	y.Ry("work", "--engines", "1")
	require.True(t, server.Issue(own).Closed)
	require.Len(t, server.Issue(own).Comments, 3)

	y.Write(filepath.Join(y.Shared, "token"), githubserver.Token)
	y.Configure(rig.Options{Config: strings.Replace(server.Config("100ms"), "{", "{token_secret: gihtub, ", 1)})
	require.Contains(t, y.Exits(1, "github", "import", "1"), "ry secret set gihtub")
}

func TestAnIssueStaysOpenUntilItsCommitIsOnGitHub(t *testing.T) {
	y, server := gitHubYard(t, rig.Options{Checkout: true, Env: withToken})
	hosted := filepath.Join(y.Shared, "hosted.git")
	y.Git("clone", "-q", "--bare", ".", hosted)
	server.Host(hosted)
	for _, title := range []string{"landed", "deleted", "talked over"} {
		server.Add(githubserver.Issue{Title: title})
	}
	beads := rig.JSON[[]store.Imported](y, "github", "import", "1", "2", "3")
	y.Ry("complete", beads[2].ID, "nothing to do")
	y.Ry("work", "--engines", "1")
	require.Positive(t, server.Count(" 422"))
	require.False(t, server.Issue(1).Closed)

	server.Break(githubserver.Fault{Match: "/issues/2", Status: http.StatusGone})
	y.Spawn("yardmaster")
	y.Git("push", "-q", hosted, "main")
	y.Until("the deleted issue is given up", func() bool { return strings.Contains(y.Ry("history", beads[1].ID), "deleted or moved") })
	y.Until("the issue is closed", func() bool { return server.Issue(1).Closed })
	require.False(t, server.Issue(3).Closed)
}
