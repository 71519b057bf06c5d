package ops

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"railyard/internal/config"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/claim"
	"railyard/internal/store"
)

// Pace says what has slowed the yard down.
type Pace struct {
	// Time sums where the time of the beads that finished has gone.
	Time       bead.TimeSpent    `json:"time"`
	Advice     string            `json:"advice"` // the setting that would help most; "" if nothing finished
	Conflicts  []ContestedFile   `json:"conflicts"`
	FlakyTests []store.FlakyTest `json:"flaky_tests"`
}

// ContestedFile is a file that beads were sent back to resolve.
type ContestedFile struct {
	Path      string `json:"path"`
	Conflicts int    `json:"conflicts"`
	Remedy    string `json:"remedy"`
}

const mostContestedFiles = 5

func (d *Service) pace(ctx context.Context, since time.Time) (p Pace, err error) {
	done, err := d.store.Beads(ctx, store.Filter{Statuses: []bead.Status{bead.Done}, Since: &since})
	if err != nil {
		return p, err
	}
	conflicts, err := d.store.Events(ctx, store.EventFilter{Since: since, Kinds: []store.EventKind{store.FileConflicted}})
	if err != nil {
		return p, err
	}
	runs, err := d.store.RecentTestRuns(ctx, 100)
	if err != nil {
		return p, err
	}
	for _, b := range done {
		t := b.Flow.Time
		p.Time = bead.TimeSpent{Agents: p.Time.Agents + t.Agents, Queue: p.Time.Queue + t.Queue, People: p.Time.People + t.People}
	}
	p.Conflicts = contestedFiles(conflicts)
	p.Advice = advice(d.Yard.Config(), p.Time, slices.ContainsFunc(done, func(b *bead.Bead) bool { return len(b.BlockedBy) > 0 }), runs)
	p.FlakyTests, err = d.store.FlakyTests(ctx, since)
	return p, err
}

// advice names the setting that would most shorten the largest share of the time.
func advice(c *config.Config, t bead.TimeSpent, dependencies bool, runs []store.TestRun) string {
	failed := slices.ContainsFunc(runs, func(r store.TestRun) bool { return r.Result == store.TestFailed })
	hunted := slices.ContainsFunc(runs, func(r store.TestRun) bool { return len(r.NarrowedTo) > 0 })
	switch longest := max(t.Agents, t.Queue, t.People); {
	case longest == 0:
		return ""
	case longest == t.People:
		return "beads waited longest for people: `notify:` tells you sooner, and fewer `workflow.gates` ask you less often"
	case longest == t.Queue && failed && !hunted:
		return "failures were traced with the whole suite: give the track `results:` and `retest:`, so that the failed tests can run alone"
	case dependencies && !c.Merge.Stack && c.Merge.Mode != config.ModePR && t.Queue > t.Agents/10:
		return "dependents waited for their blockers to land: `merge.stack: true` lets them start while those are tested"
	case longest == t.Queue:
		return fmt.Sprintf("beads waited longest in the merge queue: `merge.slots: %d` runs more suites at once, if the machine has room", 2*c.Merge.Slots)
	case dependencies && c.ClaimOrder != claim.ByChain:
		return "the agents took longest: `claim_order: chain` starts the longest chains of dependents first"
	}
	return "the agents took longest, so the queue keeps up: more `engine_slots` help if beads were left waiting for an engine"
}

func contestedFiles(conflicts []store.Event) []ContestedFile {
	counts := map[string]int{}
	for _, e := range conflicts {
		counts[e.Detail]++
	}
	files := []ContestedFile{}
	for file, n := range counts {
		files = append(files, ContestedFile{file, n, conflictRemedy(file)})
	}
	slices.SortFunc(files, func(a, b ContestedFile) int { return cmp.Or(b.Conflicts-a.Conflicts, strings.Compare(a.Path, b.Path)) })
	return files[:min(len(files), mostContestedFiles)]
}

func conflictRemedy(file string) string {
	name := strings.ToLower(path.Base(file))
	if slices.ContainsFunc([]string{".lock", "-lock.json", "-lock.yaml", "go.sum"}, func(end string) bool { return strings.HasSuffix(name, end) }) {
		return "list it under `merge.regenerate`, with the command that writes it"
	}
	return fmt.Sprintf("if beads only add lines to it, put `%s merge=union` in .gitattributes; otherwise split it, or order its beads with --blocked-by", file)
}
