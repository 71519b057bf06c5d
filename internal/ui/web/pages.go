package web

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"railyard/internal/config"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

func (s *server) pageRoutes() routes {
	return routes{
		"GET /{$}":                         pageOfYard(s, "overview", s.overviewView),
		"GET /board":                       page(s, "board", s.boardView),
		"GET /beads/{id}":                  page(s, "bead", s.beadView),
		"GET /beads/{id}/diff":             fragment(s, "bead", "diff", s.diffView),
		"GET /beads/{id}/documents/{kind}": fragment(s, "bead", "document", s.documentView),
		"GET /beads/{id}/diff/{file}":      fragment(s, "bead", "lines", s.diffLinesView),
		"GET /beads/{id}/comments":         fragment(s, "bead", "comments", s.comments),
		"GET /review":                      s.nextReview,
		"GET /plan":                        page(s, "plan", s.planView),
		"GET /plan/drafts/{id}":            fragment(s, "plan", "editor", s.draftEditor),
		"GET /queue":                       pageOfYard(s, "queue", s.queueView),
		"GET /tests/{id}":                  page(s, "test", s.testView),
		"GET /runs":                        page(s, "runs", s.runsView),
		"GET /runs/{id}":                   page(s, "run", s.runView),
		"GET /runs/{id}/lines/{line}":      fragment(s, "run", "unfolded", s.unfoldedLine),
		"GET /engines":                     page(s, "engines", s.enginesView),
		"GET /messages":                    page(s, "messages", s.messagesView),
		"GET /messages/{id}":               page(s, "thread", s.threadView),
		"GET /workspaces":                  page(s, "workspaces", s.workspacesView),
		"GET /workspaces/cleaning":         fragment(s, "workspaces", "cleaning", s.cleaningView),
		"GET /costs":                       page(s, "costs", s.costsView),
	}
}

// frame is what the layout knows, around one page's view.
type frame[View any] struct {
	Page   string
	Name   string // of the yard
	Seq    int64  // the last event before the page was read, so that its script misses none
	Status ops.YardStatus
	Config *config.Config
	Query  url.Values
	View   View
}

// Needs counts what waits for a person.
func (f frame[View]) Needs() int {
	n := f.Status.Beads[bead.Review] + f.Status.Beads[bead.Blocked]
	for _, a := range f.Status.Alerts {
		if a.NeedsPerson() {
			n++
		}
	}
	return n
}

// Count is the number of beads that have one of the statuses.
func (f frame[View]) Count(statuses ...bead.Status) (n int) {
	for _, status := range statuses {
		n += f.Status.Beads[status]
	}
	return n
}

// With is this page's address with some parameters changed, from its first row on. It takes each name and then its
// value, and an empty value removes the parameter.
func (f frame[View]) With(changes ...string) string {
	query := maps.Clone(f.Query)
	query.Del("before")
	for change := range slices.Chunk(changes, 2) {
		query.Set(change[0], change[1])
	}
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	return "?" + query.Encode()
}

// page answers with a view in the layout.
func page[View any](s *server, name string, read func(*http.Request) (View, error)) http.HandlerFunc {
	return pageOfYard(s, name, func(r *http.Request, _ ops.YardStatus) (View, error) { return read(r) })
}

// pageOfYard is page for a view that needs the status which the layout shows.
func pageOfYard[View any](s *server, name string, read func(*http.Request, ops.YardStatus) (View, error)) http.HandlerFunc {
	return fragment(s, name, "layout", func(r *http.Request) (f frame[View], err error) {
		f = frame[View]{Page: name, Config: s.service.Yard.Config(), Query: r.URL.Query()}
		f.Seq, err = s.service.Feed().Seq(r.Context())
		if err != nil {
			return f, err
		}
		f.Status, err = s.status(r)
		if err != nil {
			return f, err
		}
		f.Name = strings.TrimSuffix(filepath.Base(f.Status.Repo), ".git")
		f.View, err = read(r, f.Status)
		return f, err
	})
}

// fragment answers with one part of a page's template.
func fragment[View any](s *server, page, part string, read func(*http.Request) (View, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		view, err := read(r)
		if err != nil {
			s.fail(w, r, err)
			return
		}
		s.pages.write(w, http.StatusOK, page, part, view)
	}
}

// titlesOf reads the titles of the beads that some rows are about.
func titlesOf[Row any](ctx context.Context, s *server, rows []Row, beadOf func(Row) string) (map[string]string, error) {
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = beadOf(row)
	}
	slices.Sort(ids)
	return s.service.Titles(ctx, slices.Compact(ids))
}

type overviewView struct {
	ops.Overview
	Others  []ops.Need
	Titles  map[string]string // of the beads that engines work on
	RedBase *store.TestRun    // the base's last failed test run, while it has an alert
}

func (s *server) overviewView(r *http.Request, yard ops.YardStatus) (v overviewView, err error) {
	ctx := r.Context()
	var reads errgroup.Group
	reads.Go(func() (err error) { v.Overview, err = s.overview(r); return err })
	reads.Go(func() (err error) { v.Others, err = s.service.OtherNeeds(ctx, yard); return err })
	reads.Go(func() (err error) { v.RedBase, err = s.service.RedBase(ctx, yard); return err })
	reads.Go(func() (err error) { v.Titles, err = titlesOf(ctx, s, yard.Engines, beadOfEngine); return err })
	err = reads.Wait()
	slices.Reverse(v.Events)
	return v, err
}

func beadOfEngine(e *store.Engine) string { return e.Bead }

type enginesView struct {
	Engines []*store.Engine
	Titles  map[string]string
	Wanted  map[string]int
}

func (s *server) enginesView(r *http.Request) (v enginesView, err error) {
	v.Engines, err = s.engines(r)
	if err != nil {
		return v, err
	}
	v.Wanted, err = s.service.Wanted(r.Context())
	if err != nil {
		return v, err
	}
	v.Titles, err = titlesOf(r.Context(), s, v.Engines, beadOfEngine)
	return v, err
}

type runsView struct {
	Runs   []store.Run
	Titles map[string]string
	Older  string
}

func (s *server) runsView(r *http.Request) (v runsView, err error) {
	v.Runs, err = s.runs(r)
	if err != nil {
		return v, err
	}
	if len(v.Runs) >= pageRows {
		v.Older = v.Runs[len(v.Runs)-1].ID
	}
	v.Titles, err = titlesOf(r.Context(), s, v.Runs, func(r store.Run) string { return r.Bead })
	return v, err
}

type costsView struct {
	costReport
	Groupings []string
	Recent    []ops.Day
	More      int // groups left out, each cheaper than those shown
}

func (s *server) costsView(r *http.Request) (v costsView, err error) {
	var chart errgroup.Group
	chart.Go(func() (err error) { v.Recent, err = s.service.DailySpend(r.Context(), 30); return err })
	report, err := s.untitledCosts(r)
	if err := errors.Join(err, chart.Wait()); err != nil {
		return v, err
	}
	v.costReport = report
	if v.By == ops.ByDay {
		slices.Reverse(v.Groups)
	} else {
		usd := func(c ops.Cost) float64 { return *cmp.Or(c.CostUSD, new(0.0)) }
		slices.SortStableFunc(v.Groups, func(a, b ops.Cost) int { return cmp.Compare(usd(b), usd(a)) })
	}
	shown := min(len(v.Groups), pageRows)
	v.Groupings, v.Groups, v.More = ops.Groupings, v.Groups[:shown], len(v.Groups)-shown
	return v, s.service.TitleCosts(r.Context(), v.By, v.Groups)
}
