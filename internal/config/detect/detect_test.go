package detect

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/config"
)

type files = map[string]string

const tested = `{"scripts": {"test": "node --test"}, "dependencies": {"left-pad": "1"}}`

func git(t *testing.T, dir string, args ...string) {
	t.Helper()
	_, err := checkout{dir}.run(t.Context(), args...)
	require.NoError(t, err)
}

func emptyRepo(t *testing.T) string {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	dir := t.TempDir()
	git(t, dir, "init", "-b", "trunk")
	return dir
}

func repoWith(t *testing.T, content files) string {
	t.Helper()
	dir := emptyRepo(t)
	for name, text := range content {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	git(t, dir, "add", ".")
	git(t, dir, "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--allow-empty", "-m", "Start")
	return dir
}

// draft surveys dir and loads the config that comes of it.
func draft(t *testing.T, dir string, landOnOrigin bool) (Findings, *config.Config) {
	t.Helper()
	f, err := Repo(t.Context(), dir)
	require.NoError(t, err)
	c, err := config.Parse(filepath.Join(f.Root, config.FileName), f.Render(landOnOrigin))
	require.NoError(t, err)
	return f, c
}

func TestTracksFollowTheProjects(t *testing.T) {
	const venv = "python3 -m venv .venv && echo '*' > .venv/.gitignore && .venv/bin/pip install -q pytest"
	for _, tc := range []struct {
		content files
		want    string // a line per track: name, language, patterns, dir, setup, test
	}{
		{nil, "app||**|.||none"},
		{files{"go.mod": "", "package.json": "{}", "testdata/go.mod": ""}, "app|go|**|.||go test ./..."},
		{
			files{"go.mod": "", "a.go": "", "cmd/b.go": "", "README.md": "", "web/package-lock.json": "", "web/a.test.tsx": "",
				"web/package.json": `{"scripts": {"test": "vitest"}, "dependencies": {"react": "19"}}`},
			"backend|go|*.go cmd/** go.mod|.||go test ./...\nweb|react|web/**|web|npm ci|npm test",
		},
		{files{"go.mod": "", "package.json": tested}, "backend|go|**|.||go test ./...\nfrontend|javascript|**|.|npm install --no-package-lock|npm test"},
		{files{"a/My API/go.mod": "", "b/my_api/Cargo.toml": ""}, "my-api|go|a/My API/**|a/My API||go test ./...\nmy-api-2|rust|b/my_api/**|b/my_api||cargo test"},
		{files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, "app|javascript|**|.||none"},
		{files{"package.json": `{"scripts": {"test": "jest"}}`, "Makefile": "check: all\n"}, "app|javascript|**|.||make check"},
		{files{"package.json": tested, "yarn.lock": "", "tsconfig.json": ""}, "app|typescript|**|.|yarn install --frozen-lockfile|yarn test"},
		{files{"package.json": tested, "yarn.lock": "", ".yarnrc.yml": ""}, "app|javascript|**|.|yarn install --immutable|yarn test"},
		{files{"package.json": tested, "bun.lock": ""}, "app|javascript|**|.|bun install --frozen-lockfile|bun run test"},
		{files{"package.json": "{}", "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "", "ui/package.json": tested, "ui/a.spec.js": ""}, "app|javascript|**|.|pnpm install --frozen-lockfile|pnpm -r test"},
		{files{"Cargo.toml": "[workspace]", "core/Cargo.toml": ""}, "app|rust|**|.||cargo test --workspace"},
		{files{"pyproject.toml": "[project]\n[project.optional-dependencies]\ntest = []", "tests/test_a.py": ""}, "app|python|**|.|" + venv + " -e '.[test]'|.venv/bin/python -m pytest"},
		{files{"requirements.txt": "", "manage.py": ""}, "app|python|**|.|" + venv + " -r requirements.txt|.venv/bin/python manage.py test"},
		{files{"pyproject.toml": "", "uv.lock": "", "a_test.py": ""}, "app|python|**|.|uv sync --frozen --all-extras|uv run --frozen --with pytest python -m pytest"},
		{files{"pyproject.toml": "", "poetry.lock": ""}, "app|python|**|.|poetry install|none"},
		{files{"pom.xml": "", "core/pom.xml": ""}, "app|java|**|.||mvn -B test"},
		{files{"build.gradle.kts": "", "gradlew": "", "src/A.kt": ""}, "app|kotlin|**|.||./gradlew --no-daemon test"},
		{files{"Gemfile": "", "spec/a_spec.rb": ""}, "app|ruby|**|.|bundle install|bundle exec rspec"},
		{files{"mix.exs": ""}, "app|elixir|**|.|mix deps.get|mix test"},
		{files{"Makefile": "test:\n\ttrue", "src/a.c": "", "tool/go.mod": ""}, "backend|c|src/**|.||make test\ntool|go|tool/**|tool||go test ./..."},
		{files{"Makefile": "test := no", "a.cpp": ""}, "app|c++|**|.||none"},
	} {
		f, c := draft(t, repoWith(t, tc.content), false)
		var got []string
		for _, k := range c.Tracks {
			got = append(got, strings.Join([]string{k.Name, k.Language, strings.Join(k.FilePatterns, " "), k.Dir, k.Setup, k.Test}, "|"))
		}
		require.Equal(t, tc.want, strings.Join(got, "\n"))
		require.Equal(t, strings.HasSuffix(tc.want, "|none"), strings.Contains(fmt.Sprint(f.Notes), "lands untested"), tc.want)
	}
}

func TestNotesWarnOfUnignoredLitterAndLeftOutProjects(t *testing.T) {
	content := files{"a/package.json": tested, "b/Cargo.toml": "", ".gitignore": "target/"}
	for i := range maxTracks {
		content[fmt.Sprintf("s%d/go.mod", i)] = ""
	}
	f, _ := draft(t, repoWith(t, content), false)
	require.Contains(t, fmt.Sprint(f.Notes), "Add node_modules/ to .gitignore")
	require.NotContains(t, fmt.Sprint(f.Notes), "target/")
	require.Contains(t, fmt.Sprint(f.Notes), "Only 8 of the 10 projects")
}

func TestOwnerOriginAndBase(t *testing.T) {
	dir := repoWith(t, files{"src/a.py": ""})
	t.Setenv("USER", "")
	f, c := draft(t, filepath.Join(dir, "src"), true)
	require.Equal(t, []string{"me", f.Root, "trunk"}, []string{c.Owner, c.Repo, c.BaseBranch})
	require.Positive(t, c.Budget.DayUSD)

	git(t, dir, "config", "user.name", "Zoë O'Neil")
	git(t, dir, "remote", "add", "origin", "https://zoe:token@example.com/app.git")
	git(t, dir, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
	git(t, dir, "switch", "-c", "feature")
	f, c = draft(t, dir, true)
	require.Equal(t, []string{"zoe", "https://example.com/app.git", "trunk"}, []string{c.Owner, c.Repo, c.BaseBranch})
	require.Contains(t, fmt.Sprint(f.Notes), "not the branch you are on")
	_, c = draft(t, dir, false)
	require.Equal(t, f.Root, c.Repo)
}

func TestAgentsAreLookedUpButNeverRun(t *testing.T) {
	dir, bin := repoWith(t, nil), t.TempDir()
	gitPath, err := exec.LookPath("git")
	require.NoError(t, err)
	t.Setenv("PATH", bin)
	_, err = Repo(t.Context(), dir)
	require.ErrorContains(t, err, "git is not on PATH")

	require.NoError(t, os.Symlink(gitPath, filepath.Join(bin, "git")))
	f, _ := draft(t, dir, false)
	require.Contains(t, fmt.Sprint(f.Notes), "(gemini) is on PATH; install one")

	require.NoError(t, os.WriteFile(filepath.Join(bin, "copilot"), nil, 0o700))
	_, c := draft(t, dir, false)
	require.Equal(t, "acp: copilot --acp", fmt.Sprintf("%s: %s", c.Agent.Runtime, c.Agent.Command))

	require.NoError(t, os.WriteFile(filepath.Join(bin, "gemini"), nil, 0o700))
	f, c = draft(t, dir, false)
	require.NotContains(t, fmt.Sprint(f.Notes), "on PATH")
	require.EqualValues(t, "gemini", c.Agent.Runtime)
	require.EqualValues(t, 240, c.Budget.DayMinutes)

	require.NoError(t, os.WriteFile(filepath.Join(bin, "claude"), []byte("#!/bin/sh\n: > \"$0.ran\"\n"), 0o700))
	f, _ = draft(t, dir, false)
	require.Equal(t, Agent{Runtime: "claude"}, f.Agent)
	require.NoFileExists(t, filepath.Join(bin, "claude.ran"))
}

func TestUnusableRepositoriesAreExplained(t *testing.T) {
	detached := repoWith(t, nil)
	git(t, detached, "switch", "--detach")
	for dir, want := range map[string]string{t.TempDir(): "not a git repository", emptyRepo(t): "no commit yet", detached: "on no branch"} {
		_, err := Repo(t.Context(), dir)
		require.ErrorContains(t, err, want)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Repo(ctx, detached)
	require.ErrorIs(t, err, context.Canceled)
}
