package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/ui/exit"
)

const (
	// badPrefix starts the title of a bead whose file fails the suite.
	badPrefix = "bad-"
	// workLimit ends a yard that hangs.
	workLimit = 10 * time.Minute
)

// entry is a bead in a backlog file.
type entry struct {
	Key       string      `json:"key"`
	Title     string      `json:"title"`
	Status    bead.Status `json:"status,omitempty"`
	BlockedBy []string    `json:"blocked_by,omitempty"`
}

func independent(n int) []entry {
	entries := make([]entry, n)
	for i := range entries {
		name := fmt.Sprintf("bead-%d", i)
		entries[i] = entry{Key: name, Title: name}
	}
	return entries
}

// slowSuite is a test command that takes that long, counts its runs, and fails on a bad bead's file.
func slowSuite(d time.Duration) string {
	return fmt.Sprintf(`echo >>"$BENCH/test-runs"; sleep %g; ! ls %s*`, d.Seconds(), badPrefix)
}

// load imports a backlog, and returns how long `ry bead import` took.
func (r *rig) load(ctx context.Context, entries []entry) (time.Duration, error) {
	file, err := json.Marshal(map[string][]entry{"beads": entries})
	// Importing a file of the same name again would update its beads.
	name := store.NewID("backlog") + ".json"
	if err := errors.Join(err, os.WriteFile(r.path(name), file, 0o600)); err != nil {
		return 0, err
	}
	return r.time(ctx, "ry bead import "+name)
}

// shift is what a yard did with a backlog.
type shift struct {
	took             time.Duration // from the launch of `ry work` to the last landing
	landed, testRuns int
	starts, finishes map[string]time.Time // of each bead's agent, by title
}

func (s shift) String() string {
	return fmt.Sprintf("%d landed in %s and %d test runs", s.landed, brief(s.took), s.testRuns)
}

// work runs a backlog through a fresh yard, and checks the outcome.
func (b *bench) work(ctx context.Context, s setup, engines int, entries []entry) (shift, error) {
	ctx, cancel := context.WithTimeout(ctx, workLimit)
	defer cancel()
	return withRig(ctx, b, s, func(r *rig) (shift, error) {
		if _, err := r.load(ctx, entries); err != nil {
			return shift{}, err
		}
		began := time.Now()
		_, err := r.run(ctx, fmt.Sprintf("ry work --json --engines %d", engines))
		// Work is left where beads are bad, and audit says whether it is the right work.
		if ended, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || ended.ExitCode() != exit.WorkLeft) {
			return shift{}, errors.Join(err, ctx.Err())
		}
		return r.audit(ctx, began)
	})
}

// audit checks that each agent started once, and that exactly the good beads are done and on main.
func (r *rig) audit(ctx context.Context, began time.Time) (s shift, err error) {
	starts, startsErr := r.stamps("starts")
	finishes, finishesErr := r.stamps("finishes")
	beads, beadsErr := r.yard.Store.Beads(ctx, store.Filter{})
	tree, treeErr := r.run(ctx, "git -C origin.git ls-tree --name-only main")
	if err := errors.Join(startsErr, finishesErr, beadsErr, treeErr); err != nil {
		return s, err
	}
	testRuns, _ := os.ReadFile(r.path("test-runs")) // only slowSuite writes it
	s = shift{testRuns: len(testRuns), starts: starts, finishes: finishes}
	files := strings.Fields(tree)
	for _, b := range beads {
		good, onMain := !strings.HasPrefix(b.Title, badPrefix), slices.Contains(files, b.Title)
		if starts[b.Title].IsZero() || onMain != good || (b.Status == bead.Done) != good {
			return s, fmt.Errorf("%s is %s (agent started: %t, file on main: %t) %s", b.Title, b.Status, !starts[b.Title].IsZero(), onMain, b.Reason)
		}
		if good {
			s.landed++
			s.took = max(s.took, b.FinishedAt.Sub(began))
		}
	}
	return s, nil
}

// stamps reads one of the files that agent.sh writes, where no bead may appear twice.
func (r *rig) stamps(file string) (map[string]time.Time, error) {
	text, err := os.ReadFile(r.path(file))
	stamps := map[string]time.Time{}
	for line := range strings.Lines(string(text)) {
		var title string
		var nanoseconds int64
		if _, err := fmt.Sscan(line, &title, &nanoseconds); err != nil {
			return nil, fmt.Errorf("read the agent's %s: %w", file, err)
		}
		if _, again := stamps[title]; again {
			return nil, fmt.Errorf("the agent of %s ran more than once", title)
		}
		stamps[title] = time.Unix(0, nanoseconds)
	}
	return stamps, err
}
