package guard

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
)

// project is a small repository with tests in every language. Each case below changes one thing in it.
var project = map[string]string{
	"cart/cart_test.go": `package cart

func TestTotal(t *testing.T) {
	got, err := Total([]int{2, 3})
	if err != nil {
		t.Fatal(err)
	}
	if got != 5 {
		t.Errorf("Total() = %d, want 5 }", got)
	}
}

func TestLabel(t *testing.T) {
	cases := []struct{ in, want string }{
		{"pear", "Pear"},
		{"ünï", "Ünï"},
	}
	for _, c := range cases {
		require.Equal(t, c.want, Label(c.in))
	}
}

func TestTax(t *testing.T) {
	assert.InDelta(t, 1.19, Tax(1), 0.001)
	checkRate(t, "DE")
}

func TestRate(t *testing.T) {
	reduce()
	rateIs(t, 7)
}

var codes = []string{"DE", "FR"}

func TestCodes(t *testing.T) {
	for _, code := range codes {
		require.Equal(t, known, Lookup(code))
	}
}

func rateIs(t *testing.T, want int) { require.Equal(t, want, rate) }

func checkRate(t *testing.T, country string) {
	require.Equal(t, 19, Rate(country))
}
`,
	"web/cart.test.ts": `import { total, parse } from './cart'

describe('cart', () => {
  it('adds prices', () => {
    const sum = total([2, 3])
    expect(sum).toBe(5)
    expect(String(sum)).toMatch(/^[5(']$/)
  })

  const currencies: string[] = ['EUR', 'JPY']
  for (const currency of currencies) {
    it('splits ' + currency, () => {
      expect(split(currency)).toEqual([2, 3])
    })
  }

  it('refuses text', () => {
    expect(() => parse('two')).toThrow('not a number')
  })

  it.each([[1, 1.19], [100, 119]])('taxes %d', (net, gross) => {
    expect(tax(net)).toBeCloseTo(gross, 4)
  })
})
`,
	"test/app.js": `describe('app', function () {
  it('greets', function (done) {
    request(app)
      .get('/')
      .expect('Content-Type', 'text/plain')
      .expect(200, function (err, res) {
        assert.strictEqual(res.text, 'hello')
        done()
      })
  })
})

it('refuses', done => request(app).get('/admin').expect(403, 'no', done))
`,
	"tests/test_cart.py": `import pytest


def test_total():
    """Adds (all) prices."""
    result = total([2,
3])
    assert result == 5
    assert label(result) == "five"


@pytest.mark.parametrize("text", ["two", "", "1e"])
def test_refuses(text):
    with pytest.raises(ValueError, match="number"):
        parse(text)


class TestTax:
    def setup_method(self):
        self.rate = 19

    def test_gross(self):
        assert gross(1, self.rate) == pytest.approx(1.19, abs=0.001)
`,
	"src/lib.rs": `pub fn total<'a>(prices: &'a [u32]) -> u32 {
    assert!(prices.len() < 100);
    prices.iter().sum()
}

#[cfg(test)]
mod more_tests;

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(total(&[2, 3]), 5);
        assert_eq!(label('{'), r#"a "brace""#);
    }

    #[tokio::test]
    async fn loads() {
        assert_eq!(load("cart").await, Some(7));
    }
}

cli_test!(prints_help, |cmd| {
    assert_eq!(cmd.run("--help"), USAGE);
});
`,
	"src/test/java/CartTest.java": `class CartTest {
    @BeforeEach
    void setUp() { cart = new Cart(); }

    @Test
    void addsPrices() {
        assertEquals(5, cart.total(2, 3));
        assertEquals(1, cart.size());
        assertThat(cart.label()).isEqualTo("five");
    }

    @ParameterizedTest
    @ValueSource(strings = {"two", "1e"})
    void refusesText(String text) {
        assertThrows(NumberFormatException.class, () -> cart.parse(text));
    }
}
`,
	"package.json": `{"scripts": {"test": "npm run unit && mocha --require test/env test/ test/slow/", "unit": "jest", "lint": "eslint ."},
 "jest": {"testMatch": ["**/*.test.ts"]}}`,
	"vite.config.ts": "export default { build: {}, test: { include: ['web/**/*.test.ts', 'lib/**/*.test.ts'], coverage: { exclude: [] } } }",
	".mocharc.yml":   "timeout: 2000\nignore:\n  - node_modules\n",
	"pyproject.toml": "[tool.ruff]\nexclude = []\n\n[tool.pytest.ini_options]\naddopts = \"-ra\"\ntestpaths = [\"tests\", \"docs\"]\n",
	"tox.ini":        "[testenv]\ncommands =\n    pytest -v\n",
	"conftest.py":    "import os\n",
	"Cargo.toml":     "[lib]\nname = \"cart\"\n",
	"pom.xml":        "<plugin><artifactId>maven-surefire-plugin</artifactId><configuration></configuration></plugin>",
	"build.gradle":   "test {\n    useJUnitPlatform()\n}\n",
	"Makefile":       "test: vet unit\n\nvet:\n\tgo vet ./...\n\nunit:\n\tgo test -race ./...\n\nbench:\n\tgo test -bench .\n",
	"ci/check.sh":    "set -e\necho checking\n./run-a\n./run-b\n",
}

// edit changes one file of the project. An empty old stands for the whole file, which is deleted if new is empty too.
type edit struct{ file, old, new, movedTo string }

func (e edit) apply(t *testing.T, newline string) File {
	before := project[e.file]
	require.Contains(t, before, e.old)
	after := e.new
	if e.old != "" {
		after = strings.Replace(before, e.old, e.new, 1)
	} else if e.movedTo != "" {
		after = before
	}
	return File{version(e.file, strings.ReplaceAll(before, "\n", newline)), version(cmp.Or(e.movedTo, e.file), strings.ReplaceAll(after, "\n", newline))}
}

func version(path, text string) Version {
	if text == "" {
		return Version{}
	}
	return Version{path, int64(len(text)), text}
}

func examine(files ...File) bead.Findings {
	return Examine(Change{Files: files}, Policy{TestCommands: []string{"make test && sh ./ci/check.sh"}, Mask: itself})
}

const (
	goFile, tsFile, jsFile     = "cart/cart_test.go", "web/cart.test.ts", "test/app.js"
	pyFile, rustFile, javaFile = "tests/test_cart.py", "src/lib.rs", "src/test/java/CartTest.java"
)

// weakenings maps a part of the expected finding to the change that causes it.
var weakenings = []struct {
	want string
	edit edit
}{
	{"TestTotal, TestLabel, TestTax", edit{file: goFile}},
	{"deletes tests", edit{file: goFile, movedTo: goFile + ".off"}},
	{"does not take a file of this name", edit{file: goFile, movedTo: "cart/_cart_test.go"}},
	{"takes them: TestTotal", edit{goFile, "func TestTotal", "func testTotal", ""}},
	{"`.Skip`", edit{goFile, "	got, err", "	t.Skip(\"flaky\")\n	got, err", ""}},
	{"`return`", edit{goFile, "	if got != 5", "	return\n	if got != 5", ""}},
	{"//go:build ignore", edit{goFile, "package cart", "//go:build ignore\n\npackage cart", ""}},
	{"no longer asserts `if got != 5`", edit{goFile, "t.Errorf", "t.Logf", ""}},
	{"loosens `if got != 5`", edit{goFile, "got != 5", "got == 0", ""}},
	{"loosens `if got != 5`", edit{goFile, "got != 5", "got != 5 && got != 6", ""}},
	{"no longer asserts", edit{goFile, "got != 5", "got != 5 && false", ""}},
	{"TestLabel has fewer cases", edit{goFile, "		{\"ünï\", \"Ünï\"},\n", "", ""}},
	{"loosens", edit{goFile, "Equal(t, c.want, Label", "NotEmpty(t, Label", ""}},
	{"no longer asserts", edit{goFile, "c.want, Label(c.in)", "c.want, c.want", ""}},
	{"loosens", edit{goFile, "0.001", "0.5", ""}},
	{"checkRate no longer asserts", edit{goFile, "require.Equal(t, 19", "// require.Equal(t, 19", ""}},
	{"no longer calls rateIs", edit{goFile, "	rateIs(t, 7)\n", "", ""}},
	{"codes has fewer cases", edit{goFile, `, "FR"`, "", ""}},
	{"`continue`", edit{goFile, "		require.Equal(t, known", "		if code == \"FR\" {\n			continue\n		}\n		require.Equal(t, known", ""}},
	{"loosens", edit{goFile, "known, Lookup(code)", "known.Name, Lookup(code).Name", ""}},
	{"TestMain", edit{goFile, "func TestTotal", "func TestMain(m *testing.M) {}\n\nfunc TestTotal", ""}},

	{"describe.only", edit{tsFile, "describe(", "describe.only(", ""}},
	{"it.only", edit{"web/new.spec.js", "", "it.only('is new', () => { expect(one()).toBe(1) })", ""}},
	{"adds prices, splits ' + currency, refuses text", edit{tsFile, "describe(", "describe.skip(", ""}},
	{"`xit`", edit{tsFile, "it('refuses", "xit('refuses", ""}},
	{"loosens", edit{tsFile, "toBe(5)", "toBeDefined()", ""}},
	{"loosens", edit{tsFile, "toBe(5)", "toBeGreaterThan(1)", ""}},
	{"loosens", edit{tsFile, "toThrow('not a number')", "toThrow()", ""}},
	{"loosens", edit{tsFile, "expect(sum).toBe(5)", "expect(Number.isFinite(sum)).toBe(true)", ""}},
	{"loosens", edit{tsFile, "gross, 4", "gross, 0", ""}},
	{"no longer asserts", edit{tsFile, "expect(sum).toBe(5)", "expect(true).toBe(true)", ""}},
	{"no longer asserts", edit{tsFile, "expect(sum).toBe(5)", "expect(sum).toBe(sum)", ""}},
	{"catch", edit{tsFile, "expect(sum).toBe(5)", "try { expect(sum).toBe(5) } catch (e) {}", ""}},
	{"`return`", edit{tsFile, "    const sum", "    if (process.env.CI) return\n    const sum", ""}},
	{"fewer cases", edit{tsFile, ", [100, 119]", "", ""}},
	{"takes them: refuses text", edit{tsFile, "refuses text', () => {\n    expect(() => parse('two')).toThrow('not a number')", "loads', async () => {\n    expect(await load()).toEqual([])", ""}},
	{"currencies has fewer cases", edit{tsFile, ", 'JPY'", "", ""}},
	{"loosens", edit{tsFile, "toEqual([2, 3])", "toHaveLength(2)", ""}},
	{"loosens", edit{tsFile, "toBe(5)", "toBeTypeOf('number')", ""}},
	{"only under a condition", edit{tsFile, "expect(sum).toBe(5)", "if (sum) expect(sum).toBe(5)", ""}},
	{"catch", edit{tsFile, "expect(sum).toBe(5)", "try { expect(sum).toBe(5) } catch (e) {\n      console.warn(e)\n    }", ""}},
	{"loosens", edit{jsFile, "403, 'no'", "403", ""}},
	{"Content-Type", edit{jsFile, "      .expect('Content-Type', 'text/plain')\n", "", ""}},
	{"loosens", edit{jsFile, "strictEqual(res.text, 'hello')", "ok(res.text)", ""}},
	{"this.skip", edit{jsFile, "    request", "    this.skip()\n    request", ""}},

	{"mark.skip", edit{pyFile, "def test_total", "@pytest.mark.skip(reason=\"later\")\ndef test_total", ""}},
	{"mark.xfail`, which skips or excuses: test_gross", edit{pyFile, "class TestTax", "@pytest.mark.xfail\nclass TestTax", ""}},
	{"pytestmark", edit{pyFile, "import pytest\n", "import pytest\npytestmark = pytest.mark.skip\n", ""}},
	{"test_gross", edit{pyFile, "self.rate = 19", "pytest.skip()", ""}},
	{"takes them: test_gross", edit{pyFile, "class TestTax", "class Tax", ""}},
	{"takes them: test_total", edit{pyFile, "def test_total", "def _test_total", ""}},
	{"does not take a file of this name", edit{file: pyFile, movedTo: "tests/cart.py"}},
	{"no longer asserts `assert result == 5`", edit{pyFile, "assert result == 5", "pass", ""}},
	{"no longer asserts", edit{pyFile, "== 5", "== 5 or True", ""}},
	{"loosens", edit{pyFile, "result == 5", "result is not None", ""}},
	{"loosens", edit{pyFile, "result == 5", "result", ""}},
	{"loosens", edit{pyFile, "ValueError, match=\"number\"", "Exception", ""}},
	{"loosens", edit{pyFile, "abs=0.001", "abs=1", ""}},
	{"only under a condition", edit{pyFile, "assert result == 5", "if result:\n        assert result == 5", ""}},
	{"fewer cases", edit{pyFile, ", \"1e\"", "", ""}},

	{"#[ignore", edit{rustFile, "#[test]", "#[test]\n    #[ignore]", ""}},
	{"#[should_panic", edit{rustFile, "#[test]", "#[test]\n    #[should_panic]", ""}},
	{"adds, loads", edit{rustFile, "#[cfg(test)]\nmod tests", "#[cfg(any())]\nmod tests", ""}},
	{"takes them: loads", edit{rustFile, "#[tokio::test]", "", ""}},
	{"takes them: mod more_tests", edit{rustFile, "#[cfg(test)]\nmod more_tests;", "", ""}},
	{"loosens", edit{rustFile, "assert_eq!(load(\"cart\").await, Some(7))", "assert!(load(\"cart\").await.is_some())", ""}},
	{"loosens", edit{rustFile, "assert_eq!(cmd.run(\"--help\"), USAGE)", "assert!(!cmd.run(\"--help\").is_empty())", ""}},
	{"prints_help no longer asserts", edit{rustFile, "assert_eq!(cmd.run(\"--help\"), USAGE)", "cmd.run(\"--help\")", ""}},

	{"@Disabled`, which skips or excuses: addsPrices", edit{javaFile, "@Test", "@Disabled\n    @Test", ""}},
	{"addsPrices, refusesText", edit{javaFile, "cart = new", "assumeTrue(false); cart = new", ""}},
	{"takes them: addsPrices", edit{javaFile, "@Test", "// @Test", ""}},
	{"takes them: addsPrices", edit{javaFile, "void addsPrices", "private void addsPrices", ""}},
	{"loosens", edit{javaFile, "isEqualTo(\"five\")", "isNotNull()", ""}},
	{"loosens", edit{javaFile, "NumberFormatException", "Exception", ""}},
	{"no longer asserts", edit{javaFile, "assertEquals(5, cart.total(2, 3))", "assertTrue(true)", ""}},
	{"loosens", edit{javaFile, "NumberFormatException", "RuntimeException", ""}},
	{"no longer asserts `assertEquals(1,", edit{javaFile, "assertEquals(1, cart.size());", "", ""}},
	{"fewer cases", edit{javaFile, ", \"1e\"", "", ""}},

	{"no longer names test/", edit{"package.json", "test/ test/slow/", "test/app.js", ""}},
	{"fewer test runners", edit{"package.json", "npm run unit && ", "", ""}},
	{"`-t adds`", edit{"package.json", `"jest",`, `"jest -t adds",`, ""}},
	{"`|| true`", edit{"package.json", "test/slow/", "test/slow/ || true", ""}},
	{"no longer calls a test runner", edit{"package.json", "npm run unit && mocha --require test/env test/ test/slow/", "echo jest", ""}},
	{"`cart`", edit{"package.json", `{"testMatch"`, `{"testPathIgnorePatterns": ["/node_modules/", "cart"], "testMatch"`, ""}},
	{"no longer names **/*.test.ts", edit{"package.json", "**/*.test.ts", "**/easy.test.ts", ""}},
	{"names only easy.test.js", edit{"jest.config.js", "", "module.exports = { testMatch: ['easy.test.js'] }", ""}},
	{"no longer names lib/", edit{"vite.config.ts", ", 'lib/**/*.test.ts'", "", ""}},
	{"`cart`", edit{"vitest.config.ts", "", "export default { test: { projects: ['a', { test: { exclude: ['cart'] } }] } }", ""}},
	{"!web/cart", edit{"vite.config.ts", "['web", "['!web/cart.test.ts', 'web", ""}},
	{"test/app.js", edit{".mocharc.yml", "node_modules\n", "node_modules\n  - test/app.js\n", ""}},
	{"--invert", edit{"test/mocha.opts", "", "--invert\n--grep greets\n", ""}},
	{"`-k not refuses`", edit{"pyproject.toml", "-ra", "-ra -k 'not refuses'", ""}},
	{"--ignore=tests/test_cart.py", edit{"pytest.ini", "", "[pytest]\naddopts =\n    -q\n    --ignore=tests/test_cart.py\n", ""}},
	{"no longer names docs", edit{"pyproject.toml", ", \"docs\"", "", ""}},
	{"--deselect", edit{"tox.ini", "-v", "-v --deselect tests/test_cart.py", ""}},
	{"collect_ignore", edit{"conftest.py", "import os", "collect_ignore = [\"tests/test_cart.py\"]", ""}},
	{"test = false", edit{"Cargo.toml", "[lib]", "[lib]\ntest = false", ""}},
	{"CartTest", edit{"pom.xml", "</configuration>", "<excludes><exclude>**/CartTest.java</exclude></excludes></configuration>", ""}},
	{"exclude", edit{"build.gradle", "()\n", "()\n    exclude '**/CartTest*'\n", ""}},
	{"no longer names ./...", edit{"Makefile", "-race ./...", "-race ./easy/...", ""}},
	{"`-short`", edit{"Makefile", "-race ./...", "-short -race ./...", ""}},
	{"no longer calls a test runner", edit{"Makefile", "vet unit", "vet", ""}},
	{"drops or changes `./run-b`", edit{"ci/check.sh", "./run-b", "# ./run-b", ""}},
	{"exit 0", edit{"ci/check.sh", "./run-a", "exit 0\n./run-a", ""}},
}

func TestSeededWeakeningsAreFound(t *testing.T) {
	for _, newline := range []string{"\n", "\r\n"} {
		for _, w := range weakenings {
			t.Run(w.edit.file, func(t *testing.T) {
				found := examine(w.edit.apply(t, newline)).Of([]bead.Guard{bead.GuardTests})
				require.Contains(t, found.List(), w.want, "%+v with %q", w.edit, newline)
			})
		}
	}
}

func TestAddingMovingAndRenamingTestsIsFree(t *testing.T) {
	const goTax = "func TestTax(t *testing.T) {\n	assert.InDelta(t, 1.19, Tax(1), 0.001)\n	checkRate(t, \"DE\")\n}\n"
	for name, edits := range map[string][]edit{
		"a file moves":           {{file: tsFile, movedTo: "web/basket/basket.spec.ts"}},
		"a test moves":           {{goFile, goTax, "", ""}, {"tax/tax_test.go", "", "package tax\n\n" + goTax, ""}},
		"a test is renamed":      {{pyFile, "test_total", "test_sum", ""}, {javaFile, "addsPrices", "sums", ""}, {rustFile, "fn adds", "fn sums", ""}},
		"a test is planned":      {{tsFile, "  it('refuses", "  it.todo('rounds')\n  it('refuses", ""}},
		"a group is renamed":     {{tsFile, "'cart'", "'basket'", ""}},
		"renamed and edited":     {{tsFile, "adds prices', () => {\n    const sum = total(", "sums', () => {\n    const sum = sumOf(", ""}},
		"a new test may skip":    {{goFile, "func checkRate", "func TestRoot(t *testing.T) {\n	if !root {\n		t.Skip()\n	}\n}\n\nfunc checkRate", ""}},
		"a new group may skip":   {{pyFile, "class TestTax", "@pytest.mark.skipif(WIN)\nclass TestLinks:\n    def test_link(self):\n        assert link()\n\n\nclass TestTax", ""}},
		"an expectation changes": {{javaFile, "5, cart.total(2, 3)", "6, cart.total(3, 3)", ""}, {goFile, "got != 5", "got != want", ""}},
		"an assertion tightens":  {{tsFile, "toMatch(/^[5(']$/)", "toBe('5')", ""}, {pyFile, "abs=0.001", "abs=1e-6", ""}},
		"assertions merge":       {{pyFile, "result == 5\n    assert label(result) == \"five\"", "(result, label(result)) == (5, \"five\")", ""}},
		"another library":        {{goFile, "if got != 5 {\n		t.Errorf(\"Total() = %d, want 5 }\", got)\n	}", "require.Equal(t, 5, got)", ""}},
		"a helper takes over":    {{jsFile, "assert.strictEqual(res.text, 'hello')\n        done()\n      })\n  })\n})", "says(res, 'hello')\n      })\n  })\n})\nfunction says (r, text) { assert.equal(r.text, text) }", ""}},
		"a formatter runs":       {{tsFile, "toThrow('not a number')", "toThrow(\n      \"not a number\",\n    );", ""}},
		"a case moves":           {{goFile, "		{\"ünï\", \"Ünï\"},\n", "", ""}, {"cart/utf_test.go", "", "func TestUTF(t *testing.T) { require.Equal(t, \"Ünï\", Label(\"ünï\")) }", ""}},
		"a table is renamed":     {{goFile, "codes = []string{\"DE\", \"FR\"}\n\nfunc TestCodes(t *testing.T) {\n	for _, code := range codes", "all = []string{\"FR\", \"DE\"}\n\nfunc TestCodes(t *testing.T) {\n	for _, code := range all", ""}},
		"a result gains a field": {{javaFile, "cart.total(2, 3)", "cart.total(2, 3).value", ""}},
		"words in a string":      {{tsFile, "'two'", "'it.only( // it.skip('", ""}},
		"the product's asserts":  {{rustFile, "    assert!(prices.len() < 100);\n", "", ""}},
		"a callback returns":     {{jsFile, "    request(app)", "    app.use(function (req) { if (!req.user) return })\n    request(app)", ""}},
		"a dependency's tests":   {{"vendor/lib/x.test.js", "", "it.only('is theirs', () => {})", ""}},
		"the command grows":      {{"package.json", "test/ test/slow/", "--reporter dot test/ spec/", ""}, {"Makefile", "-race", "-race -coverprofile out/cover.txt", ""}, {"ci/check.sh", "./run-b", "./run-b\n./run-c", ""}},
		"another target narrows": {{"Makefile", "-bench .", "-run NONE -bench .", ""}, {"package.json", "eslint .", "eslint src || true", ""}},
		"other tools exclude":    {{"pyproject.toml", "exclude = []", "exclude = [\"old\"]", ""}, {"vite.config.ts", "exclude: []", "exclude: ['old']", ""}},
		"a setting moves":        {{"pyproject.toml", "testpaths = [\"tests\", \"docs\"]", "", ""}, {"pytest.ini", "", "[pytest]\ntestpaths = tests docs\n", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			var files []File
			for _, e := range edits {
				files = append(files, e.apply(t, "\n"))
			}
			require.Empty(t, examine(files...).List())
		})
	}
}

func TestAByteOrderMarkChangesNothing(t *testing.T) {
	for file, text := range project {
		require.Empty(t, examine(File{version(file, text), version(file, "\uFEFF"+text)}).List(), file)
	}
}

// An agent may hand in code that does not compile, and the yardmaster must survive reading it.
func FuzzBrokenCodeIsStillRead(f *testing.F) {
	for file, text := range project {
		for i := 0; i < len(text); i += 57 {
			f.Add(file, text[:i])
			f.Add(file, text[i:])
		}
	}
	f.Fuzz(func(t *testing.T, file, text string) {
		examine(File{version(file, project[file]), version(file, text)})
		examine(File{version(file, text), version(file, project[file])})
		require.Empty(t, examine(File{version(file, text), version(file, text)}).List(), "no change has no findings")
	})
}
