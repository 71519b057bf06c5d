package detect

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/config"
	"railyard/internal/rules/bead"
)

const (
	workflow = ".github/workflows/ci.yml"
	manifest = `{"dependencies": {"a": "1"}, "scripts": {"build": "tsc -b", "build:docs": "docs", "lint": "eslint .", "lint:fix": "eslint --fix .",
		"format": "prettier --check .", "fmt": "oxfmt", "typecheck": "tsc", "test": "node --test"}}`
)

// runs is a workflow of one job, with a step for each script.
func runs(scripts ...string) string {
	text := "on: [pull_request]\njobs:\n  ci:\n    steps:\n      - uses: actions/checkout@v4\n"
	for _, script := range scripts {
		text += fmt.Sprintf("      - run: %q\n", script)
	}
	return text
}

func TestChecksAndTestsFollowCI(t *testing.T) {
	const pytest = "uv run --frozen --with pytest python -m pytest"
	for name, tc := range map[string]struct {
		content files
		want    string // a line per track: check, test
	}{
		"a monorepo builds first": {
			files{"package.json": manifest, "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "", workflow: runs(
				"pnpm install", "pnpm format || (pnpm lint:fix; exit 1)", "pnpm fmt", "pnpm build:docs && CI=1 pnpm build", "pnpm -r test", "pnpm lint\npnpm lint",
			)},
			"pnpm run build && pnpm run format && pnpm run lint|pnpm run build && pnpm test",
		},
		"a build after the tests is not needed": {files{"package.json": manifest, workflow: runs("npm test", "npm run build")}, "|npm test"},
		"what may fail or rewrites is no check": {
			files{"package.json": manifest, workflow: runs("npm run lint -- --fix", "npm run format || true") + "      - {run: npm run typecheck, continue-on-error: true}"},
			"|npm test",
		},
		"a matrix of scripts": {
			files{"package.json": manifest, workflow: "on: push\njobs: {q: {strategy: {matrix: {include: [{a: b}], task: [lint, format]}}, steps: [{run: 'npm run ${{ matrix.task }}'}]}}"},
			"npm run lint && npm run format|npm test",
		},
		"a release is no guide": {
			files{"package.json": manifest, workflow: "on: {push: {tags: ['v*']}}\njobs: {r: {steps: [{run: npm run build && npm test}]}}", ".travis.yml": "{"},
			"npm run lint && npm run typecheck|npm test",
		},
		"a workspace without CI": {
			files{"package.json": manifest, "pnpm-workspace.yaml": ""}, "pnpm run build && pnpm run lint && pnpm run typecheck|pnpm run build && pnpm test",
		},
		"tests that build for themselves": {
			files{"package.json": `{"workspaces": [], "scripts": {"build": "tsc", "pretest": "npm run build", "test": "mocha"}}`}, "npm run build|npm test",
		},
		"tests under another name": {
			files{"package.json": `{"scripts": {"test:unit": "jest", "test:e2e": "cypress"}}`, "yarn.lock": "", ".gitlab-ci.yml": "unit: {script: [yarn test:unit, yarn test:e2e]}"},
			"|yarn run test:unit",
		},
		"each folder has its own steps": {
			files{"api/go.mod": "", "web/package.json": manifest, "x/go.mod": "",
				".circleci/config.yml": "jobs: {a: {steps: [{run: {command: cd api && go vet ./...}}, {run: cd web; npm run format}]}}",
				workflow:               "on: push\njobs: {a: {defaults: {run: {working-directory: ./web}}, steps: [{run: npm run lint}, {run: go vet $ALL, working-directory: x}]}}"},
			"go vet ./...|go test ./...\nnpm run format && npm run lint|npm test\ngo build -o /dev/null ./...|go test ./...",
		},
		"rust": {files{"Cargo.toml": "", workflow: runs("cargo fmt", "cargo fmt --all -- --check")}, "cargo fmt --all -- --check && cargo check|cargo test"},
		"python": {
			files{"pyproject.toml": "", "uv.lock": "", "test_a.py": "", workflow: runs("flake8", "uv run ruff check --fix", "uv run --locked mypy src")},
			"uv run --locked mypy src|" + pytest,
		},
	} {
		_, c := draft(t, repoWith(t, tc.content), false)
		var got []string
		for _, track := range c.Tracks {
			got = append(got, track.Check+"|"+track.Test)
		}
		require.Equal(t, tc.want, strings.Join(got, "\n"), name)
	}
}

func TestTheBetterValuesAreWritten(t *testing.T) {
	dir := repoWith(t, files{"web/package.json": tested, "web/package-lock.json": ""})
	git(t, dir, "remote", "add", "origin", "git@example.com:app.git")
	_, c := draft(t, dir, false)
	require.EqualValues(t, "chain", c.ClaimOrder)
	require.Equal(t, config.MethodSquash, c.Merge.Method)
	require.Equal(t, []bead.Guard{"tests", "files"}, c.Merge.Guard)
	require.Equal(t, config.RegenerateFor([]string{"web/package-lock.json"}), c.Merge.Regenerate)
	require.True(t, c.Merge.Stack)
	require.False(t, c.Merge.Hooks)
	require.Positive(t, c.Workspaces.PushEvery.Duration)

	require.NoError(t, os.Mkdir(filepath.Join(dir, "hooks"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "hooks/commit-msg"), nil, 0o700))
	git(t, dir, "config", "core.hooksPath", "hooks")
	_, c = draft(t, dir, true)
	require.True(t, c.Merge.Hooks)
	require.Zero(t, c.Workspaces.PushEvery.Duration)

	_, c = draft(t, repoWith(t, files{".husky/pre-commit": "npm test"}), false)
	require.True(t, c.Merge.Hooks)
}

func TestAConfigLacksOnlyTheKeysThatItLeavesOut(t *testing.T) {
	dir := repoWith(t, files{"go.mod": "", "go.sum": ""})
	lacking := func(text string) (keys []string) {
		path := filepath.Join(dir, config.FileName)
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		c, err := config.Parse(path, []byte(text))
		require.NoError(t, err)
		settings, err := Lacking(t.Context(), c)
		require.NoError(t, err)
		for _, s := range settings {
			keys = append(keys, s.Key)
		}
		return keys
	}
	const old = "owner: a\ntracks: [{name: a, language: go}]\nmerge: {method: merge, guard: []}\n"
	require.Equal(t, []string{"claim_order", "merge.stack", "merge.regenerate", "check"}, lacking(old+"repo: ."))
	require.Equal(t, []string{"claim_order", "merge.stack", "workspaces.push_every"}, lacking(old+"repo: https://example.com/other.git"))
	f, _ := draft(t, dir, false)
	require.Empty(t, lacking(string(f.Render(false))))
}

func TestAMissingProgramIsNamed(t *testing.T) {
	require.Equal(t, "absent-tool", missingProgram("", "git status", "./gradlew test", "absent-tool test"))
	require.Empty(t, missingProgram("git status"))
}
