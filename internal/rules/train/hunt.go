package train

import (
	"slices"

	"railyard/internal/rules/testreport"
)

// hunt is the search for the first car that makes some tests fail.
type hunt struct {
	planner
	failure Run
	only    []testreport.Test // nil if it takes the whole suite
	// The culprit is among the cars after the prefix passed, up to the prefix failed.
	passed, failed int
}

// trace follows up a failure of the shortest prefix that has one.
func (p planner) trace(k int, failure Run) Step {
	h := hunt{planner: p, failure: failure, failed: k}
	if p.trustsNarrow(failure.Suite) {
		h.only = failure.Tests()
	}
	if k == 0 {
		return h.checkBase()
	}
	for h.passed = k - 1; h.passed > 0 && !h.passedAt(h.passed); {
		h.passed--
	}
	// Shorter trains go on, since they may land. Longer ones will most likely fail in the same way.
	shorter, _ := p.trainsUnderWay(k - 1)
	switch {
	case h.knownFlaky() && len(h.failures()) == 0:
		all, _ := p.trainsUnderWay(len(p.Cars))
		return p.test(shorter, []Job{h.jobAt(k)}, all)
	case k == h.passed+1:
		return h.confirm(shorter)
	case h.only == nil && h.passed == 0 && !h.passedAt(0):
		return p.test([]Job{h.jobAt(0)}, shorter, h.probes())
	}
	return p.test(shorter, h.probes())
}

func (h hunt) jobAt(k int) Job {
	for _, r := range h.on(k, h.failure.Suite) {
		if r.Result == Running && h.counts(r) {
			return Job{k, r.Trial}
		}
	}
	return h.job(k, h.failure.Suite, h.only)
}

// counts reports whether a run is of the kind that this hunt makes.
func (h hunt) counts(r Run) bool { return r.Whole() == (h.only == nil) && r.covers(h.only) }

func (h hunt) passedAt(k int) bool {
	return slices.ContainsFunc(h.on(k, h.failure.Suite), func(r Run) bool { return r.Result == Passed && r.covers(h.only) })
}

// failures lists the standing failures of the failed prefix in runs of the hunt's own kind.
func (h hunt) failures() []Run {
	return slices.DeleteFunc(h.standing(h.failed), func(r Run) bool { return r.Suite != h.failure.Suite || !h.counts(r) })
}

func (h hunt) knownFlaky() bool {
	return h.only != nil && !slices.ContainsFunc(h.only, func(t testreport.Test) bool { return !slices.Contains(h.Flaky, t) })
}

// checkBase calls the base red once it has failed the whole suite twice, the second time without caches.
func (h hunt) checkBase() Step {
	whole := slices.DeleteFunc(h.standing(0), func(r Run) bool { return r.Suite != h.failure.Suite || !r.Whole() })
	if len(whole) > 1 {
		return Step{Action: RedBase, Evidence: whole[len(whole)-1]}
	}
	job := h.jobAt(0)
	if len(whole) == 1 {
		job.Only, job.Freshness = nil, Cold
	}
	return h.test([]Job{job})
}

// confirm blames a bead only if it fails, the commit before it then passes, and the bead fails again without
// caches. A flake does not do that, and neither does a machine that has broken.
func (h hunt) confirm(shorter []Job) Step {
	failures := h.failures()
	if len(failures) == 0 {
		return h.test(shorter, []Job{h.jobAt(h.failed)})
	}
	var jobs []Job
	passedSince := slices.ContainsFunc(h.on(h.passed, h.failure.Suite), func(r Run) bool {
		return r.Result == Passed && r.Number > failures[0].Number && h.counts(r)
	})
	if !passedSince {
		before := h.jobAt(h.passed)
		before.Freshness = Rerun
		jobs = append(jobs, before)
	}
	if !h.conclusive(failures) {
		again := h.jobAt(h.failed)
		again.Freshness = Cold
		jobs = append(jobs, again)
		// A third failure is often needed too. Where each takes the whole suite, a free slot saves waiting for it.
		if len(failures) == 1 && h.only == nil {
			again.Twin = !again.Twin
			jobs = append(jobs, again)
		}
	}
	if jobs == nil {
		return Step{Action: Blame, Prefix: h.failed, Evidence: failures[len(failures)-1]}
	}
	return h.test(shorter, jobs)
}

// conclusive reports whether chance is ruled out. Two failures far apart prove little, since a suite that fails
// every fourth run produces those. A test that is known to be flaky must fail once more.
func (h hunt) conclusive(failures []Run) bool {
	needed, n := 2, len(failures)
	if n > 1 && failures[n-1].Number-failures[n-2].Number > 2 {
		needed++
	}
	if h.knownFlaky() {
		needed++
	}
	return n >= needed && failures[n-1].Freshness == Cold
}

// probes cuts the suspects into parts that are equally likely to hold the culprit. It keeps the cuts that are under way.
func (h hunt) probes() (jobs []Job) {
	cuts := []int{h.passed, h.failed}
	for k := h.passed + 1; k < h.failed; k++ {
		if job := h.jobAt(k); h.waits(job) == 0 {
			cuts, jobs = append(cuts, k), append(jobs, job)
		}
	}
	odds := suspicion(h.Cars[h.passed:h.failed], h.failure.Failures)
	for len(jobs) < h.Slots {
		slices.Sort(cuts)
		cut, found := bestCut(cuts, func(car int) float64 { return odds[car-h.passed] })
		if !found {
			break
		}
		cuts, jobs = append(cuts, cut), append(jobs, h.jobAt(cut))
	}
	return jobs
}

// bestCut returns the prefix that leaves the least doubt, which is the one that divides a likely part most evenly.
func bestCut(cuts []int, oddsOf func(car int) float64) (best int, found bool) {
	var most float64
	for i := range len(cuts) - 1 {
		var total, before float64
		for car := cuts[i]; car < cuts[i+1]; car++ {
			total += oddsOf(car)
		}
		for k := cuts[i] + 1; k < cuts[i+1]; k++ {
			before += oddsOf(k - 1)
			if gain := min(before, total-before); gain > most {
				best, most, found = k, gain, true
			}
		}
	}
	return best, found
}
