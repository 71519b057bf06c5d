package web

import (
	"cmp"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

// A bead's page shows the latest of its runs, notes, remarks and events, up to this many of each.
const latestRows = 30

type beadView struct {
	ops.Detail
	Why     ops.Explanation
	Links   []store.Link
	Family  []*bead.Bead // it, and then all beads below it
	Tested  *testView    // the merge test that sent it back, until its work is done anew
	Since   bool         // its diff is that since the last review
	Runs    []store.Run
	Events  []store.Event
	Plan    store.PlanView
	Gated   store.Document // what waits for approval, at the research and plan gates
	Earlier int            // remarks that are left out
}

func (s *server) beadView(r *http.Request) (v beadView, err error) {
	ctx := r.Context()
	v.Detail, err = s.detail(r)
	if err != nil {
		return v, err
	}
	v.Earlier = max(len(v.Conversation)-latestRows, 0)
	v.Conversation, v.Progress = v.Conversation[v.Earlier:], v.Progress[:min(len(v.Progress), latestRows)]
	v.Family, v.Since = []*bead.Bead{v.Bead}, v.Revised() && r.FormValue("changes") != "all"
	id := v.ID
	var reads errgroup.Group
	reads.Go(func() (err error) { v.Why, err = ops.Why.Call(ctx, s.client, id); return err })
	reads.Go(func() (err error) { v.Links, err = ops.Links.Call(ctx, s.client, id); return err })
	reads.Go(func() (err error) { v.Runs, err = s.service.RecentRuns(ctx, id, "", latestRows); return err })
	reads.Go(func() (err error) { v.Events, err = s.service.History(ctx, id, latestRows); return err })
	reads.Go(func() (err error) { v.Plan, err = s.steps(r); return err })
	if len(v.Children) > 0 {
		reads.Go(func() (err error) { v.Family, err = s.service.Family(ctx, id); return err })
	}
	if v.Flow.BackFromTest && (v.Status.Waiting() || v.Status.Taken() || v.Status == bead.Blocked) {
		reads.Go(func() (err error) { v.Tested, err = s.keptTest(ctx, v.Flow.TestRun); return err })
	}
	if v.Gate == bead.GateResearch || v.Gate == bead.GatePlan {
		reads.Go(func() (err error) {
			v.Gated, err = ops.DocShow.Call(ctx, s.client, ops.DocArgs{ID: id, Kind: workflow.Kind(v.Gate)})
			return err
		})
	}
	err = reads.Wait()
	slices.Reverse(v.Events)
	v.Links = v.Links[:min(len(v.Links), pageRows)]
	return v, err
}

// Continuable says whether to offer a follow-up. The store has the last word on one that is sent.
func (v beadView) Continuable() bool {
	return v.Claims > 0 && !v.Container && !v.Status.Taken() && v.Status != bead.Cancelled
}

// ChildCount is the number of its children.
func (v beadView) ChildCount() (n int) {
	for _, count := range v.Children {
		n += count
	}
	return n
}

// FirstChildren lists as many of its children as a page has room for.
func (v beadView) FirstChildren() []*bead.Bead {
	children := slices.DeleteFunc(oldestFirst(v.Family), func(b *bead.Bead) bool { return b.Parent != v.ID })
	return children[:min(len(children), pageRows)]
}

// Spent is what it has cost, with all beads below it. It is empty if none has had a run.
func (v beadView) Spent() string {
	var usd *float64
	unknown := 0
	for _, b := range v.Family {
		unknown += b.UnknownRuns
		if b.CostUSD != nil {
			usd = new(*b.CostUSD + *cmp.Or(usd, new(0.0)))
		}
	}
	if usd == nil && unknown == 0 {
		return ""
	}
	return spent(usd, unknown)
}

// DraftsVersion names the drafts that its Publish button opens.
func (v beadView) DraftsVersion() string { return store.DraftsVersion(v.Family...) }

// TakesChildren says whether to offer a new child. The store has the last word on one that is sent.
func (v beadView) TakesChildren() bool {
	return v.Container && v.Status != bead.Cancelled || v.Status == bead.Draft
}

// StepsDone counts the finished steps of the plan that is shown.
func (v beadView) StepsDone() (n int) {
	for _, step := range v.Plan.Steps {
		if step.Status == workflow.Done {
			n++
		}
	}
	return n
}

// stage is one phase of a bead's workflow, and how far the bead has come in it.
type stage struct {
	Phase bead.Phase
	State string // a status, or "pending" for a phase that lies ahead
	Runs  int
}

// Stages lists the phases of its workflow.
func (v beadView) Stages() []stage {
	current := slices.Index(v.Route, v.Phase)
	if v.Status == bead.Done || v.Status == bead.Merging || v.Gate == bead.GateMerge || v.Gate == bead.GatePull {
		current = len(v.Route)
	}
	stages := make([]stage, len(v.Route))
	for i, phase := range v.Route {
		stages[i] = stage{Phase: phase, State: [...]string{string(bead.Done), string(v.Counted()), "pending"}[cmp.Compare(i, current)+1]}
		for _, span := range v.Phases {
			if span.Phase == phase {
				stages[i].Runs += span.Runs
			}
		}
	}
	return stages
}
