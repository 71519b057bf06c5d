package e2e

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/test/githubserver"
	"railyard/test/rig"
)

const prMode = "merge: {mode: pr}"

// onlyPull requires a bead to have exactly one pull request.
func onlyPull(y *rig.Yard, server *githubserver.Server, id string) githubserver.Issue {
	y.T.Helper()
	pulls := server.Pulls(y.Bead(id).Branch)
	require.Len(y.T, pulls, 1)
	return pulls[0]
}

func TestAPullRequestSendsItsBeadBackUntilItIsMerged(t *testing.T) {
	y, server := gitHubYard(t, rig.Options{Agent: rig.ByTitle, Config: prMode + "\nlimits: {attempts: 9}", Test: "[ ! -e bad ]", Env: withToken})
	id := y.Task("change", `env > "$SHARED/env"; echo $N > round; if [ $N = 1 ]; then touch bad; else rm -f bad; fi; ry complete "$RY_BEAD" "round $N, @writer"`)
	next := y.Task("next", `cp round seen; finish`, "--blocked-by", id)
	inRound := func(n int) (b bead.Bead, prompt string) {
		y.Until("the bead is in review again", func() bool { return len(y.Starts(id)) >= n && y.Bead(id).Status == bead.Review })
		require.Len(t, y.Starts(id), n)
		return y.Bead(id), y.Starts(id)[n-1].Prompt
	}
	polls := func() {
		seen := server.Count("GET /pulls/1 ")
		y.Until("the pull request has been looked at", func() bool { return server.Count("GET /pulls/1 ") >= seen+2 })
	}
	server.Break(githubserver.Fault{Match: "POST /pulls", Times: 1})
	y.Spawn("yardmaster")
	y.Spawn("engine", "start")

	b, _ := inRound(2) // the first failed the yard's own tests
	pull := onlyPull(y, server, id)
	require.Equal(t, []string{"change", "main", "round 2, @\u200bwriter\n\nBead: " + id}, []string{pull.Title, pull.Base, pull.Body})
	require.Equal(t, server.URL+"/acme/app/pull/1", b.PullRequest)
	require.Empty(t, y.Landings())
	require.NotContains(t, y.Read(filepath.Join(y.Shared, "env")), githubserver.Token)
	require.Contains(t, y.Exits(1, "approve", id), b.PullRequest)
	require.NotContains(t, y.Ry("why", id)+y.Exits(3, "switch", id), "ry approve")

	server.Review(1, githubserver.Review{Author: "stranger", State: "CHANGES_REQUESTED", Body: "a stranger's words"})
	server.Check("main", githubserver.Check{Name: "old", Conclusion: "failure"})
	server.Check(b.Commit, githubserver.Check{Name: "old", Conclusion: "failure"})
	polls()
	y.RequireBead(id, bead.Review, 1)

	server.Review(1, githubserver.Review{Author: githubserver.Writer, State: "CHANGES_REQUESTED", Body: "rename it", Lines: []string{strings.Repeat("long ", 1600), "and this"}})
	b, prompt := inRound(3)
	require.Contains(t, prompt, "writer: rename it")
	require.Contains(t, prompt, "README:2: and this")
	require.NotContains(t, prompt, "stranger")
	require.Equal(t, 1, b.Attempts)

	// GitHub goes on showing the failed head after the repair is pushed.
	server.Edit(1, func(i *githubserver.Issue) { i.Head = b.Commit })
	server.Check(b.Commit, githubserver.Check{Name: "fine", Conclusion: "success"})
	server.Check(b.Commit, githubserver.Check{Name: "lint", Conclusion: "failure", Summary: "one problem", Annotation: "unused word"})
	_, prompt = inRound(4)
	require.Regexp(t, `lint: one problem\W+README:1: unused word`, prompt)
	polls()
	b = y.RequireBead(id, bead.Review, 2)

	server.Edit(1, func(i *githubserver.Issue) { i.Head = "" })
	server.Check(b.Commit, githubserver.Check{Name: "deploy", Conclusion: "error", Summary: "no room", Status: true})
	b, prompt = inRound(5)
	require.Contains(t, prompt, "deploy: no room")

	server.Edit(1, func(i *githubserver.Issue) { i.Head, i.Conflicts = b.Commit, true })
	_, prompt = inRound(6)
	require.Contains(t, prompt, "conflicts with main")
	server.Edit(1, func(i *githubserver.Issue) { i.Head, i.Conflicts = "", false })
	require.Len(t, onlyPull(y, server, id).Comments, 4)

	squashed := server.Merge(1, githubserver.Squash)
	require.Equal(t, squashed, y.AwaitStatus(id, bead.Done).MergeCommit)
	y.AwaitStatus(next, bead.Review)
	server.Merge(onlyPull(y, server, next).Number, githubserver.MergeCommit)
	y.AwaitStatus(next, bead.Done)
	require.Equal(t, "6\n", y.Landed("seen"))
}

func TestOnlyTestedCommitsReachAnOpenPullRequest(t *testing.T) {
	y, server := gitHubYard(t, rig.Options{Agent: rig.ByTitle, Config: prMode + "\nlimits: {attempts: 2}", Test: "[ ! -e bad ]", Env: withToken})
	server.Set(githubserver.Settings{FineGrained: true, Ruleset: []string{"ci"}})
	id := y.Task("change", `echo $N > round; if [ $N = 2 ]; then touch bad; else rm -f bad; fi; finish`)
	work := func() { y.Exits(3, "work", "--engines", "1") }
	git := func(args ...string) string { return y.Git(append([]string{"-C", y.Repo}, args...)...) }
	work()
	first := y.RequireBead(id, bead.Review, 0)

	server.Check(first.Commit, githubserver.Check{Name: "style", Conclusion: "failure", Log: "too long"})
	work()
	y.RequireBead(id, bead.Review, 0)

	// The repair fails the yard's tests, and that is the last attempt.
	server.Check(first.Commit, githubserver.Check{Name: "ci", Conclusion: "failure", Log: "want 4, got 3\n##[error]exit code 1\n"})
	work()
	y.RequireBead(id, bead.Blocked, 2)
	require.Regexp(t, `ci: want 4, got 3(?s:.*)style \(not required\): too long`, y.Starts(id)[1].Prompt)
	require.Equal(t, first.Commit, git("rev-parse", first.Branch))
	require.Equal(t, "2", git("show", first.Branch+"-rework:round"))

	theirs := git("-c", "user.name=t", "-c", "user.email=t@t", "commit-tree", "-m", "A reviewer's commit", "-p", first.Commit, first.Commit+"^{tree}")
	git("update-ref", "refs/heads/"+first.Branch, theirs)
	y.Ry("bead", "retry", id)
	work()
	require.Equal(t, y.RequireBead(id, bead.Review, 0).Commit, git("rev-parse", first.Branch))
	require.Equal(t, "3", git("show", first.Branch+":round"))
	require.Contains(t, git("rev-list", first.Branch), theirs)
	require.Empty(t, git("branch", "--list", "*-rework"))
	onlyPull(y, server, id)
}

func TestEachWorkLooksAtWhatBecameOfThePullRequests(t *testing.T) {
	y, server := gitHubYard(t, rig.Options{Config: prMode, Env: withToken})
	issue := server.Add(githubserver.Issue{Title: "merged"})
	merged := rig.JSON[[]store.Imported](y, "github", "import", "1")[0].ID
	closed, retried, cancelled, astray := y.Create("closed"), y.Create("retried"), y.Create("cancelled"), y.Create("astray")
	number := func(id string) int { return onlyPull(y, server, id).Number }
	work := func(code int) { y.Exits(code, "work", "--engines", "1") }
	work(3)
	require.Contains(t, onlyPull(y, server, merged).Body, "/acme/app/issues/1")

	y.Git("-C", y.Repo, "branch", "release", "main")
	server.Edit(number(astray), func(i *githubserver.Issue) { i.Base = "release" })
	server.Merge(number(astray), githubserver.MergeCommit)
	rebased := server.Merge(number(merged), githubserver.Rebase)
	for _, id := range []string{closed, retried} {
		server.Edit(number(id), func(i *githubserver.Issue) { i.Closed = true })
	}
	y.Ry("bead", "update", cancelled, "--status", "cancelled")
	work(3)
	require.Equal(t, rebased, y.RequireBead(merged, bead.Done, 0).MergeCommit)
	require.Contains(t, server.Issue(issue).Comments[0], rebased)
	require.Contains(t, y.RequireBead(closed, bead.Blocked, 0).Reason, "was closed")
	require.Contains(t, y.RequireBead(astray, bead.Blocked, 0).Reason, "merged into release, not main")
	require.True(t, onlyPull(y, server, cancelled).Closed)

	server.Edit(number(closed), func(i *githubserver.Issue) { i.Closed = false })
	y.Ry("bead", "retry", retried, astray)
	work(3)
	y.RequireBead(closed, bead.Review, 0)
	y.RequireBead(retried, bead.Review, 0)
	require.False(t, onlyPull(y, server, retried).Closed)
	require.Len(t, server.Pulls(y.RequireBead(astray, bead.Review, 0).Branch), 2, "a merged pull request cannot be reopened")
}

func TestARebaseOfSeveralCommitsIsShownAndRevertedWhole(t *testing.T) {
	y, server := gitHubYard(t, rig.Options{Agent: rig.ByTitle, Config: prMode, Env: withToken})
	other := y.Task("other", "touch other; finish")
	id := y.Task("change", "for name in one two; do echo $name > $name; git add $name; git commit -qm $name; done; finish")
	y.Exits(3, "work", "--engines", "1")
	server.Merge(onlyPull(y, server, other).Number, githubserver.Squash)
	server.Merge(onlyPull(y, server, id).Number, githubserver.Rebase)
	y.Ry("work", "--engines", "1")
	require.Equal(t, 2, strings.Count(y.Ry("bead", "show", id, "--diff"), "diff --git"))

	revert := rig.JSON[store.Reversion](y, "revert", id).ID
	y.Exits(3, "switch", revert)
	server.Merge(onlyPull(y, server, revert).Number, githubserver.MergeCommit)
	y.Ry("work", "--engines", "1")
	y.RequireBead(id, bead.Draft, 0)
	require.Equal(t, "README\nother", y.Git("-C", y.Repo, "ls-tree", "--name-only", "main"))
}

func TestTroubleWithGitHubChargesNobody(t *testing.T) {
	y, server := gitHubYard(t, rig.Options{Config: prMode})
	id := y.HandIn("change", "touch change")
	require.Contains(t, y.Exits(1, "switch", id), "there is no token")
	y.RequireBead(id, bead.Merging, 0)

	y.Write(filepath.Join(y.Shared, "token"), githubserver.Token)
	require.Contains(t, y.Exits(3, "switch", id), "/acme/app/pull/1")

	server.Break(githubserver.Fault{Times: 1, Status: http.StatusTooManyRequests, Header: map[string]string{"Retry-After": "1"}})
	server.Break(githubserver.Fault{Match: "check-runs", Status: http.StatusForbidden})
	y.Spawn("yardmaster")
	y.Until("an alert stands", func() bool { return len(y.AlertsSent(alert.GitHubFailed)) > 0 })
	y.Exits(3, "wait")
	server.Merge(1, githubserver.Squash)
	y.AwaitStatus(id, bead.Done)
	y.Until("the alert has ended", func() bool { return len(y.Status().Alerts) == 0 })
	y.RequireBead(id, bead.Done, 0)
}
