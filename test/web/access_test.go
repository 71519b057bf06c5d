package web

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/role/keeper"
	"railyard/internal/yard/statedir"
	"railyard/test/dolttest"
	"railyard/test/rig"
)

func TestOnlyTheTokenOpensTheServer(t *testing.T) {
	t.Parallel()
	s := serve(t, rig.Options{})
	require.True(t, strings.HasPrefix(s.URL, "http://127.0.0.1:"), s.URL)
	routes := []string{"GET /", "GET /board", "GET /workspaces/cleaning", "GET /nowhere", "GET /?token=wrong", "GET /api/status?token=" + s.Token}
	for path, item := range s.spec.Paths.Map() {
		for method, op := range item.Operations() {
			if op.Security == nil {
				routes = append(routes, method+" "+path)
			}
		}
	}
	for _, route := range routes {
		for _, offered := range []string{"", "Bearer ", "Bearer wrong", "Basic " + s.Token} {
			s.expect(http.StatusUnauthorized, route, "", "Authorization", offered)
		}
	}
	require.Contains(t, s.expect(http.StatusUnauthorized, "GET /", "", "Authorization", "", "Accept", "text/html"), "<h1>Sign in</h1>")
	s.expect(http.StatusOK, "GET /healthz", "", "Authorization", "")
	s.expect(http.StatusNotFound, "GET /static/none.js", "", "Authorization", "")
	script := s.request("GET /static/app.js", "", "Authorization", "")
	s.expect(http.StatusNotModified, "GET /static/app.js", "", "If-None-Match", script.Header.Get("ETag"))

	signIn := s.request("GET /?token="+s.Token, "", "Authorization", "")
	cookie := signIn.Cookies()[0]
	require.Equal(t, []any{"/", true, http.SameSiteLaxMode}, []any{signIn.Header.Get("Location"), cookie.HttpOnly, cookie.SameSite})
	require.Contains(t, signIn.Header.Get("Content-Security-Policy"), "default-src 'none'; script-src 'self';")
	s.expect(http.StatusOK, "GET /", "", "Authorization", "", "Cookie", cookie.Name+"="+cookie.Value)
	s.expect(http.StatusUnauthorized, "GET /", "", "Authorization", "", "Cookie", cookie.Name+"=wrong")

	const create = `{"title": "forged"}`
	for _, headers := range [][]string{
		{"Host", "rebound.invalid"}, {"Host", "localhost.invalid"}, {"Origin", "https://other.invalid"},
		{"Origin", "http://127.0.0.1:1"}, {"Origin", "null"}, {"Sec-Fetch-Site", "same-site"},
	} {
		s.expect(http.StatusForbidden, "POST /api/beads", create, headers...)
	}
	require.Empty(t, s.listed("/api/beads"))
	s.expect(http.StatusOK, "GET /", "", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document")
	s.expect(http.StatusOK, "POST /api/beads", create, "Host", "LOCALHOST:8080", "Origin", "http://LOCALHOST:8080")
}

func TestBadRequestsAreToldWhy(t *testing.T) {
	t.Parallel()
	s := serve(t, rig.Options{})
	id := s.Create("job")
	for _, c := range []struct {
		status            int
		route, body, told string
	}{
		{400, "POST /api/beads", `{"title": `, "openapi.yaml"},
		{400, "POST /api/beads", `{"titel": "x"}`, "titel"},
		{400, "POST /api/beads", `{"title": "x"} {"title": "y"}`, "more than one"},
		{400, "POST /api/beads", `{}`, "needs a title"},
		{400, "POST /api/beads", `{"title": "x", "type": "saga"}`, "saga"},
		{400, "POST /api/beads", `{"title": "x", "workflow": "slow"}`, "slow"},
		{413, "POST /api/beads", `{"title": "` + strings.Repeat("x", 4<<20) + `"}`, "4 MB"},
		{400, "POST /api/engines/scale", `{}`, "how many"},
		{400, "POST /api/workspaces/" + id + "/policy", `{"policy": "forever"}`, "pinned"},
		{409, "POST /api/beads/" + id + "/approve", "", "not in review"},
		{404, "POST /api/beads/be-fffffff/retry", "", "be-fffffff"},
		{404, "DELETE /api/beads", "", "no route for DELETE"},
		{400, "POST /api/plan", `{"request": " "}`, "the request is empty"},
		{400, "POST /api/plan", `{"request": "` + strings.Repeat("x", 200<<10) + `"}`, "100 kB"},
		{400, "POST /api/beads/" + id + "/comments", `{"path": "README", "line": 0, "text": "x"}`, "counted from 1"},
		{409, "POST /api/beads/" + id + "/cancel", `{"shown": "draft:0"}`, "has moved on"},
		{409, "POST /api/beads/" + id + "/retry", `{"shown": "blocked:1"}`, "has moved on"},
		{409, "POST /api/beads/" + id + "/continue", `{"text": "x", "shown": "done:1"}`, "has moved on"},
		{404, "POST /api/beads/be-fffffff/cancel", `{"shown": "open:0"}`, "be-fffffff"},
		{400, "GET /api/beads/" + id + "/diff?since=ever", "", "ever"},
		{400, "GET /beads/" + id + "/diff?since=ever", "", "ever"},
		{400, "GET /beads/" + id + "/diff/file?from=x", "", "whole number"},
		{404, "GET /api/tests/none/log", "", "none"},
		{404, "GET /tests/none", "", "none"},
		{404, "GET /plan/drafts/be-fffffff", "", "be-fffffff"},
		{404, "GET /review?after=be-fffffff", "", "be-fffffff"},
		{404, "GET /board?parent=be-fffffff", "", "be-fffffff"},
		{404, "GET /messages?all=true&before=msg-0", "", "msg-0"},
		{400, "GET /board?status=late", "", "late"},
		{400, "GET /api/beads?status=late", "", "late"},
		{400, "GET /api/beads?type=saga", "", "saga"},
		{400, "GET /api/graph?limit=1001", "", "1 to 1000"},
		{400, "GET /api/graph?track=none", "", "none"},
		{400, "GET /api/board?track=none", "", "none"},
		{400, "GET /api/board?limit=0", "", "1 to 1000"},
		{400, "GET /api/runs?limit=x", "", "1 to 1000"},
		{404, "GET /api/beads?parent=be-fffffff", "", "be-fffffff"},
		{404, "GET /api/beads?before=be-fffffff", "", "be-fffffff"},
		{404, "GET /runs?bead=be-fffffff", "", "be-fffffff"},
		{404, "GET /runs?before=run-0", "", "run-0"},
		{400, "GET /costs?days=-1", "", "whole number"},
		{400, "GET /api/costs?by=colour", "", "colour"},
		{400, "GET /api/events?after=x", "", "whole number"},
		{404, "GET /api/runs/run-0/stream", "", "run-0"},
		{400, "GET /api/runs/run-0/logs?after=x", "", "whole number"},
		{404, "GET /runs/run-0", "", "run-0"},
		{400, "GET /runs/run-0?before=x", "", "whole number"},
		{400, "GET /runs/run-0/lines/x", "", "whole number"},
		{404, "GET /beads/be-fffffff", "", "be-fffffff"},
		{400, "GET /beads/" + id + "?iteration=x", "", "whole number"},
		{400, "GET /beads/" + id + "/documents/poem", "", "poem"},
		{400, "GET /beads/" + id + "/documents/plan?version=x", "", "whole number"},
		{404, "GET /beads/" + id + "/documents/plan", "", "plan document"},
	} {
		require.Contains(t, s.expect(c.status, c.route, c.body), c.told, c.route)
	}
	require.Equal(t, []string{id}, s.listed("/api/beads"))
	require.Contains(t, s.Exits(1, "web", "--port", must(url.Parse(s.URL)).Port()), "choose another --port")
	require.Contains(t, s.Exits(2, "web", "--host", "yard.invalid"), "use an SSH tunnel")
}

func TestStartServesTheDashboardOrDoesWithout(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{})
	y.NeedTmux()
	link := rig.JSON[keeper.Started](y, "start", "--engines", "1").Dashboard
	address, token, _ := strings.Cut(link, "/?token=")
	s := &site{Yard: y, Dashboard: statedir.Dashboard{URL: address, Token: token}, routes: http.NewServeMux()}
	s.shows("/", "on 1 engine")
	require.Contains(t, y.Ry("start"), "Dashboard: "+link)
	byHand := y.Spawn("web")
	y.Until("a second dashboard takes a free port", func() bool { return strings.Contains(byHand.Output(), "/?token="+token) })
	y.Ry("stop")
	byHand.Exit()
	require.Empty(t, y.Leftovers())

	five := t.TempDir()
	for _, name := range []string{"ry-engine", "ry-yardmaster", "ry-dispatch", "ry-dolt"} {
		require.NoError(t, os.Symlink(filepath.Join(dolttest.Bin(), name), filepath.Join(five, name)))
	}
	require.Zero(t, y.Exec("cp", filepath.Join(dolttest.Bin(), "ry"), five).Code)
	withFive := func(args ...string) rig.Result {
		return y.Exec("env", append([]string{"PATH=" + five + ":" + pathWithout("ry-web"), "ry"}, args...)...)
	}
	started := withFive("start", "--engines", "1")
	require.Zero(t, started.Code, started.Stderr)
	require.Contains(t, started.Stdout, "the yard runs without its dashboard: ry-web is neither in")
	require.True(t, y.Status().Running)
	require.Zero(t, withFive("doctor").Code)
	require.Contains(t, withFive("web").Stderr, "make install")
}

// pathWithout leaves out of PATH the folders where a developer has installed a program.
func pathWithout(program string) string {
	var kept []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if _, err := os.Stat(filepath.Join(dir, program)); err != nil {
			kept = append(kept, dir)
		}
	}
	return strings.Join(kept, ":")
}
