package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"railyard/internal/rules/bead"
	"railyard/internal/yard/ops"
)

func (s *server) workspaces(r *http.Request) ([]ops.Workspace, error) {
	return s.service.Workspaces(r.Context())
}

type keeping struct {
	Policy string `json:"policy"`
}

func (s *server) setPolicy(ctx context.Context, id string, in keeping) (ops.Workspace, error) {
	policy, err := bead.ParseKeepPolicy(in.Policy)
	if err != nil {
		return ops.Workspace{}, err
	}
	return s.service.SetPolicy(ctx, id, policy)
}

type cleanUp struct {
	Beads  []string `json:"beads"`
	DryRun bool     `json:"dry_run"`
	// Shown lists the workspaces that a dry run of the same request would have removed. No other is then removed.
	Shown []string `json:"shown"`
}

func (s *server) clean(ctx context.Context, _ string, in cleanUp) ([]ops.Cleaning, error) {
	if in.Shown != nil && !in.DryRun {
		return s.service.CleanListed(ctx, in.Shown, len(in.Beads) > 0)
	}
	return s.service.CleanWorkspaces(ctx, in.Beads, in.DryRun)
}

type workspacesView struct {
	Largest       []ops.Workspace
	Count, Pinned int
	Bytes         int64
}

func (s *server) workspacesView(r *http.Request) (v workspacesView, err error) {
	all, err := s.service.WorkspacesAtOnce(r.Context(), &s.sizes)
	slices.SortFunc(all, func(a, b ops.Workspace) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Bead, b.Bead))
	})
	v.Largest, v.Count = all[:min(len(all), maxLimit)], len(all)
	for _, w := range all {
		v.Bytes += w.Bytes
		if w.Policy == bead.KeepPinned {
			v.Pinned++
		}
	}
	return v, err
}

// cleaningView is a dry run of clean-up, which a person can then confirm.
type cleaningView struct {
	Named         string
	Going, Stayed []ops.Cleaning
	Bytes         int64
}

func (s *server) cleaningView(r *http.Request) (v cleaningView, err error) {
	v.Named = r.FormValue("bead")
	all, err := s.service.CleanWorkspaces(r.Context(), r.Form["bead"], true)
	for _, c := range all {
		if c.Skipped == "" {
			v.Going, v.Bytes = append(v.Going, c), v.Bytes+c.Bytes
		} else {
			v.Stayed = append(v.Stayed, c)
		}
	}
	return v, err
}
