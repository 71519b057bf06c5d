package chaos

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/test/rig"
)

// untidyBead is a bead with what its agent means to change, as `git diff --name-status` would list it.
type untidyBead struct {
	id, title, track string
	habit
}

func (b untidyBead) intent() []string {
	file := b.track + "/" + b.title
	changes := []string{"A\t" + file + ".a", "A\t" + file + ".b"}
	for _, change := range b.also {
		changes = append(changes, strings.ReplaceAll(change, "$F", file))
	}
	slices.Sort(changes)
	return changes
}

// TestUntidyWork has every habit at work at once, against a picky host and a base that a person pushes to.
func TestUntidyWork(t *testing.T) {
	t.Parallel()
	random, full := seeded(t)
	each := 1
	if full {
		each = 3
	}
	y, beads := untidyYard(t, random, each)
	work := y.Spawn("work", "--engines", "4")
	forced := pushToBase(y, random, 3*each)
	for landed := 0; !work.Ended(); landed = len(y.Landings()) {
		y.Until("another bead lands", func() bool { return work.Ended() || len(y.Landings()) > landed })
	}
	// A refusal that names no file is pinned on its bead only once other work lands, and that bead may have come last.
	for range each {
		if len(rig.JSON[[]bead.Bead](y, "bead", "list", "--status", "merging")) > 0 {
			y.Task(fmt.Sprint("api-late-", len(y.Landings())), habits[0].script, "--track", "api")
			y.Exits(3, "work", "--engines", "4")
		}
	}
	broken := slices.Concat(checkIntents(y, beads), checkTipsAfresh(y), checkForcedOff(y, forced))
	require.Empty(t, broken, work.Output())
	t.Logf("%d beads, %d tips, %d suite runs, %d commits forced off", len(beads), len(tips(y)), strings.Count(y.Read(filepath.Join(y.Shared, "suites")), "\n"), len(forced))
}

func untidyYard(t *testing.T, random *rand.Rand, each int) (*rig.Yard, []untidyBead) {
	files := map[string]string{".gitignore": "out/\n*.log\n", "shared.txt": "start\n"}
	addSource := func(file string) { files[file+".src"], files[file+".needs"] = "", filepath.Base(file)+".src\n" }
	addSource("api/start")
	addSource("lib/start")
	var beads []untidyBead
	for i, h := range slices.Repeat(habits, each) {
		track := []string{"api", "lib"}[random.IntN(2)]
		beads = append(beads, untidyBead{title: fmt.Sprint(track, "-", h.name, "-", i), track: track, habit: h})
		addSource(track + "/" + beads[i].title)
	}
	random.Shuffle(len(beads), func(i, j int) { beads[i], beads[j] = beads[j], beads[i] })
	y := rig.New(t, rig.Options{
		Agent: untidyAgent, Files: files, Config: "limits: {attempts: 6}\n" + fastQueue([]string{"merge", "squash"}[random.IntN(2)]),
		Tracks: fmt.Sprintf(`[{name: api, file_patterns: ["api/**"], test: %q}, {name: lib, file_patterns: ["lib/**"], test: %q}]`, suites["api"], suites["lib"]),
	})
	y.Git("-C", y.Repo, "config", "core.logAllRefUpdates", "true")
	y.Write(filepath.Join(y.Repo, "hooks", "pre-receive"), pickyHost)
	for i, b := range beads {
		flags := []string{"--track", b.track}
		if blocker := beads[random.IntN(len(beads))]; blocker.id != "" && blocker.name != hopeless {
			flags = append(flags, "--blocked-by", blocker.id)
		}
		beads[i].id = y.Task(b.title, b.script, flags...)
	}
	return y, beads
}

// pushToBase is a person who pushes to the base, and takes every other push back if nothing has landed on top.
// It returns the files of the commits that were taken back.
func pushToBase(y *rig.Yard, random *rand.Rand, pushes int) (forced []string) {
	const push = `cd "$(mktemp -d "$SHARED/clone.XXXXXX")"; git clone -q "$1" .; touch "$2"; git add -A
		git -c user.name=other -c user.email=other@example.invalid commit -qm "By hand"; git push -q; sleep "$3"
		[ "$4" = true ]; git push -q --force-with-lease origin HEAD^:main`
	for i := range pushes {
		file := fmt.Sprint("by-hand-", i)
		if y.Exec("sh", "-ec", push, "sh", y.Repo, file, fmt.Sprintf("%.1f", 2*random.Float64()), strconv.FormatBool(i%2 == 0)).Code == 0 {
			forced = append(forced, file)
		}
	}
	return forced
}

// checkIntents wants every bead that can be done to be so, with exactly the changes that its agent meant.
func checkIntents(y *rig.Yard, beads []untidyBead) (broken []string) {
	for _, want := range beads {
		b, status := y.Bead(want.id), bead.Done
		if want.name == hopeless {
			status = bead.Blocked
		}
		if b.Status != status {
			broken = append(broken, fmt.Sprintf("%s is %s: %s", want.title, b.Status, b.Reason))
		}
		if b.Status != bead.Done {
			continue
		}
		changes := strings.Split(y.Git("-C", y.Repo, "diff", "--name-status", "--no-renames", b.MergeCommit+"^", b.MergeCommit), "\n")
		slices.Sort(changes)
		if !slices.Equal(changes, want.intent()) {
			broken = append(broken, fmt.Sprintf("%s is done with %q, and meant %q", want.title, changes, want.intent()))
		}
	}
	return broken
}

// checkTipsAfresh runs each suite on every tip that the base has had, in a clone of its own.
func checkTipsAfresh(y *rig.Yard) (broken []string) {
	const test = `cd "$(mktemp -d "$SHARED/check.XXXXXX")"; git clone -qs --no-checkout "$1" .; git checkout -q "$2"; CHECKING=1 sh -c "$3"`
	for tip := range strings.FieldsSeq(y.Git("-C", y.Repo, "log", "--walk-reflogs", "--format=%H", y.Branch)) {
		for track, suite := range suites {
			if r := y.Exec("sh", "-ec", test, "sh", y.Repo, tip, suite); r.Code != 0 {
				broken = append(broken, fmt.Sprintf("the base was at %.8s, which fails the tests of %s: %s", tip, track, r.Stdout+r.Stderr))
			}
		}
	}
	return broken
}

func checkForcedOff(y *rig.Yard, files []string) (broken []string) {
	for _, file := range files {
		if y.Git("-C", y.Repo, "log", "--format=%h", "--full-history", y.Branch, "--", file) != "" {
			broken = append(broken, "the commit with "+file+" was forced off the base, and is back")
		}
	}
	return broken
}
