package github

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/config"
	"railyard/internal/rules/bead"
	"railyard/test/githubserver"
)

func connect(t *testing.T, tokens ...string) (*Client, *githubserver.Server) {
	t.Parallel()
	server := githubserver.New(t)
	at, err := Locate(config.GitHub{Repo: githubserver.Repo, APIURL: server.URL}, "")
	require.NoError(t, err)
	tokens = append(tokens, githubserver.Token)
	client, err := New(at, func(context.Context) (token string, _ error) {
		token, tokens = tokens[0], tokens[1:]
		return token, nil
	})
	require.NoError(t, err)
	return client, server
}

// Locate does no I/O, so these hosts are never contacted.
func TestTheAddressFollowsFromTheRemoteOrTheConfig(t *testing.T) {
	for _, c := range []struct{ remote, api, want string }{
		{"git@github.com:acme/app.git", "", "https://api.github.com/ acme/app github.com"},
		{"ssh://git@ssh.github.com:443/acme/app", "", "https://api.github.com/ acme/app github.com"},
		{"git@work:acme/app", "https://github.com/", "https://api.github.com/ acme/app github.com"},
		{"https://u:p@git.example/acme/app/", "https://git.example", "https://git.example/api/v3/ acme/app git.example"},
		{"https://git.example/acme/app", "https://git.example:8443/api/v3/", "https://git.example:8443/api/v3/ acme/app git.example:8443"},
		{"https://acme.ghe.com/acme/app", "https://acme.ghe.com", "https://api.acme.ghe.com/ acme/app acme.ghe.com"},
		{"https://git.example/acme/app", "", "set `github.api_url`"},
		{"https://git.example/acme/app", "http://git.example", "not an https address"},
		{"/srv/acme/app", "", "cannot tell which GitHub repository"},
	} {
		at, err := Locate(config.GitHub{APIURL: c.api}, c.remote)
		if !strings.HasPrefix(c.want, "https://") {
			require.ErrorAs(t, err, new(bead.Invalid))
			require.ErrorContains(t, err, c.want)
			continue
		}
		require.NoError(t, err)
		require.Equal(t, c.want, at.API+" "+at.Repo.String()+" "+at.Host())
	}
}

func TestATokenComesFromTheEnvironmentThenTheVaultThenGH(t *testing.T) {
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	for _, name := range []string{"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"} {
		t.Setenv(name, "")
	}
	enterprise, cloud, stored := Address{API: "https://git.example/api/v3/"}, Address{API: publicAPI}, ""
	token := func(at Address) string {
		token, err := at.Token(t.Context(), func() (string, error) { return stored, nil })
		if err != nil {
			return err.Error()
		}
		return token
	}
	require.Contains(t, token(enterprise), "ry secret set github")
	require.NoError(t, os.WriteFile(filepath.Join(bin, "gh"), []byte("#!/bin/sh\necho \"$*\"\n"), 0o700))
	require.Equal(t, "auth token --hostname git.example", token(enterprise))
	stored = "vault"
	require.Equal(t, "vault", token(enterprise))
	t.Setenv("GITHUB_TOKEN", "general\n")
	require.Equal(t, "general", token(enterprise))
	t.Setenv("GH_ENTERPRISE_TOKEN", "enterprise")
	require.Equal(t, []string{"enterprise", "general"}, []string{token(enterprise), token(cloud)})
}

func TestARefusedTokenIsLookedUpAgain(t *testing.T) {
	c, server := connect(t, "expired")
	number := server.Add(githubserver.Issue{Title: "one"})
	_, err := c.Issues(t.Context(), Selection{Numbers: []int{number}})
	require.ErrorContains(t, err, "401 Unauthorized: Bad credentials; set GH_TOKEN")
	_, err = c.Issues(t.Context(), Selection{Numbers: []int{number}})
	require.NoError(t, err)
}

func TestTheTokenDoesNotFollowARedirectToAnotherHost(t *testing.T) {
	c, server := connect(t)
	other := githubserver.New(t)
	server.Break(githubserver.Fault{Status: http.StatusMovedPermanently, Header: map[string]string{"Location": other.URL}})
	_, err := c.Pull(t.Context(), 1)
	require.ErrorContains(t, err, "does not get the token")
	require.Zero(t, other.Count(""))
}

func TestEachKindOfRateLimitSetsItsWait(t *testing.T) {
	now := time.Now()
	spent := map[string]string{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "600", "Date": "Thu, 01 Jan 1970 00:00:00 GMT"}
	var l limiter
	for i, c := range []struct {
		status  int
		header  map[string]string
		body    string
		wait    time.Duration
		refused bool
	}{
		{403, spent, "", 601 * time.Second, true},
		{200, spent, "", 601 * time.Second, false},
		{429, map[string]string{"X-RateLimit-Remaining": "0"}, "", time.Minute, true},
		{403, map[string]string{"Retry-After": "7", "X-RateLimit-Remaining": "9"}, "", 7 * time.Second, true},
		{403, map[string]string{"X-RateLimit-Remaining": "9"}, "You have exceeded a secondary rate limit", time.Minute, true},
		{429, nil, "", 2 * time.Minute, true},
		{403, nil, "Resource not accessible", 0, false},
		{429, nil, "", time.Minute, true},
	} {
		reply := httptest.NewRecorder()
		for name, value := range c.header {
			reply.Header().Set(name, value)
		}
		l.until = now
		err := l.note(&http.Response{StatusCode: c.status, Header: reply.Header()}, []byte(c.body), now)
		require.Equal(t, []any{c.wait, c.refused}, []any{l.until.Sub(now), err != nil}, i)
	}
}

func TestOnlyAShortLimitOrAPassingFaultIsWaitedOut(t *testing.T) {
	c, server := connect(t)
	server.Add(githubserver.Issue{Branch: "b"})
	var waits int
	read := func() error {
		return Patiently(t.Context(), func(error, time.Duration) { waits++ }, func() error { _, err := c.Pull(t.Context(), 1); return err })
	}
	server.Break(githubserver.Fault{Times: 1, Status: http.StatusBadGateway})
	server.Break(githubserver.Fault{Times: 1, Status: http.StatusForbidden, Header: map[string]string{"Retry-After": "1"}})
	require.NoError(t, read())
	require.Equal(t, 2, waits)

	server.Break(githubserver.Fault{Times: 1, Status: http.StatusTooManyRequests, Header: map[string]string{"Retry-After": "3000"}})
	for range 2 {
		_, limited := errors.AsType[*Limited](read())
		require.True(t, limited)
	}
	require.Equal(t, []int{2, 4}, []int{waits, server.Count("GET")}, "nothing is asked while the limit lasts")
}

func TestAFullLastPageDoesNotHideTheNext(t *testing.T) {
	c, server := connect(t)
	number := server.Add(githubserver.Issue{Comments: make([]string, fullPages.PerPage)})
	for range 2 {
		require.NoError(t, c.commentOnce(t.Context(), number, "a landing", "Landed."))
	}
	require.Len(t, server.Issue(number).Comments, fullPages.PerPage+1)
}

func TestIssuesArePagedWithoutPullRequestsAndReadAgainForFree(t *testing.T) {
	c, server := connect(t)
	server.Add(githubserver.Issue{Title: "writer", Body: "a\r\nb", Labels: []string{"Bug", "P1", "ry"}})
	for range 2 * fullPages.PerPage {
		server.Add(githubserver.Issue{Title: "pull", Branch: "b", Labels: []string{"ry"}})
	}
	for _, issue := range []githubserver.Issue{
		{Title: "member", Author: "member", Association: "MEMBER"},
		{Title: "invited", Author: "invited", Association: "COLLABORATOR"},
		{Title: "app", Author: "app[bot]"},
		{Title: "dropped", Closed: true, StateReason: "not_planned"},
	} {
		issue.Labels = append(issue.Labels, "ry")
		server.Add(issue)
	}
	server.Add(githubserver.Issue{Title: "unlabelled"})
	for range 2 {
		items, err := c.Issues(t.Context(), Selection{Labels: []string{"ry"}, Numbers: []int{1}})
		require.NoError(t, err)
		var got []string
		for _, item := range items {
			got = append(got, item.Title+":"+string(item.Status))
		}
		require.Equal(t, []string{"writer:", "member:draft", "invited:", "app:draft", "dropped:cancelled"}, got)
		require.Equal(t, []any{"a\nb", bead.Bug, new(1)}, []any{items[0].Description, items[0].Type, items[0].Priority})
	}
	require.Equal(t, []int{3, 3}, []int{server.Count("GET /issues 200"), server.Count("GET /issues 304")})

	server.Break(githubserver.Fault{Match: "/permission", Times: 1, Status: http.StatusForbidden})
	items, err := c.Issues(t.Context(), Selection{Numbers: []int{1}})
	require.NoError(t, err)
	require.Equal(t, bead.Draft, items[0].Status, "an author who cannot be looked up is not trusted")
	server.Break(githubserver.Fault{Match: "/permission", Status: http.StatusInternalServerError})
	for number, want := range map[int]string{1: "look up writer", 2: "#2 is a pull request", 999: "404 Not Found; check that it exists"} {
		_, err := c.Issues(t.Context(), Selection{Numbers: []int{number}})
		require.ErrorContains(t, err, want)
	}
}

func TestOnlyStandingReviewsOfWritersAreHeard(t *testing.T) {
	c, server := connect(t)
	number := server.Add(githubserver.Issue{Branch: "b"})
	changes := func(answered []int64, reviews ...githubserver.Review) Changes {
		for _, review := range reviews {
			server.Review(number, review)
		}
		changes, err := c.RequestedChanges(t.Context(), number, answered)
		require.NoError(t, err)
		return changes
	}
	const writer = githubserver.Writer
	require.Zero(t, changes(nil,
		githubserver.Review{Author: writer, State: "CHANGES_REQUESTED", Body: "withdrawn"},
		githubserver.Review{Author: writer, State: "APPROVED"},
		githubserver.Review{Author: writer, State: "DISMISSED", Body: "dismissed"},
		githubserver.Review{Author: "stranger", State: "CHANGES_REQUESTED", Body: "strange", Lines: []string{"strange"}},
		githubserver.Review{Author: writer, State: "COMMENTED", Lines: []string{"a nit"}},
	))
	got := changes(nil, githubserver.Review{Author: writer, State: "CHANGES_REQUESTED", Body: "rename\x1b[2J it", Lines: []string{"one", "two"}})
	want := "writer, on README:1: a nit\n\nwriter: rename it\n\nwriter, on README:1: one\n\nwriter, on README:2: two"
	require.Equal(t, Changes{By: []string{writer}, Reviews: []int64{5, 6}, Comments: want}, got)
	require.Zero(t, changes(got.Reviews))

	server.Break(githubserver.Fault{Match: "/permission", Status: http.StatusForbidden})
	_, err := c.RequestedChanges(t.Context(), number, nil)
	require.ErrorContains(t, err, "give the token write access")
}

func TestAPullRequestThatCannotBeReopenedIsReplaced(t *testing.T) {
	c, server := connect(t)
	closed := server.Add(githubserver.Issue{Branch: "b", Closed: true})
	pull, err := c.Propose(t.Context(), Proposal{Branch: "b"})
	require.NoError(t, err)
	require.Equal(t, []any{closed, Closed}, []any{pull.Number, pull.State}, "a person has closed the one whose reply was lost")

	server.Break(githubserver.Fault{Match: "PATCH", Status: http.StatusUnprocessableEntity})
	_, err = c.Propose(t.Context(), Proposal{Branch: "b", Earlier: closed, Reopen: true, Summary: strings.Repeat("long ", maxBody)})
	require.ErrorContains(t, err, "Validation Failed: head invalid", "this server has no branches")
	require.Equal(t, 1, server.Count("POST /pulls"))
}

func FuzzParseIssue(f *testing.F) {
	repo := Repo{"acme", "app"}
	for written, want := range map[string]int{"12": 12, "#3": 3, "https://git.example/Acme/app/issues/7#top": 7, "https://git.example/acme/other/issues/7": 0, "-1": 0} {
		number, _ := repo.ParseIssue(written)
		require.Equal(f, want, number, written)
		f.Add(written)
	}
	f.Fuzz(func(t *testing.T, written string) {
		number, err := repo.ParseIssue(written)
		require.Equal(t, err == nil, number > 0)
	})
}
