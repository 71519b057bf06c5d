package web

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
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
	status, err := ops.Status.Call(r.Context(), s.client, ops.None{})
	if err != nil {
		s.fail(w, r, err)
		return
	}
	totals, err := s.service.Totals(r.Context())
	if err != nil {
		s.fail(w, r, err)
		return
	}
	registry := prometheus.NewRegistry()
	m := meters{promauto.With(registry)}
	m.measureYard(status)
	m.measureRuns(totals.Runs)
	m.measureMerges(totals)
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
}

func (m meters) measureYard(status ops.YardStatus) {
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
}

func (m meters) measureRuns(runs []store.Run) {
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
}

func (m meters) measureMerges(totals ops.Totals) {
	m.gauge("landed_beads", "Beads whose commit is on the base branch. A revert lowers it.").WithLabelValues().Set(float64(len(totals.Landings)))
	results := m.gauge("test_runs", "Merge test runs within the logs' retention, by track and result.", "track", "result")
	for _, t := range totals.Tests {
		results.WithLabelValues(t.Track, string(t.Result)).Inc()
	}
}
