package retest

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"railyard/internal/rules/testreport"
)

var checkout = fstest.MapFS{
	"go.mod":            {Data: []byte("module example.com/shop\r\n")},
	"cart/cart_test.go": {},
	"test_cart.py":      {},
	"a.test.js":         {},
	"web/package.json":  {Data: []byte("\uFEFF" + `{"scripts": {"test": "vitest run"}}`)},
	"package.json": {Data: []byte(`{"scripts": {
		"pretest": "tsc", "test": "npm run clean && npm run -s unit && eslint .", "clean": "rm -r dist; true", "unit": "nyc mocha 'test/**'",
		"loop": "npm run loop", "elsewhere": "cd web && jest"
	}}`)},
}

const (
	path0 = `export PATH="$PWD/node_modules/.bin:$PATH"`
	path1 = `export PATH="$PWD/node_modules/.bin:$PWD/../node_modules/.bin:$PATH"`
)

func TestTheNarrowCommandKeepsWhatTheTestsNeed(t *testing.T) {
	for _, c := range []struct{ line, class, name, want string }{
		{
			"go generate ./... && CGO_ENABLED=1 go test -race -coverpkg ./... $(go list ./...) 2>&1 && go vet ./...", "example.com/shop/cart", "TestA/b",
			`go generate ./... && CGO_ENABLED=1 go test -race -coverpkg ./... ./cart/ -run '^(TestA)$' 2>&1`,
		},
		{"go test ./... ./tools/...", "example.com/tools", "TestA", `go test ./... ./tools/... -run '^(TestA)$'`},
		{
			"uv run --with pytest python -m pytest -q", "test_cart.py", "TestA::test_b[it's 1]",
			`uv run --with pytest python -m pytest -q -k 'test_cart.py and TestA and test_b' test_cart.py`,
		},
		{"pip install pytest && .venv/bin/pytest -n 4", "", "TestA.test_b", `pip install pytest && .venv/bin/pytest -n 4 -k 'TestA and test_b'`},
		{
			"node --experimental-vm-modules node_modules/jest/bin/jest.js", "web ../src/[id].test.js", "it's > $(b)",
			`node --experimental-vm-modules node_modules/jest/bin/jest.js --passWithNoTests -t '(^| )(it'\''s (> |› )?\$\(b\))$' 'src/\[id\]\.test\.js'`,
		},
		{"cd web && pnpm test --bail=1", "a.test.ts", "b", "cd web && " + path1 + ` && vitest run --bail=1 --passWithNoTests -t '(^| )(b)$' a.test.ts`},
		{"npm test", "", "a", path0 + " && npm run pretest && npm run clean && " + path0 + ` && nyc mocha 'test/**' --grep '^ ?(a$)'`},
		{
			"TZ=UTC npm run unit -- --exit", "", `cart > "before each" hook for "adds"`,
			`export TZ=UTC PATH="$PWD/node_modules/.bin:$PATH" && nyc mocha 'test/**' --exit --grep '^ ?(cart)'`,
		},
		{"node --import tsx --test test/*.js", "a.test.js", "a > b", `node '--test-name-pattern=^a($| > )' --import tsx --test ./a.test.js`},
		{"tsc && node --test dist", "a.test.js", "a", `tsc && node '--test-name-pattern=^a($| > )' --test dist`},
		{"cargo +nightly test --workspace", "shop", "a::b", `cargo +nightly test --no-fail-fast --workspace -- --exact a::b`},
		{"cargo test -- --test-threads 1", "shop", "src/lib.rs - add", `cargo test --no-fail-fast -- --test-threads 1 add`},
	} {
		line, ok := Parse(c.line, checkout, ".")
		require.True(t, ok, c.line)
		got, ok := line.Only([]testreport.Test{{Class: c.class, Name: c.name}})
		assert.True(t, ok, c.line)
		assert.Equal(t, c.want, got)
	}
}

func TestLinesThatCannotBeNarrowedAreLeftAlone(t *testing.T) {
	for _, line := range []string{
		"make test", "make pytest", "./test.sh", "go test ./... | tee log", "go test ./...; true", "jest || true", "! jest", "jest &", "(jest)",
		"go test ./a && go test ./b", "go test ./... -args -v", "mocha --grep=slow --invert", "jest -t fast", "jest 'unclosed", "pytest <<E\nE",
		"npm test --workspaces", "pnpm -r test", "bun test", "npm run loop", "npm run elsewhere", "npm run missing", "node test.js", "cd && jest", "",
	} {
		_, ok := Parse(line, checkout, ".")
		assert.False(t, ok, line)
	}
}

func TestTestsThatCannotBeSelectedGiveNoCommand(t *testing.T) {
	line, ok := Parse("mocha", checkout, "web/")
	require.True(t, ok)
	assert.Equal(t, testreport.Mocha, line.Format())
	for _, name := range []string{`"before all" hook in "{root}"`, strings.Repeat("long", maxBytes)} {
		_, ok := line.Only([]testreport.Test{{Name: name}})
		assert.False(t, ok)
	}
}
