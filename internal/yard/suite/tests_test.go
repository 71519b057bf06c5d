package suite

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"railyard/internal/config"
	"railyard/internal/rules/testreport"
)

const (
	redXML   = `<testsuite><testcase classname="cart" name="adds"/><testcase classname="cart" name="sums"><failure message="got 3"/></testcase></testsuite>`
	greenXML = `<testsuite><testcase classname="cart" name="adds"/><testcase classname="cart" name="sums"/></testsuite>`
)

func junitBed(t *testing.T, test, retest string) *bed {
	b := newBed(t, config.Track{Test: test, Retest: retest, Results: "out/**/*.xml"})
	b.write("red", redXML)
	b.write("green", greenXML)
	b.write("out/deep/keep", "")
	return b
}

func TestRetestGetsTheFailedTestsAndItsExitStatusDecides(t *testing.T) {
	b := junitBed(t, "cp red out/deep/a.xml; exit 1", `cat "$RY_TESTS"; cp red out/b.xml; test -e mended`)
	failure := b.fail()
	assert.Equal(t, []testreport.Failed{{Test: test("cart", "sums"), Output: "got 3"}}, failure.Tests)
	assert.True(t, failure.Narrowable)

	failure = b.fail(test("cart", "sums"), test("a\tb", "$(c)\nd"))
	assert.Equal(t, "cart\tsums\na b\t$(c) d\n", failure.Output)
	assert.Len(t, failure.Tests, 1, "the earlier run's file is not read again")

	b.write("mended", "")
	summary, ran := b.pass(test("cart", "sums"))
	assert.Zero(t, summary, "a narrow run says nothing of the whole suite")
	assert.Empty(t, ran)
}

func TestANarrowRunThatNamesNoFailureGivesWayToTheWholeSuite(t *testing.T) {
	for name, track := range map[string]config.Track{
		"retest does not know the test": {Test: "echo whole", Retest: "echo no such test; exit 4"},
		"the runner is missing":         {Test: "./missing/jest || echo whole"},
		"the derived command breaks":    {Test: `sh -c 'test $# = 0 && echo whole' mocha`},
	} {
		b := newBed(t, track)
		b.pass(test("cart", "sums"))
		assert.Contains(t, b.log.String(), "\nwhole\n", name)
	}
}

func TestAPassingSuiteIsSummarizedFromAllItsFiles(t *testing.T) {
	b := junitBed(t, "cp green out/a.xml; cp green out/deep/b.xml", "true")
	summary, ran := b.pass()
	assert.Equal(t, Summary{Formats: []testreport.Format{testreport.JUnit}, Count: 4, Counted: true, Narrowable: true}, summary)
	assert.Contains(t, ran, test("cart", "adds"))
}

func TestResultsThatCannotBeUsedCostOnlySpeed(t *testing.T) {
	for write, problem := range map[string]string{
		"true":                               "wrote no file that matches",
		"ln -s ../red out/a.xml":             "wrote no file that matches",
		"mkfifo out/a.xml":                   "wrote no file that matches",
		"head -c 60 red > out/a.xml":         "out/a.xml cannot be read: it is not JUnit XML",
		"dd of=out/a.xml bs=1 seek=70000000": "hold more than 64 MB",
	} {
		b := junitBed(t, write+"; echo the cause; test -e mended", "true")
		b.write("out/stale.xml", redXML)
		failure := b.fail()
		assert.Empty(t, failure.Tests, write)
		assert.False(t, failure.Narrowable, write)
		assert.Contains(t, failure.Evidence(1000), "the cause", write)

		b.write("mended", "")
		require.NoError(t, os.RemoveAll(filepath.Join(b.dir, "out", "a.xml")))
		summary, ran := b.pass()
		assert.ErrorContains(t, summary.Problem, problem)
		assert.False(t, summary.Counted || summary.Narrowable, write)
		assert.Empty(t, ran, write)
	}
}

const goFailure = `printf -- '--- FAIL: TestSum (0.00s)\n    got %s\nFAIL\nFAIL\tshop\t0.1s\n' "$SHOP_TOKEN"`

func TestOutputBeyondTheBoundIsNotRead(t *testing.T) {
	b := newBed(t, config.Track{Test: goFailure + "; head -c 67108864 /dev/zero; echo the end; exit 1"})
	err := b.runner.test(t.Context(), Place{Path: b.dir, Record: filepath.Join(b.dir, "record")}, b.track, Options{})
	var failure *Failure
	require.ErrorAs(t, err, &failure)
	assert.Empty(t, failure.Tests)
	assert.Contains(t, failure.Evidence(1000), "the end")
}

func TestTestsAreNamedBehindAScriptAndTheRestOfItsOutputIsShownToo(t *testing.T) {
	t.Setenv("SHOP_TOKEN", "very-secret-value")
	failure := newBed(t, config.Track{Test: goFailure + "; echo 'ok  other'; echo lint: unused import; exit 1"}).fail()
	assert.Equal(t, []testreport.Failed{{Test: test("shop", "TestSum"), Output: "got [masked]"}}, failure.Tests)
	assert.False(t, failure.Narrowable)
	evidence := failure.Evidence(2000)
	assert.True(t, strings.HasSuffix(evidence, "\nlint: unused import\n"), evidence)
	assert.NotContains(t, evidence, "\nok  other")
	assert.NotContains(t, evidence, "very-secret-value")
}

func TestASuiteThatHangsAfterAFailedTestIsMoreThanThatTest(t *testing.T) {
	failure := newBed(t, config.Track{Test: goFailure + "; sleep 600", Retest: "true"}, "limits: {test: 1s}").fail()
	assert.False(t, failure.Narrowable)
	assert.True(t, strings.HasPrefix(failure.Evidence(2000), "1 test failed, and then the suite did not finish:\n- shop > TestSum\n"))
}

func TestAFloodOfFailuresIsCountedWholeAndKeptInBounds(t *testing.T) {
	b := junitBed(t, "cp flood out/a.xml; exit 1", "true")
	var flood strings.Builder
	for i := range 1200 {
		fmt.Fprintf(&flood, `<testcase name="t%d%s"><failure>%s</failure></testcase>`, i, strings.Repeat("é", 300), strings.Repeat("x", 2000))
	}
	b.write("flood", "<testsuite>"+flood.String()+"</testsuite>")
	failure := b.fail()
	require.Len(t, failure.Tests, maxFailedTests)
	assert.LessOrEqual(t, len(failure.Tests[0].Name), maxNameBytes)
	assert.LessOrEqual(t, len(failure.Tests[0].Output), maxOutputBytes/maxFailedTests)
	evidence := failure.Evidence(16 << 10)
	assert.True(t, strings.HasPrefix(evidence, "1200 tests failed:\n"))
	assert.Contains(t, evidence, "- and 1184 more\n")
	assert.LessOrEqual(t, len(evidence), 16<<10)
}

func TestEvidenceSharesItsBytesFairly(t *testing.T) {
	failure := &Failure{Track: "main", Command: "npm test", What: "failed with exit status 8", explained: true}
	for i, size := range []int{100_000, 10, 50_000, 200, 9000, 9000, 0, 70_000} {
		output := fmt.Sprintf("start%d%send%[1]d", i, strings.Repeat("é", size/2))
		failure.Tests = append(failure.Tests, testreport.Failed{Test: test("", fmt.Sprint("t", i)), Output: output})
	}
	evidence := failure.Evidence(16 << 10)
	assert.True(t, strings.HasPrefix(evidence, "8 tests failed:\n- t0\n- t1\n- t2\n- t3\n- t4\n- t5\n- t6\n- t7\n\n`npm test` (track main) failed"), evidence)
	assert.InDelta(t, 16<<10-20, len(evidence), 20, "it uses its room, and no more")
	parts := strings.Split(evidence, "\n=== ")[1:]
	require.Len(t, parts, 8)
	for i, part := range parts {
		assert.Contains(t, part, fmt.Sprint("start", i))
		assert.Contains(t, part, fmt.Sprint("end", i))
	}
	assert.NotContains(t, parts[3], "[…]", "a short output is whole")
	assert.InDelta(t, len(parts[0]), len(parts[4]), 10, "long ones have equal shares")
}

func TestEvidenceDropsTheStackFramesOfLibrariesOnlyWhereRoomIsShort(t *testing.T) {
	frames := strings.Repeat("\n    at run (node_modules/mocha/runner.js:1:1)\n    at emit (node:events:2:2)", 20)
	failure := &Failure{Tests: []testreport.Failed{{Test: test("", "adds"), Output: "Error: no" + frames + "\n    at add (lib/cart.js:3:3)" + frames}}}
	assert.Contains(t, failure.Evidence(16<<10), frames)
	assert.Contains(t, failure.Evidence(1000), "\nError: no\n    at add (lib/cart.js:3:3)\n")
}

func TestEveryCommandGetsPortsAndASlot(t *testing.T) {
	failure := newBed(t, config.Track{Test: "echo $RY_SLOT $((RY_PORT - 20000)); exit 1"}).fail()
	var slot, offset int
	_, err := fmt.Sscan(failure.Output, &slot, &offset)
	require.NoError(t, err)
	assert.Positive(t, slot)
	assert.Equal(t, 10*slot, offset)
}
