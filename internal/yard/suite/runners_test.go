package suite

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"railyard/internal/config"
	"railyard/internal/rules/testreport"
	"railyard/test/dolttest"
)

// project describes one of the projects in testdata. Each has two tests that fail unless MENDED is set, with "first fault"
// and "second fault", a skipped one, and a bystander that leaves a file when it runs. Its files below broken/ do not load.
type project struct {
	name, test    string
	format        testreport.Format
	first, second testreport.Test
	absent        testreport.Test // a test that another commit has
	passing       int             // how many tests are counted once all pass; 0 if the runner does not say
	namesAll      bool
	prints        bool     // what a test prints can be told to be its own
	stopsAtBroken bool     // no test runs if a file does not load
	otherLines    []string // test lines with other forms of output
}

const oddTitle = "total > with tax > it's $5 (net) #1"

var projects = []project{
	{
		name: "go", test: "go vet ./cart && go test -count 1 ./...", format: testreport.GoTest, prints: true,
		first: test("example.com/shop/cart", "TestTotal/it's_$5_(net)"), second: test("example.com/shop/tax", "TestRate"),
		absent:     test("example.com/shop/new", "TestNew"),
		otherLines: []string{"go test -v ./...", "go test -json ./..."},
	},
	{
		name: "pytest", test: "pytest -v", format: testreport.Pytest, passing: 4, namesAll: true, prints: true, stopsAtBroken: true,
		first: test("tests/test_cart.py", "TestTotal::test_sum[it's $5 - (net)]"), second: test("tests/test_tax.py", "test_rate"),
		absent:     test("tests/test_new.py", "test_new"),
		otherLines: []string{"python3 -m pytest -q --color yes tests", "pytest -qq --tb=no"},
	},
	{
		name: "jest", test: "npm test", format: testreport.Jest, passing: 4,
		first: test("test/cart.test.js", oddTitle), second: test("test/tax.test.js", "has a rate"),
		absent:     test("test/new.test.js", "is new"),
		otherLines: []string{"jest --verbose --colors"},
	},
	{
		name: "vitest", test: "npm test", format: testreport.Vitest, passing: 4, prints: true,
		first: test("test/cart.test.js", oddTitle), second: test("test/tax.test.js", "has a rate"),
		absent: test("test/new.test.js", "is new"),
	},
	{
		name: "mocha", test: "npm test", format: testreport.Mocha, passing: 4, namesAll: true, stopsAtBroken: true,
		first: test("", oddTitle), second: test("", "has a rate"), absent: test("", "is new"),
		otherLines: []string{"mocha --reporter dot --color"},
	},
	{
		name: "node", test: "npm test", format: testreport.NodeTest, passing: 4,
		first: test("test/cart.test.js", oddTitle), second: test("test/tax.test.js", "has a rate"),
		absent:     test("test/new.test.js", "is new"),
		otherLines: []string{"node --test --test-reporter spec", "node --test --test-reporter=tap"},
	},
	{
		name: "cargo", test: "cargo test --offline --no-fail-fast", format: testreport.Cargo, passing: 4, namesAll: true, prints: true,
		first: test("shop", "total::net"), second: test("tax", "rate"), absent: test("shop", "new"),
	},
}

// unpack writes the project's files, or else its broken ones.
func (p project) unpack(b *bed, broken bool) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", p.name+".txtar"))
	require.NoError(b.t, err)
	for _, file := range archive.Files {
		if name, isBroken := strings.CutPrefix(file.Name, "broken/"); isBroken == broken {
			b.write(name, string(file.Data))
		}
	}
}

func (p project) bed(t *testing.T) (b *bed, bystander string) {
	if testing.Short() {
		t.Skip("heavy: run without -short")
	}
	tools, scratch := filepath.Join(dolttest.Root(), ".tools", "runners"), t.TempDir()
	t.Setenv("PATH", strings.Join([]string{filepath.Join(tools, "node_modules", ".bin"), filepath.Join(tools, "conda", "bin"), os.Getenv("PATH")}, ":"))
	if _, err := exec.LookPath(p.name); err != nil {
		t.Skipf("%s is not installed for the tests: run scripts/install-runners.sh", p.name)
	}
	bystander = filepath.Join(scratch, "bystander")
	for name, value := range map[string]string{
		"BYSTANDER": bystander, "TMPDIR": scratch, "CARGO_HOME": scratch, "npm_config_cache": scratch, "npm_config_update_notifier": "false",
	} {
		t.Setenv(name, value)
	}
	b = newBed(t, config.Track{Test: p.test})
	if p.format == testreport.Vitest {
		require.NoError(t, os.Mkdir(filepath.Join(b.dir, "node_modules"), 0o755))
		require.NoError(t, os.Symlink(filepath.Join(tools, "node_modules", "vitest"), filepath.Join(b.dir, "node_modules", "vitest")))
	}
	p.unpack(b, false)
	return b, bystander
}

// requireBothNamed checks that each test has its own output and not the other's.
func (p project) requireBothNamed(b *bed, failure *Failure) (firstOutput string) {
	b.t.Helper()
	require.ElementsMatch(b.t, []testreport.Test{p.first, p.second}, named(failure), b.log.String())
	first := slices.Index(named(failure), p.first)
	assert.Contains(b.t, failure.Tests[first].Output, "first fault")
	assert.NotContains(b.t, failure.Tests[first].Output, "second fault")
	assert.Contains(b.t, failure.Tests[1-first].Output, "second fault")
	assert.NotContains(b.t, failure.Tests[1-first].Output, "first fault")
	return failure.Tests[first].Output
}

func TestRealRunnersNameTheirFailuresAndRunThemAlone(t *testing.T) {
	for _, p := range projects {
		t.Run(p.name, func(t *testing.T) {
			b, bystander := p.bed(t)
			failure := b.fail()
			output := p.requireBothNamed(b, failure)
			assert.Equal(t, p.prints, strings.Contains(output, "printed by total"), output)
			assert.Empty(t, failure.Other)
			assert.True(t, failure.Narrowable)
			assert.NotContains(t, failure.Evidence(16<<10), "The end of the output")
			require.NoError(t, os.Remove(bystander))

			b.pass(p.absent)
			assert.NoFileExists(t, bystander, b.log.String())
			p.requireBothNamed(b, b.fail(p.first, p.second, p.absent))
			if p.format != testreport.NodeTest { // which runs the whole group
				assert.NoFileExists(t, bystander, b.log.String())
			}

			for _, line := range p.otherLines {
				b.track.Test = line
				failure := b.fail()
				p.requireBothNamed(b, failure)
				assert.True(t, failure.Narrowable, line)
			}

			b.track.Test = p.test
			t.Setenv("MENDED", "yes")
			summary, ran := b.pass()
			assert.Equal(t, Summary{Formats: []testreport.Format{p.format}, Count: p.passing, Counted: p.passing > 0, Narrowable: true}, summary)
			if p.namesAll {
				assert.Len(t, ran, p.passing)
			}

			require.NoError(t, os.Unsetenv("MENDED"))
			p.unpack(b, true)
			failure = b.fail()
			assert.False(t, failure.Narrowable)
			assert.Contains(t, failure.Evidence(4<<10), map[bool]string{false: "missingPiece", true: "SIGABRT"}[p.format == testreport.Cargo])
			if !p.stopsAtBroken {
				p.requireBothNamed(b, failure)
				assert.True(t, strings.HasPrefix(failure.Evidence(4<<10), "2 tests failed, and so did something that belongs to no test:\n"))
			}
		})
	}
}

func TestARealJUnitFileIsReadAndTheRunnerStillNarrows(t *testing.T) {
	p := projects[1]
	b, bystander := p.bed(t)
	b.track.Test, b.track.Results = "pytest -q --junitxml=out/report.xml", "out/*.xml"
	failure := b.fail()
	require.True(t, failure.Narrowable)
	require.NoError(t, os.Remove(bystander))
	p.requireBothNamed(b, b.fail(named(failure)...))
	assert.NoFileExists(t, bystander)

	b.track.Retest = `pytest --junitxml=out/again.xml -k "$(cut -f2 "$RY_TESTS")"`
	p.first, p.second = test("tests.test_cart.TestTotal", "test_sum[it's $5 - (net)]"), test("tests.test_tax", "test_rate")
	p.requireBothNamed(b, b.fail())
	assert.Equal(t, []testreport.Test{p.second}, named(b.fail(p.second)))
}
