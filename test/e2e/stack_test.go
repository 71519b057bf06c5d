package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/yard/ops"
	"railyard/test/rig"
)

func inEachMethod(t *testing.T, test func(t *testing.T, method string)) {
	t.Parallel()
	for _, method := range []string{"merge", "squash"} {
		t.Run(method, func(t *testing.T) {
			t.Parallel()
			test(t, method)
		})
	}
}

func TestADependentStartsOnQueuedWorkAndWaitsOutItsRepair(t *testing.T) {
	inEachMethod(t, func(t *testing.T, method string) {
		y := rig.New(t, rig.Options{Agent: rig.ByTitle, Test: rig.Await("go") + `! grep -s bad first`, Config: "merge: {stack: true, method: " + method + "}"})
		first := y.Task("first", `if [ $N = 1 ]; then echo bad; else echo good; fi > first; finish`)
		second := y.Task("second", `cp first "$SHARED/seen"; touch second; git add -A; git commit -qm Mine; finish`, "--blocked-by", first)
		third := y.Task("third", `cat first second > /dev/null && touch third; finish`, "--blocked-by", second)
		work := y.Spawn("work", "--engines", "2")

		require.Equal(t, []string{first, second}, y.AwaitStatus(third, bead.Merging).StackedOn)
		require.Equal(t, []string{"bad"}, y.SharedLines("seen"))
		require.Contains(t, y.Ry("why", third), "built on the queued work of "+first+", "+second)
		require.Contains(t, y.Ry("queue"), "on "+second)
		require.NotContains(t, y.Ry("bead", "show", third, "--diff"), "b/second")
		y.Signal("go")
		require.Zero(t, work.Exit(), work.Output())

		require.Equal(t, []string{first, second, third}, y.Landings())
		require.Equal(t, "good\n", y.Landed("first"))
		require.Len(t, y.Starts(""), 4, "the beads on top waited without a run")
		require.Equal(t, map[string]string{"merge": "3", "squash": "0"}[method], y.Git("-C", y.Repo, "rev-list", "--count", "--merges", "--first-parent", "main"))
	})
}

func TestACancelledBeadNeverLandsThroughOneOnTop(t *testing.T) {
	inEachMethod(t, func(t *testing.T, method string) {
		y := rig.New(t, rig.Options{Agent: rig.ByTitle, Test: rig.Await("go") + "true", Config: "merge: {stack: true, method: " + method + "}"})
		under := y.Task("under", `echo unwanted > under; finish`)
		apart := y.Task("apart", `touch apart; finish`, "--blocked-by", under)
		entangled := y.Task("entangled", `if [ $N = 1 ]; then echo mine >> under; else git rm -qf under; touch entangled; fi; finish`, "--blocked-by", under)
		work := y.Spawn("work", "--engines", "2")
		y.AwaitStatus(apart, bead.Merging)
		y.AwaitStatus(entangled, bead.Merging)
		y.Ry("bead", "cancel", under)
		y.Signal("go")
		require.Zero(t, work.Exit(), work.Output())

		require.Equal(t, "README\napart\nentangled", y.Git("-C", y.Repo, "ls-tree", "--name-only", "main"))
		require.Empty(t, y.Git("-C", y.Repo, "log", "--full-history", "main", "--", "under"))
		require.Len(t, y.Starts(apart), 1)
	})
}

func TestWorkInReviewReleasesNobody(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Test: rig.Await("go") + "true", Config: "merge: {stack: true, protected: [guarded]}"})
	first := y.Task("first", `touch guarded; finish`)
	second := y.Task("second", `cp guarded second; finish`, "--blocked-by", first)
	y.Exits(3, "work", "--engines", "2")
	require.Empty(t, y.Starts(second))

	y.Ry("approve", first)
	work := y.Spawn("work", "--engines", "2")
	y.AwaitStatus(second, bead.Merging)
	y.Signal("go")
	require.Zero(t, work.Exit(), work.Output())
}

func TestBeadsOnOneFileEachResolveOnce(t *testing.T) {
	t.Parallel()
	const beads = 5
	y := rig.New(t, rig.Options{
		Files: map[string]string{"CHANGES": "start\n"}, Test: rig.Await("go") + "true", Config: "limits: {attempts: 1}\nmerge: {method: squash}",
		Agent: `if grep -q '^<<<' CHANGES; then sed -i.old '/^[<=>]/d' CHANGES; rm CHANGES.old; else
			echo "$RY_BEAD" >> CHANGES; echo >> "$SHARED/begun"; until [ $(wc -l < "$SHARED/begun") = 5 ]; do sleep 0.05; done; fi
			ry complete "$RY_BEAD" "a line"`,
	})
	ids := []string{"start"}
	for i := range beads {
		ids = append(ids, y.Create(fmt.Sprint("line ", i)))
	}
	work := y.Spawn("work", "--engines", fmt.Sprint(beads))
	y.Until("all are resolved while the first is still tested", func() bool { return len(y.Starts("")) == 2*beads-1 })
	y.Signal("go")
	require.Zero(t, work.Exit(), work.Output())

	require.ElementsMatch(t, ids, strings.Fields(y.Landed("CHANGES")))
	require.Len(t, y.Starts(""), 2*beads-1)
	report := rig.JSON[ops.Report](y, "report")
	require.Equal(t, []any{"CHANGES", beads - 1}, []any{report.Conflicts[0].Path, report.Conflicts[0].Conflicts})
	require.Regexp(t, `(?s)CHANGES merge=union.*agents .*merge queue .*waiting for people`, y.Ry("report"))
}

func TestConflictsEndAtTheirLimitAndOneThatIsGoneCostsNoRun(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Files: map[string]string{"line": "zero\n"}, Config: "limits: {conflicts: 1}"})
	gone, stubborn := y.HandIn("gone", "echo one > line"), y.HandIn("stubborn", "echo two > line")
	y.PushChange("main", "echo theirs > line")
	for _, id := range []string{gone, stubborn} {
		require.Contains(t, y.Exits(1, "switch", id), "merge conflict with main")
	}
	y.PushChange("main", "echo zero > line")
	y.Exits(3, "work", "--engines", "1", "--limit", "1")
	y.RequireBead(gone, bead.Done, 0)
	require.Empty(t, y.Starts(gone))

	y.Ry("complete", stubborn, "as it was")
	y.Exits(1, "switch", stubborn)
	require.Contains(t, y.RequireBead(stubborn, bead.Blocked, 0).Reason, "limits.conflicts")
}

func TestSquashLandsOneCommitThatCanBeReverted(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Config: "merge: {method: squash}"})
	id := y.Task("job", `for f in a b; do touch $f; git add $f; git commit -qm $f; done; finish --subject "feat: add two files"`)
	y.Ry("work", "--engines", "1")
	require.Equal(t, "feat: add two files\n\ndid job\n\nBead: "+id+"\nAgent: command\n\nStart", y.Git("-C", y.Repo, "log", "--format=%B"))

	y.PushChange("main", "touch later")
	y.Ry("switch", rig.JSON[bead.Bead](y, "revert", id).ID)
	require.Equal(t, "README\nlater", y.Git("-C", y.Repo, "ls-tree", "--name-only", "main"))
	require.Empty(t, y.Git("-C", y.Repo, "rev-list", "--merges", "main"))
	y.RequireBead(id, bead.Draft, 0)
}

// namedSuite has a test for each letter, which fails if the file breaks-LETTER exists. It logs what it runs.
const namedSuite = `tests="a b c d"; kind=whole
[ -z "$RY_TESTS" ] || { tests=$(cut -f2 "$RY_TESTS"); kind=narrow; }
echo $kind >> "$SHARED/runs"; status=0
{ echo '<testsuite>'; for t in $tests; do
	if [ -e breaks-$t ] || { [ $t = d ] && rm "$SHARED/flake" 2>/dev/null; }; then status=1; echo "<testcase classname='s' name='$t'><failure>$t is broken</failure></testcase>"
	else echo "<testcase classname='s' name='$t'/>"; fi
done; echo '</testsuite>'; } > results.xml
exit $status
`

func TestCulpritsAndFlakesAreFoundWithTheFailedTestsAlone(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{
		Files:  map[string]string{"suite.sh": namedSuite, ".gitignore": "results.xml\n"},
		Tracks: `[{name: main, test: sh suite.sh, retest: sh suite.sh, results: results.xml}]`, Config: "limits: {attempts: 1}",
	})
	var ids []string
	for _, file := range []string{"one", "breaks-a", "two", "breaks-c", "three"} {
		ids = append(ids, y.HandIn(file, "touch "+file))
	}
	y.Exits(3, "work", "--engines", "1")
	require.Equal(t, []string{ids[0], ids[2], ids[4]}, y.Landings())
	require.Equal(t, []string{"s > a"}, y.RequireBead(ids[1], bead.Blocked, 1).FailedTests)
	require.Equal(t, []string{"s > c"}, y.RequireBead(ids[3], bead.Blocked, 1).FailedTests)
	require.Equal(t, 2, strings.Count(y.Read(filepath.Join(y.Shared, "runs")), "whole"))

	y.Signal("flake")
	y.Ry("switch", y.HandIn("four", "touch four"))
	require.Regexp(t, `Flaky tests\s+1 flake\s+main\s+s > d`, y.Ry("report"))
}

func TestSlotsRunSideBySideAndARunThatNoLongerMattersIsStopped(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{
		Config: "merge: {slots: 2, batch: 1}\nlimits: {attempts: 1}",
		Test: `echo "$RY_PORT $RY_SLOT $PWD" >> "$SHARED/places"; [ -e bad ] || exit 0
			[ ! -e good ] || { echo $$ > "$SHARED/pid"; exec sleep 3600; }; ` + rig.Await("go") + "false",
	})
	bad, good := y.HandIn("bad", "touch bad"), y.HandIn("good", "touch good")
	y.Spawn("yardmaster")
	y.AwaitFile("pid")
	y.Until("both slots show", func() bool {
		return len(rig.JSON[ops.QueueView](y, "queue").Tests) == 2 && len(y.SharedLines("places")) == 2
	})
	require.Regexp(t, `(?s)slot 1.*1 bead.*slot 2.*2 beads`, y.Ry("queue"))
	require.Contains(t, y.Ry("why", good), "the run in slot 2")
	first, second := strings.Fields(y.SharedLines("places")[0]), strings.Fields(y.SharedLines("places")[1])
	for i := range first {
		require.NotEqual(t, first[i], second[i])
	}
	y.Signal("go")
	y.AwaitStatus(good, bead.Done)
	y.RequireBead(bad, bead.Blocked, 1)
	require.NotZero(t, y.Exec("sh", "-c", "kill -0 "+y.SharedLines("pid")[0]).Code)
}

func TestWithdrawnLinesDoNotComeBackWithALineBesideThem(t *testing.T) {
	inEachMethod(t, func(t *testing.T, method string) {
		y := rig.New(t, rig.Options{
			Agent: rig.ByTitle, Test: rig.Await("go") + "true", Config: "merge: {stack: true, method: " + method + "}",
			Files: map[string]string{".gitattributes": "log merge=union\n", "log": "start\n", "list": "start\n"},
		})
		under := y.Task("under", `echo under | tee -a log >> list; finish`)
		united := y.Task("united", `echo united >> log; finish`, "--blocked-by", under)
		keepsBoth := y.Task("both", `if [ $N = 1 ]; then echo both >> list; else grep -v '^[<=>]' list > new; mv new list; fi; finish`, "--blocked-by", under)
		work := y.Spawn("work", "--engines", "2")
		y.AwaitStatus(united, bead.Merging)
		y.AwaitStatus(keepsBoth, bead.Merging)
		y.Ry("bead", "cancel", under)
		y.Signal("go")
		require.Zero(t, work.Exit(), work.Output())
		require.Equal(t, []string{"start\nunited\n", "start\nboth\n"}, []string{y.Landed("log"), y.Landed("list")})

		y.PushChange("main", "echo later >> log")
		y.Ry("switch", rig.JSON[bead.Bead](y, "revert", united).ID)
		require.Equal(t, "start\nlater\n", y.Landed("log"))
	})
}
