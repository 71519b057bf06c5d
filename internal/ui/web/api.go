package web

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"railyard/internal/role/keeper"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

// apiRoutes are all described in openapi.yaml.
func (s *server) apiRoutes() routes {
	return routes{
		"GET /api/openapi.yaml": openAPI,
		"GET /metrics":          s.metrics,
		"GET /api/events":       s.streamEvents,
		"GET /api/status":       get(s, s.status),
		"GET /api/overview":     get(s, s.overview),
		"GET /api/queue":        get(s, s.queue),
		"GET /api/costs":        get(s, s.costs),
		"POST /api/pause":       post(s, s.setPaused(true)),
		"POST /api/resume":      post(s, s.setPaused(false)),

		"GET /api/board":                       get(s, s.board),
		"GET /api/graph":                       get(s, s.graph),
		"GET /api/beads":                       get(s, s.beads),
		"POST /api/beads":                      post(s, s.create),
		"GET /api/beads/{id}":                  get(s, s.detail),
		"GET /api/beads/{id}/why":              byID(s, ops.Why),
		"GET /api/beads/{id}/links":            byID(s, ops.Links),
		"GET /api/beads/{id}/children":         byID(s, ops.Children),
		"GET /api/beads/{id}/history":          get(s, s.history),
		"GET /api/beads/{id}/diff":             get(s, s.diff),
		"GET /api/beads/{id}/tests":            get(s, s.testLog),
		"GET /api/beads/{id}/steps":            get(s, s.steps),
		"GET /api/beads/{id}/documents":        byID(s, ops.DocList),
		"GET /api/beads/{id}/documents/{kind}": get(s, s.document),
		"POST /api/beads/{id}/say":             post(s, s.say),
		"POST /api/beads/{id}/continue":        post(s, s.followUp),
		"POST /api/beads/{id}/publish":         post(s, s.publish),
		"POST /api/beads/{id}/approve":         post(s, s.approve),
		"POST /api/beads/{id}/reject":          post(s, s.reject),
		"POST /api/beads/{id}/cancel":          post(s, s.cancel),
		"POST /api/beads/{id}/retry":           post(s, s.retry),
		"POST /api/beads/{id}/complete":        post(s, s.complete),
		"POST /api/beads/{id}/redraft":         post(s, s.redraft),

		"GET /api/beads/{id}/comments":   get(s, s.comments),
		"POST /api/beads/{id}/comments":  post(s, s.addComment),
		"POST /api/comments/{id}/edit":   post(s, s.editComment),
		"POST /api/comments/{id}/remove": post(s, s.removeComment),

		"GET /api/plan":          get(s, s.plan),
		"POST /api/plan":         post(s, s.startPlanner),
		"POST /api/plan/stop":    post(s, s.stopPlanner),
		"POST /api/plan/publish": post(s, s.publish),

		"GET /api/tests/{id}":     get(s, s.testRun),
		"GET /api/tests/{id}/log": s.wholeTestLog,

		"GET /api/runs":             get(s, s.runs),
		"GET /api/runs/{id}":        get(s, s.run),
		"GET /api/runs/{id}/logs":   get(s, s.logs),
		"GET /api/runs/{id}/stream": s.streamRun,

		"GET /api/workspaces":              get(s, s.workspaces),
		"POST /api/workspaces/clean":       post(s, s.clean),
		"POST /api/workspaces/{id}/policy": post(s, s.setPolicy),

		"GET /api/engines":               get(s, s.engines),
		"POST /api/engines/scale":        post(s, s.scale),
		"POST /api/engines/{id}/restart": post(s, s.restart),

		"GET /api/messages":             get(s, s.inbox),
		"POST /api/messages":            post(s, s.send),
		"GET /api/messages/{id}/thread": byID(s, ops.Thread),
		"POST /api/messages/{id}/reply": post(s, s.reply),
		"POST /api/messages/{id}/ack":   post(s, s.ack),
	}
}

func openAPI(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/yaml; charset=utf-8")
	http.ServeFileFS(w, r, files, "openapi.yaml")
}

func (s *server) status(r *http.Request) (ops.YardStatus, error) {
	return ops.Status.Call(r.Context(), s.client, ops.None{})
}

func (s *server) overview(r *http.Request) (ops.Overview, error) {
	return s.service.Overview(r.Context())
}

func (s *server) queue(r *http.Request) (ops.QueueView, error) { return s.service.Queue(r.Context()) }

type pausedReply struct {
	Paused  bool `json:"paused"`
	Running bool `json:"running"`
}

func (s *server) setPaused(paused bool) func(context.Context, string, ops.None) (pausedReply, error) {
	return func(ctx context.Context, _ string, _ ops.None) (pausedReply, error) {
		running, err := s.service.Yard.Fleet().Running(ctx)
		if err != nil {
			return pausedReply{}, err
		}
		return pausedReply{paused, running}, s.service.Pause(ctx, paused)
	}
}

type costReport struct {
	By     ops.Grouping `json:"by"`
	Days   int64        `json:"days"`
	Groups []ops.Cost   `json:"groups"`
	Total  ops.Cost     `json:"total"`
}

func (s *server) costs(r *http.Request) (costReport, error) {
	c, err := s.untitledCosts(r)
	if err != nil {
		return c, err
	}
	return c, s.service.TitleCosts(r.Context(), c.By, c.Groups)
}

func (s *server) untitledCosts(r *http.Request) (c costReport, err error) {
	c.By = cmp.Or(ops.Grouping(r.FormValue("by")), ops.ByTrack)
	c.Days, err = number("days", r.FormValue("days"), 7)
	if err != nil {
		return c, err
	}
	var since time.Time
	if c.Days > 0 {
		since = time.Now().AddDate(0, 0, -int(min(c.Days, 36500)))
	}
	c.Groups, c.Total, err = s.service.UntitledCosts(r.Context(), c.By, since)
	return c, err
}

func (s *server) runs(r *http.Request) ([]store.Run, error) {
	n, err := limit(r, pageRows)
	if err != nil {
		return nil, err
	}
	return s.service.RecentRuns(r.Context(), r.FormValue("bead"), r.FormValue("before"), n)
}

func (s *server) run(r *http.Request) (*store.Run, error) {
	return s.service.RunWithPrompt(r.Context(), r.PathValue("id"))
}

func (s *server) logs(r *http.Request) (ops.LogPage, error) {
	after, err := number("after", r.FormValue("after"), 0)
	if err != nil {
		return ops.LogPage{}, err
	}
	return ops.Logs.Call(r.Context(), s.client, ops.LogArgs{ID: r.PathValue("id"), After: after})
}

func (s *server) testLog(r *http.Request) (ops.TestLogPage, error) {
	after, err := number("after", r.FormValue("after"), 0)
	if err != nil {
		return ops.TestLogPage{}, err
	}
	return ops.TestLog.Call(r.Context(), s.client, ops.TestLogArgs{ID: r.PathValue("id"), After: after})
}

func (s *server) engines(r *http.Request) ([]*store.Engine, error) {
	return s.service.Yard.Fleet().Engines(r.Context(), r.FormValue("all") == "true")
}

type scaling struct {
	Track string `json:"track"`
	Count *int   `json:"count"`
}

func (s *server) scale(ctx context.Context, _ string, in scaling) (map[string]int, error) {
	if in.Count == nil {
		return nil, bead.Invalid("say how many engines are wanted, in count")
	}
	return keeper.Scale(ctx, s.service.Yard, in.Track, *in.Count)
}

func (s *server) restart(ctx context.Context, id string, _ ops.None) ([]string, error) {
	return s.service.Restart(ctx, id)
}

func (s *server) inbox(r *http.Request) ([]store.Message, error) {
	return ops.Inbox.Call(r.Context(), s.client, ops.InboxArgs{Reader: r.FormValue("agent"), All: r.FormValue("all") == "true"})
}

type letter struct {
	To      string `json:"to"`
	Subject string `json:"subject"`
	Body    string `json:"body"`
	Bead    string `json:"bead"`
}

func (s *server) send(ctx context.Context, _ string, in letter) (store.Message, error) {
	return ops.Send.Call(ctx, s.client, store.Message{To: in.To, Subject: in.Subject, Body: in.Body, Bead: in.Bead, Priority: bead.DefaultPriority})
}

type answer struct {
	Body string `json:"body"`
}

func (s *server) reply(ctx context.Context, id string, in answer) (store.Message, error) {
	return ops.Send.Call(ctx, s.client, store.Message{Thread: id, Body: in.Body})
}

func (s *server) ack(ctx context.Context, id string, _ ops.None) (*store.Message, error) {
	return ops.Ack.Call(ctx, s.client, ops.AckArgs{ID: id})
}
