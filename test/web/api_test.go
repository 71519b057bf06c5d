package web

import (
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/review"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
	"railyard/test/rig"
)

func TestTheAPIRunsAYardAsItsOpenAPIFileSays(t *testing.T) {
	t.Parallel()
	s := serve(t, rig.Options{Agent: planning, Test: "echo all is well", Config: "workflow: {gates: [plan, merge]}"})
	s.Write(filepath.Join(s.Shared, "implement.sh"), inTwoSteps)
	s.shows("/", "Nothing needs you", "No engine is running", "Nothing waits to merge")
	for path, text := range map[string]string{"/board": "No beads yet", "/runs": "No runs yet", "/messages": "Your inbox is empty", "/workspaces": "No workspaces", "/costs": "Nothing was spent", "/plan": "No drafts", "/queue": "No tests are running"} {
		s.shows(path, text)
	}

	epic := call[bead.Bead](s, "POST /api/beads", `{"title": "Branch line", "type": "epic"}`).ID
	id := call[bead.Bead](s, "POST /api/beads", fmt.Sprintf(`{"title": "Lay track", "parent": %q, "workflow": "simple", "priority": 0, "draft": true}`, epic)).ID
	later := call[bead.Bead](s, "POST /api/beads", fmt.Sprintf(`{"title": "Open station", "blocked_by": [%q]}`, id)).ID
	require.Equal(t, bead.Open, call[[]bead.Bead](s, "POST /api/beads/"+id+"/publish", "")[0].Status)
	s.browse(epic, id, later)
	s.steerBeads(later)
	s.Exits(3, "work", "--engines", "1")
	s.review(id)
	s.inspectRuns(id)
	s.tidyWorkspaces(id)
	s.steerYard(id, epic)
	s.correspond(id)
	s.draft()

	require.Equal(t, s.Read(must(filepath.Abs("../../internal/ui/web/openapi.yaml"))), s.shows("/api/openapi.yaml"))
	s.shows("/healthz", "ok")
	for path, item := range s.spec.Paths.Map() {
		for method, op := range item.Operations() {
			hasItsOwnTest := strings.HasPrefix(op.OperationID, "stream") || op.OperationID == "testLog"
			require.True(t, s.answered[op] || hasItsOwnTest, "this test never calls %s %s", method, path)
		}
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (s *site) listed(path string) (ids []string) {
	s.T.Helper()
	for _, b := range call[[]bead.Bead](s, "GET "+path, "") {
		ids = append(ids, b.ID)
	}
	return ids
}

func (s *site) browse(epic, ready, later string) {
	for path, want := range map[string][]string{
		"/api/beads":                         {later, ready, epic},
		"/api/beads?status=open":             {later, ready, epic},
		"/api/beads?status=waiting":          {later, epic},
		"/api/beads?status=READY":            {ready},
		"/api/beads?status=done":             nil,
		"/api/beads?type=epic&track=main":    {epic},
		"/api/beads?q=TRACK+lay":             {ready},
		"/api/beads?q=track&type=epic":       nil,
		"/api/beads?q=%25":                   nil,
		"/api/beads?q=" + later:              {later},
		"/api/beads?parent=" + epic:          {ready},
		"/api/beads?limit=1&before=" + later: {ready},
		"/api/graph?q=station":               {later, ready},
		"/api/beads/" + epic + "/children":   {ready},
	} {
		require.Equal(s.T, want, s.listed(path), path)
	}
	board := call[[]ops.Column](s, "GET /api/board?track=main&limit=1", "")
	require.Equal(s.T, []any{2, 1, ready}, []any{board[0].Total, len(board[0].Beads), board[1].Beads[0].ID})
	require.Equal(s.T, ready, call[ops.Explanation](s, "GET /api/beads/"+later+"/why", "").Reasons[0].Bead)
	require.Equal(s.T, later, call[[]store.Link](s, "GET /api/beads/"+ready+"/links", "")[0].ID)
	s.shows("/board", "card-"+ready, "card-"+later)
	require.NotContains(s.T, s.shows("/board?q=station", "row-"+later), "row-"+ready)
	s.shows("/board?view=graph", `class="node is-ready"`, `class="node is-open"`, `class="edge `, `class="node is-open container"`)
	s.shows("/beads/"+later, "It is blocked by "+ready, "Blocks this bead")
}

func (s *site) steerBeads(id string) {
	s.Ry("bead", "update", id, "--status", "blocked", "--reason", "no staff")
	s.shows("/", "need-"+id, "No staff")
	require.Equal(s.T, bead.Open, call[bead.Bead](s, "POST /api/beads/"+id+"/retry", `{"note": "hired"}`).Status)
	require.Equal(s.T, "paint it", call[store.Message](s, "POST /api/beads/"+id+"/say", `{"text": "paint it"}`).Body)
	s.shows("/beads/"+id, "paint it", "hired")
	require.Equal(s.T, bead.Cancelled, call[bead.Bead](s, "POST /api/beads/"+id+"/cancel", `{"reason": "no trains", "cascade": true}`).Status)
	history := call[[]store.Event](s, "GET /api/beads/"+id+"/history", "")
	require.Contains(s.T, history[len(history)-1].Detail, "cancelled")
}

// review takes a bead from its plan gate to its merge gate.
func (s *site) review(id string) {
	at := "/api/beads/" + id
	require.Equal(s.T, id, call[ops.Overview](s, "GET /api/overview", "").Review[0].ID)
	require.Contains(s.T, s.expect(http.StatusBadRequest, "POST "+at+"/reject", ""), "the reason is empty")
	call[bead.Bead](s, "POST "+at+"/reject", `{"reason": "too steep"}`)
	s.Exits(3, "work", "--engines", "1")
	s.shows("/beads/"+id, "The plan waits for your approval", "Lay the track.", `name="shown" value="2"`)
	require.Contains(s.T, s.expect(http.StatusConflict, "POST "+at+"/approve", `{"shown": "1"}`), "look again")
	call[bead.Bead](s, "POST "+at+"/approve", `{"shown": "2"}`)
	s.Exits(3, "work", "--engines", "1")

	b := call[ops.Detail](s, "GET "+at, "")
	require.Equal(s.T, bead.GateMerge, b.Gate)
	s.shows("/beads/"+id, `name="shown" value="`+b.Commit, "2 of 2 done", "Executor, iteration 4", "QA report")
	s.shows("/beads/"+id+"?iteration=4", "1 of 2 done", "the building", "see survey.txt")
	require.Equal(s.T, "the building", call[store.PlanView](s, "GET "+at+"/steps?iteration=4", "").Remaining)
	require.Len(s.T, call[[]store.Document](s, "GET "+at+"/documents", ""), 8)
	require.Contains(s.T, call[store.Document](s, "GET "+at+"/documents/scratchpad?version=3", "").Body, "soft")
	require.Contains(s.T, call[map[string]string](s, "GET "+at+"/diff", "")["patch"], "+level")
	s.shows("/beads/"+id+"/diff", "survey.txt", `<div class="line removed" data-old="1"><code>a test repository`)

	comment := call[review.Comment](s, "POST "+at+"/comments", `{"path": "README", "side": "old", "line": 1, "text": "Keep this"}`)
	require.Equal(s.T, "a test repository", comment.Code)
	s.expect(http.StatusOK, "POST /api/comments/"+comment.ID+"/edit", `{"text": "Keep that"}`)
	require.Equal(s.T, "Keep that", call[[]ops.PlacedComment](s, "GET "+at+"/comments", "")[0].Text)
	require.Contains(s.T, s.expect(http.StatusConflict, "POST "+at+"/approve", ""), "1 line comment")
	s.expect(http.StatusOK, "POST /api/comments/"+comment.ID+"/remove", "")
	s.expect(http.StatusNotFound, "GET /beads/"+id+"/diff?since=review", "")
	require.Contains(s.T, s.expect(http.StatusConflict, "GET /beads/"+id+"/diff?version=earlier", ""), "has been replaced")
	require.Contains(s.T, s.expect(http.StatusConflict, "GET /beads/"+id+"/diff/another", ""), "has been replaced")
}

func (s *site) inspectRuns(id string) {
	runs := call[[]store.Run](s, "GET /api/runs?bead="+id, "")
	require.Len(s.T, runs, 6)
	require.Equal(s.T, runs[1:3], call[[]store.Run](s, "GET /api/runs?limit=2&before="+runs[0].ID, ""))
	require.Contains(s.T, call[store.Run](s, "GET /api/runs/"+runs[0].ID, "").Prompt, "Lay track")
	require.EqualValues(s.T, 2, call[ops.LogPage](s, "GET /api/runs/"+runs[0].ID+"/logs?after=1", "").Lines[0].Line)
	s.shows("/runs", runs[0].ID, "Lay track")
	s.shows("/runs/"+runs[0].ID+"/lines/1", "Lay track")
	s.expect(http.StatusNotFound, "GET /runs/"+runs[0].ID+"/lines/999", "")
	require.Equal(s.T, 6, call[struct{ Total ops.Cost }](s, "GET /api/costs?by=phase&days=0", "").Total.Runs)
	require.Equal(s.T, "Lay track", call[struct{ Groups []ops.Cost }](s, "GET /api/costs?by=bead", "").Groups[0].Title)
	s.shows("/costs?by=epic", "Branch line")
	s.shows("/costs?by=day", runs[0].Day)
}

func (s *site) tidyWorkspaces(id string) {
	named := fmt.Sprintf(`{"beads": [%q]}`, id)
	call[ops.Workspace](s, "POST /api/workspaces/"+id+"/policy", `{"policy": "pinned"}`)
	w := call[[]ops.Workspace](s, "GET /api/workspaces", "")[0]
	require.Equal(s.T, bead.KeepPinned, w.Policy)
	s.Until("the page has measured the workspace", func() bool { return !strings.Contains(s.shows("/workspaces", id, "Unpin"), "measuring") })
	s.shows("/workspaces/cleaning", "Nothing can be removed", "It is pinned")
	require.Equal(s.T, "it is pinned", call[[]ops.Cleaning](s, "POST /api/workspaces/clean", named)[0].Skipped)
	call[ops.Workspace](s, "POST /api/workspaces/"+id+"/policy", `{"policy": "manual"}`)
	s.shows("/workspaces/cleaning?bead="+id, "Remove 1 workspace?")
	require.DirExists(s.T, w.Path)
	require.True(s.T, call[[]ops.Cleaning](s, "POST /api/workspaces/clean", named)[0].Removed)
	require.NoDirExists(s.T, w.Path)
}

// steerYard lands a bead that waits at its merge gate.
func (s *site) steerYard(id, epic string) {
	call[bead.Bead](s, "POST /api/beads/"+id+"/approve", "")
	require.Equal(s.T, id, call[ops.QueueView](s, "GET /api/queue", "").Waiting[0].ID)
	s.shows("/metrics", "railyard_merge_queue_depth 1\n")
	require.Contains(s.T, s.expect(http.StatusConflict, "POST /api/engines/scale", `{"count": 1}`), "not running")
	s.NeedTmux()
	s.expect(http.StatusOK, "POST /api/pause", "")
	require.Contains(s.T, s.Ry("start", "--engines", "1"), s.Link(), "a dashboard that is served already will do")
	require.True(s.T, call[ops.YardStatus](s, "GET /api/status", "").Paused)
	s.shows("/", "queued", "Resume")
	s.expect(http.StatusOK, "POST /api/resume", "")
	s.AwaitStatus(id, bead.Done)
	s.shows("/beads/"+epic, "1 of 1 done")
	tested := regexp.MustCompile(`href="/tests/([^"]+)"`).FindStringSubmatch(s.shows("/queue", "whole suite of main"))[1]
	require.Equal(s.T, []string{id}, call[store.TestRun](s, "GET /api/tests/"+tested, "").Beads)
	s.shows("/api/tests/"+tested+"/log", "all is well\n")
	s.shows("/tests/"+tested, "all is well")
	s.shows("/metrics", "railyard_landed_beads 1\n", `railyard_runs_total{phase="plan",status="completed"} 2`+"\n", `railyard_beads{status="done",track="main"} 2`+"\n",
		`railyard_run_duration_seconds_count{phase="implement"} 2`+"\n", `railyard_test_runs{result="passed",track="main"}`, "railyard_spend_usd_total 0\n")
	days := call[ops.Overview](s, "GET /api/overview", "").Days
	require.Equal(s.T, 1, days[len(days)-1].Landings+days[len(days)-2].Landings)

	require.Equal(s.T, map[string]int{"main": 2}, call[map[string]int](s, "POST /api/engines/scale", `{"track": "main", "count": 2}`))
	s.AwaitFleet("main", "main")
	engine := call[[]store.Engine](s, "GET /api/engines", "")[0].ID
	s.shows("/engines", engine, `value="2"`)
	s.expect(http.StatusOK, "POST /api/engines/"+engine+"/restart", "")
	s.AwaitEngineStatus(engine, store.Dead)
	s.expect(http.StatusOK, "POST /api/pause", "")
	require.Equal(s.T, []string{id}, call[bead.Bead](s, "POST /api/beads/"+id+"/continue", `{"text": "Add a siding"}`).RelatesTo)
}

func (s *site) correspond(id string) {
	sent := call[store.Message](s, "POST /api/messages", fmt.Sprintf(`{"to": "human", "subject": "Timetable", "body": "Trains run **hourly**", "bead": %q}`, id)).ID
	s.shows("/messages", "<strong>hourly</strong>")
	s.expect(http.StatusOK, "POST /api/messages/"+sent+"/ack", "")
	require.NotContains(s.T, s.shows("/api/messages"), sent)
	s.shows("/messages?all=true", "Timetable")
	s.expect(http.StatusOK, "POST /api/messages/"+sent+"/reply", `{"body": "Noted"}`)
	require.Len(s.T, call[[]store.Message](s, "GET /api/messages/"+sent+"/thread", ""), 2)
	s.shows("/messages/"+sent, "hourly", "Noted")
}

// draft plans by hand, since the yard is paused and so the planner cannot run.
func (s *site) draft() {
	type planner struct{ State, Output string }
	type plan struct {
		ops.Plan
		Version string
		Planner planner
	}
	require.Equal(s.T, "running", call[planner](s, "POST /api/plan", `{"request": "--a tunnel"}`).State)
	s.Until("the planner has failed", func() bool { return call[plan](s, "GET /api/plan", "").Planner.State == "failed" })
	require.Contains(s.T, call[planner](s, "POST /api/plan/stop", "").Output, "paused")

	id := s.Create("Dig", "--draft")
	before := call[plan](s, "GET /api/plan", "")
	require.Contains(s.T, before.Faults[0], "no acceptance criteria")
	require.Equal(s.T, "Bore", call[bead.Bead](s, "POST /api/beads/"+id+"/redraft", `{"title": "Bore", "acceptance": "Light at the end"}`).Title)
	s.expect(http.StatusConflict, "POST /api/plan/publish", fmt.Sprintf(`{"shown": %q}`, before.Version))
	require.Len(s.T, call[[]bead.Bead](s, "POST /api/plan/publish", fmt.Sprintf(`{"shown": %q}`, call[plan](s, "GET /api/plan", "").Version)), 1)
	require.Contains(s.T, s.expect(http.StatusConflict, "POST /api/beads/"+id+"/redraft", `{"title": "Blast"}`), "only a draft")
	require.Equal(s.T, bead.Done, call[bead.Bead](s, "POST /api/beads/"+id+"/complete", `{"summary": "There was a tunnel already"}`).Status)
}
