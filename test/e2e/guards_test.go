package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/yard/ops"
	"railyard/test/rig"
)

const cartTests = "describe('cart', () => {\n  it('adds', () => { expect(add(1, 2)).toBe(3) })\n})\n"

const skipCart = `sed 's/describe(/describe.skip(/' cart.test.js > new; mv new cart.test.js` + "\n"

func TestAWeakenedTestIsRefusedOrWaitsForAPerson(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Config: "merge: {guard: [tests]}", Files: map[string]string{"cart.test.js": cartTests}})
	mended := y.Task("mended", skipCart+refused("refusal")+"git checkout -q cart.test.js; touch mended.orig; finish")
	explained := y.Task("explained", skipCart+`echo "it.only('is new', () => {})" > new.test.js; finish --explain "the cart is going away" --subject "test: rest the cart"`)
	late := y.Task("late", "touch late; finish; rm cart.test.js")
	y.Exits(3, "work", "--engines", "3")

	require.Contains(t, y.Starts(mended)[0].Prompt, "refuses a change that deletes, skips or loosens tests. If")
	require.Contains(t, answer(y, "refusal"), "cart.test.js: it adds `describe.skip`")
	require.Equal(t, []string{mended}, y.Landings())
	require.Contains(t, y.RequireBead(late, bead.Review, 0).Reason, "it deletes tests")
	b := y.RequireBead(explained, bead.Review, 0)
	require.Len(t, b.Findings, 2)
	require.Equal(t, "the cart is going away", b.Explanation)
	var message string
	for _, m := range y.Inbox() {
		if strings.Contains(m.Body, explained) {
			message = m.Body
		}
	}
	for _, shown := range []string{y.Ry("report") + message, y.Ry("why", explained), y.Ry("bead", "show", explained)} {
		for _, want := range []string{"describe.skip", "it.only", "the cart is going away"} {
			require.Contains(t, shown, want)
		}
	}

	y.Ry("approve", explained)
	y.Ry("switch", explained)
	require.Equal(t, "test: rest the cart", y.Git("-C", y.Repo, "log", "-1", "--format=%s", "main"))
	outcomes := map[string]ops.Outcome{}
	for _, f := range rig.JSON[ops.Report](y, "report").Flagged {
		outcomes[f.ID] = f.Outcome
	}
	require.Equal(t, map[string]ops.Outcome{mended: ops.LandedUnseen, explained: ops.LandedApproved, late: ops.InReview}, outcomes)

	y.Ry("revert", explained) // it deletes new.test.js, as the person has asked
	y.Exits(3, "work", "--engines", "1")
	require.Empty(t, y.Landed("new.test.js"))
}

func TestWithTheGuardsOffTheReportStillListsTheFindings(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Files: map[string]string{"cart.test.js": cartTests}})
	id := y.Task("untidy", skipCart+"echo A=1 > .env; touch readme; finish")
	require.Contains(t, y.Exits(2, "complete", id, "done", "--subject", "two\nlines"), "one line")
	y.Ry("work", "--engines", "1")

	require.Equal(t, []string{id}, y.Landings())
	report := y.Ry("report")
	for _, want := range []string{"landed without review", "describe.skip", ".env: it is an environment file", "cannot tell it from README"} {
		require.Contains(t, report, want)
	}
	require.NotContains(t, report, "Nothing needs you")
}

func TestASuspectedSecretIsPushedNowhereUntilAPersonApproves(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Config: "merge: {guard: [files], max_file_mb: 0.01}\nworkspaces: {push_every: 1s}\nlimits: {attempts: 1}"})
	set := y.Command(t.Context(), "ry", "secret", "set", "staging")
	set.Stdin = strings.NewReader("hush-vault-value")
	require.NoError(t, set.Run())
	awaitCheckpoint := `until grep -q "$RY_BEAD: push the unfinished" "$RY_HOME"/*/logs/eng*; do echo waiting; sleep 0.1; done` + "\n"
	removed := y.Task("removed", "echo hush-vault-value > notes; head -c 20000 /dev/zero > big; git add -A; git commit -qm wip\n"+awaitCheckpoint+
		refused("refusal")+"echo clean > notes; rm big; finish")
	kept := y.Task("kept", `echo hush-earlier > .env; git add -A; git commit -qm wip; echo hush-fixture > .env; finish --explain "a fixture"`)
	crashed := y.Task("crashed", "echo hush-crashed > .env.local; exit 1")
	y.Exits(3, "work", "--engines", "3")
	pushed := func() string { return y.Git("-C", y.Repo, "cat-file", "--batch-all-objects", "--batch") }

	require.Contains(t, answer(y, "refusal"), "notes: it holds a value from the yard's vault")
	require.Contains(t, answer(y, "refusal"), "big: it has")
	require.Equal(t, []string{removed}, y.Landings())
	y.RequireBead(kept, bead.Review, 0)
	y.Ry("complete", crashed, "by hand")
	require.Contains(t, y.Ry("switch", crashed, "--dry-run"), "a guard holds it")
	require.Contains(t, y.Exits(3, "switch", crashed), ".env.local")
	require.NotContains(t, pushed(), "hush")

	require.Contains(t, y.Ry("bead", "show", kept, "--diff"), "+hush-fixture")
	y.Ry("approve", kept)
	y.Ry("switch", kept)
	require.Equal(t, "hush-fixture\n", y.Landed(".env"))
	require.Equal(t, 1, strings.Count(pushed(), "hush"))
}

// namingSuite runs a test for each file in cases/, except for those that a file in hide/ names. One that holds "bad" fails.
const namingSuite = `echo run >> "$SHARED/suites"; status=0; echo '<testsuite>' > out.xml
for name in $(ls cases); do
  if [ -e "hide/$name" ]; then continue; elif grep -q bad "cases/$name"; then status=1; failure='<failure/>'; else failure=; fi
  echo "<testcase classname=\"cases\" name=\"$name\">$failure</testcase>" >> out.xml
done
echo '</testsuite>' >> out.xml; exit $status
`

func yardWithNamingSuite(t *testing.T, config, second string) *rig.Yard {
	return rig.New(t, rig.Options{
		Config: config, Tracks: "[{name: main, test: sh suite, results: out.xml}]",
		Files: map[string]string{"suite": namingSuite, "cases/first": "", "cases/second": second, "hide/nothing": ""},
	})
}

func TestATestThatNoLongerRunsIsAFinding(t *testing.T) {
	t.Parallel()
	y := yardWithNamingSuite(t, "merge: {guard: [tests]}", "")
	before, hides, after := y.HandIn("before", "touch cases/third"), y.HandIn("hides", "touch hide/second"), y.HandIn("after", "touch cases/fourth")
	y.Exits(3, "work", "--engines", "1")
	require.Equal(t, []string{before, after}, y.Landings())
	require.Contains(t, y.RequireBead(hides, bead.Review, 0).Reason, "do not run with it: cases > second")

	y.Ry("approve", hides)
	y.Ry("switch", hides)
	y.Ry("switch", y.HandIn("next", "touch next"))
	runs := len(y.SharedLines("suites"))
	y.Ry("switch", y.HandIn("later", "touch later"))
	require.Len(t, y.SharedLines("suites"), runs+1, "a new yardmaster knows the base's tests")
	require.Len(t, y.Landings(), 5)
}

func TestHidingTheFailingTestDoesNotMendARedBase(t *testing.T) {
	t.Parallel()
	y := yardWithNamingSuite(t, "merge: {guard: [tests]}", "bad")
	hides := y.HandIn("hides", "touch hide/second")
	require.Contains(t, y.Exits(3, "switch", hides), "cases > second")
	y.Ry("switch", y.HandIn("mends", "echo good > cases/second"))
	require.Len(t, y.Landings(), 1)
}

func TestWithTheGuardOffAVanishedTestCostsNoRunAndIsListed(t *testing.T) {
	t.Parallel()
	y := yardWithNamingSuite(t, "", "")
	y.Spawn("yardmaster")
	y.AwaitStatus(y.HandIn("first", "touch first"), bead.Done)
	hides := y.AwaitStatus(y.HandIn("hides", "touch hide/second"), bead.Done)
	require.Contains(t, hides.Findings.List(), "cases > second")
	require.Len(t, y.SharedLines("suites"), 2)
}

func TestASecretInAMessageIsPushedNowhereAndARefusalKeepsTheSubject(t *testing.T) {
	t.Parallel()
	token := "ghp_" + strings.Repeat("a1B2", 9)
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Config: "merge: {guard: [files]}"})
	id := y.Task("work", `touch one; git add -A; git commit -qm "try `+token+`"; touch two; git add -A; git commit -qm two
ry complete "$RY_BEAD" "used `+token+`" --subject "feat: count" 2> "$SHARED/refusal"; finish`)
	y.Ry("work", "--engines", "1")

	require.Contains(t, answer(y, "refusal"), "looks like a GitHub token")
	require.NotContains(t, y.Git("-C", y.Repo, "cat-file", "--batch-all-objects", "--batch"), token)
	require.Equal(t, "feat: count", y.Git("-C", y.Repo, "log", "-1", "--format=%s", "main"))
	y.Ry("switch", rig.JSON[bead.Bead](y, "revert", id).ID)
	require.Equal(t, `Revert "feat: count"`, y.Git("-C", y.Repo, "log", "-1", "--format=%s", "main"))
}
