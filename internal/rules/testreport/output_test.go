package testreport

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// The usual output of each runner is tested against the runner itself, in yard/suite. These are the rarer cases.
var rareOutputs = []struct {
	name, output string
	failed       []string
	other        string
}{
	{
		name:   "go: the time runs out after a failure",
		output: "--- FAIL: TestA (0.00s)\n    a_test.go:3: no\npanic: test timed out after 1s\n\trunning tests:\n\t\tTestB (1s)\nFAIL\tshop\t1.0s\n",
		failed: []string{"shop > TestA"}, other: "TestB (1s)",
	},
	{
		name:   "go: a test exits, with -v",
		output: "=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestB\nno database\nexit status 1\nFAIL\tshop\t1.0s\n",
		other:  "no database",
	},
	{
		name:   "go: TestMain fails after the tests",
		output: "PASS\ngoleak: found goroutines\nFAIL\tshop\t1.0s\n", other: "goleak",
	},
	{
		name:   "pytest: the closing list is switched off",
		output: "=== FAILURES ===\n___ TestA.test_b[1] ___\nE  no\n_ _ _ _ _\nmore\n=== 1 failed in 61.00s (0:01:01) ===\n",
		failed: []string{"TestA.test_b[1]"},
	},
	{
		name:   "pytest: a file does not load, without tracebacks",
		output: "=== short test summary info ===\nERROR test_a.py - ImportError\nFAILED test_b.py::test_b\n1 failed, 1 error in 0.1s\n",
		failed: []string{"test_b.py > test_b"}, other: "ERROR test_a.py",
	},
	{name: "pytest: only counts", output: "2 failed, 1 error in 0.1s\n", other: "pytest counts 2 failed, and names 0 of them"},
	{
		name: "Jest: projects, two errors of one test, and the summary of a large suite",
		output: "FAIL web src/a.test.js (5.1 s)\n  ● a › b\n    one\nSummary of all failing tests\n" +
			"FAIL web src/a.test.js (5.1 s)\n  ● a › b\n    one\n  ● a › b\n    two\nTest Suites: 1 failed, 1 total\nTests:       1 failed, 1 total\n",
		failed: []string{"web src/a.test.js > a > b"},
	},
	{
		name: "Vitest: tests share an error, and another is unhandled",
		output: "⎯⎯ Failed Tests 2 ⎯⎯\n FAIL  |web| a.test.ts > b\n FAIL  |web| a.test.ts > c\nError: no\n⎯⎯[1/2]⎯\n" +
			"⎯⎯ Unhandled Errors ⎯⎯\nError: late\n⎯⎯⎯\n Test Files  1 failed (1)\n      Tests  2 failed (2)\n",
		failed: []string{"|web| a.test.ts > b", "|web| a.test.ts > c"}, other: "Error: late",
	},
	{
		name: "Mocha: a hook fails, and an error belongs to no test",
		output: "  0 passing (2ms)\n  2 failing\n\n  1) cart:\n       \"before all\" hook for \"adds\":\n     Error: no\n\n" +
			"  2) Uncaught error outside test suite:\n     Error: late\n",
		failed: []string{`cart: > "before all" hook for "adds"`}, other: "Error: late",
	},
	{
		name:   "Mocha: two tests have one name",
		output: "  0 passing (2ms)\n  2 failing\n\n  1) adds:\n     Error: no\n\n  2) adds:\n     Error: no\n",
		failed: []string{"adds", "adds"},
	},
	{
		name: "node: a file does not load, as Node 23 and later say it",
		output: "SyntaxError: oops\n✖ a.test.js (9.1ms)\nℹ pass 0\nℹ duration_ms 12\n\n✖ failing tests:\n\n" +
			"test at a.test.js:1:1\n✖ a.test.js (9.1ms)\n  'test failed'\nnpm error code 1\nℹ pass 0\nℹ duration_ms 1\nthe end",
		other: "SyntaxError: oops",
	},
	{
		name: "cargo: a documentation test",
		output: "   Doc-tests shop\ntest src/lib.rs - add (line 5) ... FAILED\nfailures:\n---- src/lib.rs - add (line 5) stdout ----\nno\n" +
			"failures:\n    src/lib.rs - add (line 5)\ntest result: FAILED. 0 passed; 1 failed\nerror: doctest failed, to rerun pass `--doc`\n",
		failed: []string{"shop > src/lib.rs - add"},
	},
}

func TestRareOutputsAreRead(t *testing.T) {
	for _, c := range rareOutputs {
		report := ReadOutput(c.output)
		var failed []string
		for _, f := range report.Failed {
			failed = append(failed, f.String())
		}
		assert.Len(t, report.Formats, 1, c.name)
		assert.Equal(t, c.failed, failed, c.name)
		assert.Contains(t, report.Other, c.other, c.name)
		assert.Equal(t, c.other == "", report.Other == "", "%s: %s", c.name, report.Other)
	}
}

func TestOtherOutputIsNotTakenForAReport(t *testing.T) {
	for _, output := range []string{
		"", "3 checks passed\n12 modules transformed in 0.3s\n", "FAIL tests/a.test: wanted ok\nok   tests/b.test\n",
		"FAIL a.test.js\n  ● a\n    no\nKilled\n", "=== FAILURES ===\n___ test_a ___\nFatal Python error\n",
	} {
		assert.Zero(t, ReadOutput(output), output)
	}
}

func TestGoCountsItsTestsOnlyIfItNamesThemOrHasNone(t *testing.T) {
	assert.True(t, ReadOutput("ok  \tshop\t(cached)\n").Uncounted)
	assert.Equal(t, Report{Formats: []Format{GoTest}}, ReadOutput("?   \tshop\t[no test files]\nok  \tshop/tax\t0.1s [no tests to run]\n"))
	report := ReadOutput("=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestB\n--- SKIP: TestB (0.00s)\nPASS\nok  \tshop\t0.1s\n")
	assert.True(t, report.NamesAll())
	assert.Equal(t, []Test{{"shop", "TestA"}}, report.Passed)
}

func FuzzReadOutput(f *testing.F) {
	for _, c := range rareOutputs {
		f.Add(c.output)
	}
	f.Add("# Subtest: a\nnot ok 1 - a\n  ---\n  location: 'a.js:1:1'\n  ...\n# duration_ms 1\n")
	f.Fuzz(func(t *testing.T, output string) {
		report := ReadOutput(output)
		assert.GreaterOrEqual(t, report.Count, len(report.Failed))
		assert.True(t, report.Readable() || len(report.Failed) == 0)
	})
}
