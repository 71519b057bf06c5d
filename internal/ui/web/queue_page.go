package web

import (
	"net/http"
	"slices"

	"railyard/internal/rules/alert"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

// recentTests is how many test runs the queue's page looks back on.
const recentTests = 30

type queueView struct {
	ops.QueueView
	Alerts  []alert.Alert // those that hold the queue up
	RedBase *store.TestRun
	Ended   []store.TestRun
}

func (s *server) queueView(r *http.Request, yard ops.YardStatus) (v queueView, err error) {
	v.QueueView, err = s.queue(r)
	if err != nil {
		return v, err
	}
	for _, a := range yard.Alerts {
		if slices.Contains([]alert.Scope{alert.BaseScope, alert.LandingScope, alert.DiskScope}, a.Scope) {
			v.Alerts = append(v.Alerts, a)
		}
	}
	v.RedBase, err = s.service.RedBase(r.Context(), yard)
	if err != nil {
		return v, err
	}
	recent, err := s.service.Feed().RecentTestRuns(r.Context(), recentTests)
	v.Ended = slices.DeleteFunc(recent, func(run store.TestRun) bool { return run.Result == store.Testing })
	return v, err
}
