// Package chaos works a backlog while it kills and freezes the yard's processes, and then checks the promises.
package chaos

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/test/dolttest"
	"railyard/test/rig"
)

const stale = 3 * time.Second

// agent leaves a child behind, notes which of its writes were acknowledged, and
// for a careless bead first hands in work that fails the tests.
const agent = `
sh -c 'while sleep 1; do :; done' "$SHARED/stray" &
echo "$RY_ENGINE" >> "$SHARED/engines"
mkdir -p work; echo "$RY_RUN" > "work/$RY_BEAD"
ry progress "$RY_BEAD" "note of $RY_RUN" && echo "note of $RY_RUN" >> "$SHARED/acknowledged"
case $RY_BEAD_TITLE in
careless) grep -q 'is broken' "$PROMPT" && rm -f "$RY_BEAD.broken" || touch "$RY_BEAD.broken" ;;
waits) mkdir "$SHARED/waiting" && until [ -e "$SHARED/calm" ]; do sleep 0.2; done ;;
last) until [ -e "$SHARED/calm" ]; do sleep 0.2; done ;;
*) sleep 1 ;;
esac
ry complete "$RY_BEAD" done`

// suite notes every tree that it passes.
const suite = `for f in *.broken; do [ ! -e "$f" ] || { echo "$f is broken"; exit 1; }; done; git rev-parse 'HEAD^{tree}' >> "$SHARED/passed"`

// options describe a yard that gives a silent process up after lease.
func options(lease time.Duration) rig.Options {
	return rig.Options{
		Agent: agent, Tracks: fmt.Sprintf("[{name: main, engine_slots: 8, test: %q}]", suite),
		Config: fmt.Sprintf("limits: {attempts: 1000, silence: 1h}\nheartbeat: {interval: 500ms, stale: %s}\n", lease) + fastQueue("merge"),
	}
}

// fastQueue turns on all that lets the merge queue work ahead of what has landed.
func fastQueue(method string) string {
	return "claim_order: chain\nmerge: {slots: 3, stack: true, method: " + method + "}"
}

// newYard has a long lease, so that outside a storm a slow machine is not taken for a dead one.
func newYard(t *testing.T) *rig.Yard {
	y := rig.New(t, options(time.Hour))
	y.Git("-C", y.Repo, "config", "core.logAllRefUpdates", "true")
	return y
}

// seeded returns a test's source of chance, and whether this is the long run of `make chaos`.
func seeded(t *testing.T) (random *rand.Rand, full bool) {
	seed, full := uint64(1), os.Getenv("RY_CHAOS_FULL") == "1"
	if full {
		seed = rand.Uint64N(1e9)
	} else if testing.Short() {
		t.Skip("takes half a minute")
	}
	if typed := os.Getenv("RY_CHAOS_SEED"); typed != "" {
		var err error
		seed, err = strconv.ParseUint(typed, 10, 64)
		require.NoError(t, err, "SEED is a whole number")
	}
	t.Logf("make chaos SEED=%d", seed)
	return rand.New(rand.NewPCG(seed, 0)), full
}

func TestChaos(t *testing.T) {
	t.Parallel()
	random, full := seeded(t)
	beads, engines, rounds := 8, 3, 1
	if full {
		beads, engines, rounds = 200, 8, 12
	}
	y := newYard(t)
	y.Write(filepath.Join(y.Shared, "backlog.yaml"), backlog(random, beads))
	y.Ry("bead", "import", filepath.Join(y.Shared, "backlog.yaml"))

	began := time.Now()
	work := y.Spawn("work", "--engines", strconv.Itoa(engines))
	y.AwaitFleet(slices.Repeat([]string{"main"}, engines)...)
	y.AwaitFile("passed")
	s := newStorm(y, random)
	y.Configure(options(stale))
	s.rage(rounds, beads)
	y.Configure(options(time.Hour))
	landedMeanwhile := len(y.Landings())
	y.Signal("calm")
	for landed := landedMeanwhile; landed < beads; landed = len(y.Landings()) {
		y.Until("another bead lands", func() bool { return len(y.Landings()) > landed })
	}
	require.Zero(t, work.Exit(), work.Output())

	endings := map[bead.RunStatus]int{}
	for _, run := range rig.JSON[[]struct{ Status bead.RunStatus }](y, "db", "sql", "SELECT status FROM runs") {
		endings[run.Status]++
	}
	require.Empty(t, check(y, s.seen))
	t.Logf("%d beads in %s, %d of them during %d faults: %v", beads, time.Since(began).Round(time.Second), landedMeanwhile, rounds*len(faults), s.struck)
	t.Logf("%d tips, %d acknowledged writes, %d processes seen, runs: %v", len(tips(y)), len(y.SharedLines("acknowledged")), len(s.seen), endings)
}

// backlog gives each bead up to two blockers. The last bead keeps the yard at work until the storm is over.
func backlog(random *rand.Rand, beads int) string {
	text := "- {title: last, priority: 0}\n"
	for i := range beads - 1 {
		title := fmt.Sprint("bead ", i)
		if i%25 == 2 {
			title = "careless"
		}
		var blockers []string
		for range min(i, random.IntN(3)) {
			blockers = append(blockers, fmt.Sprint("k", random.IntN(i)))
		}
		text += fmt.Sprintf("- {key: k%d, title: %s, blocked_by: [%s]}\n", i, title, strings.Join(slices.Compact(blockers), ", "))
	}
	return text
}

// An engine is frozen until its bead has been taken away and landed. Without
// the token check and the lifecycle's own, it then reopens the bead, which lands a second time.
func TestCheckerFailsWithoutTheTokenCheck(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("builds a program")
	}
	y := newYard(t)
	id := y.Create("waits")
	ctx, cancel := context.WithCancel(t.Context())
	unfenced := y.Command(ctx, buildUnfenced(t))
	require.NoError(t, unfenced.Start())
	defer func() { cancel(); _ = unfenced.Wait() }()
	y.AwaitFile("waiting")

	thaw := y.Suspend(unfenced.Process.Pid)
	y.Ry("bead", "reassign", id)
	y.Spawn("engine", "start")
	y.Spawn("yardmaster")
	y.AwaitStatus(id, bead.Done)
	thaw()
	y.Until("the replaced run is settled", func() bool { return rig.JSON[[]store.Run](y, "runs", id)[0].EndedAt != nil })
	y.AwaitStatus(id, bead.Done)

	require.Equal(t, []string{id + " landed 2 times"}, check(y, nil))
}

func buildUnfenced(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "ry-engine")
	args := []string{"build", "-buildvcs=false", "-overlay", withoutChecks(t), "-ldflags=-w", "-o", path}
	// Built as this test was, it finds its dependencies in the build cache.
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	out, err := exec.CommandContext(t.Context(), "go", append(args, "railyard/cmd/ry-engine")...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return path
}

// withoutChecks writes an overlay for `go build`, in which any run holds any bead and any move starts from any state.
func withoutChecks(t *testing.T) string {
	dir, replace := t.TempDir(), map[string]string{}
	for file, check := range map[string]string{
		"internal/store/claim.go":           "b.Token == r.ID",
		"internal/rules/lifecycle/table.go": "slices.Contains(t.From, from)",
	} {
		original := filepath.Join(dolttest.Root(), file)
		source, err := os.ReadFile(original)
		require.NoError(t, err)
		require.Contains(t, string(source), check)
		replace[original] = filepath.Join(dir, filepath.Base(file))
		require.NoError(t, os.WriteFile(replace[original], []byte(strings.Replace(string(source), check, "true", 1)), 0o600))
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{replace})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o600))
	return filepath.Join(dir, "overlay.json")
}
