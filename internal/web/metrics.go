package web

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"railyard/internal/bead"
	"railyard/internal/ops"
	"railyard/internal/store"
)

// meters makes the metrics of one scrape. All come from the database, so they
// cover every process and outlast this one.
type meters struct{ promauto.Factory }

func (m meters) gauge(name, help string, labels ...string) *prometheus.GaugeVec {
	return m.NewGaugeVec(prometheus.GaugeOpts{Namespace: "railyard", Name: name, Help: help}, labels)
}

func (m meters) counter(name, help string, labels ...string) *prometheus.CounterVec {
	return m.NewCounterVec(prometheus.CounterOpts{Namespace: "railyard", Name: name, Help: help}, labels)
}

func (s *server) metrics(w http.ResponseWriter, r *http.Request) {
	registry := prometheus.NewRegistry()
	for _, measure := range []func(context.Context, meters) error{s.measureYard, s.measureRuns, s.measureMerges} {
		if err := measure(r.Context(), meters{promauto.With(registry)}); err != nil {
			s.fail(w, r, err)
			return
		}
	}
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
}

func (s *server) measureYard(ctx context.Context, m meters) error {
	status, err := ops.Status.Call(ctx, s.client, ops.None{})
	beads := m.gauge("beads", "Beads by track and status. Those that are ready wait for an engine.", "track", "status")
	for track, counts := range status.Tracks {
		for _, each := range bead.Statuses {
			beads.WithLabelValues(track, string(each)).Set(float64(counts[each]))
		}
	}
	engines := m.gauge("engines", "Live engines by track and status.", "track", "status")
	for _, e := range status.Engines {
		engines.WithLabelValues(e.Track, string(e.Status)).Inc()
	}
	m.gauge("merge_queue_depth", "Beads in the merge queue.").WithLabelValues().Set(float64(status.Queue))
	m.gauge("alerts", "Alerts that stand.").WithLabelValues().Set(float64(len(status.Alerts)))
	return err
}

func (s *server) measureRuns(ctx context.Context, m meters) error {
	runs, err := s.desk.Store.Runs(ctx, store.RunFilter{})
	outcomes := m.counter("runs_total", "Runs that have ended, by phase and status.", "phase", "status")
	spend := m.counter("spend_usd_total", "The known cost of runs, in US dollars.").WithLabelValues()
	durations := m.NewHistogramVec(prometheus.HistogramOpts{
		Name: "railyard_run_duration_seconds", Help: "How long runs took, by phase.",
		Buckets: []float64{10, 30, 60, 120, 300, 600, 1200, 1800, 3600},
	}, []string{"phase"})
	for _, r := range runs {
		if r.EndedAt == nil {
			continue
		}
		outcomes.WithLabelValues(string(r.Phase), string(r.Status)).Inc()
		durations.WithLabelValues(string(r.Phase)).Observe(r.Minutes * 60)
		if r.CostUSD != nil {
			spend.Add(max(*r.CostUSD, 0))
		}
	}
	return err
}

func (s *server) measureMerges(ctx context.Context, m meters) error {
	landed, err := s.desk.Store.LandingTimes(ctx, time.Unix(0, 0))
	if err != nil {
		return err
	}
	m.gauge("landed_beads", "Beads whose commit is on the base branch. A revert lowers it.").WithLabelValues().Set(float64(len(landed)))
	tests, err := s.desk.Store.RecentTestRuns(ctx, -1)
	results := m.gauge("test_runs", "Merge test runs within the logs' retention, by track and result.", "track", "result")
	for _, t := range tests {
		results.WithLabelValues(t.Track, string(t.Result)).Inc()
	}
	return err
}
