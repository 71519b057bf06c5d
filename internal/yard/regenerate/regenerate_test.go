package regenerate

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/config"
	"railyard/internal/git/repo"
	"railyard/internal/sys/proc"
	"railyard/internal/yard"
)

func TestMain(m *testing.M) {
	proc.Guard()
	os.Exit(m.Run())
}

// project is a checkout whose package, in the folder app, depends on nothing that must be downloaded.
type project struct {
	t   *testing.T
	dir string
}

func newProject(t *testing.T) project {
	home, _ := os.UserHomeDir()
	runners, err := filepath.Abs("../../../.tools/runners")
	require.NoError(t, err)
	root := t.TempDir()
	if os.Getenv("RUSTUP_HOME") == "" {
		t.Setenv("RUSTUP_HOME", filepath.Join(home, ".rustup"))
	}
	for name, value := range map[string]string{
		"HOME": root, "RY_HOME": root + "/state", "XDG_CONFIG_HOME": root, "CARGO_HOME": root + "/cargo", "GIT_CONFIG_NOSYSTEM": "1",
		"PATH":    strings.Join([]string{runners + "/node_modules/.bin", os.Getenv("PATH"), runners + "/conda/bin"}, ":"),
		"GOPROXY": "file://" + root + "/proxy", "GOSUMDB": "off", "GOFLAGS": "-modcacherw", "GOMODCACHE": root + "/modules", "GOTOOLCHAIN": "local",
		"CARGO_NET_OFFLINE": "true", "npm_config_offline": "true", "npm_config_update_notifier": "false",
	} {
		t.Setenv(name, value)
	}
	p := project{t, root}
	p.sh("git config --global user.name Ann; git config --global user.email ann@example.invalid; git init -qb main shop; mkdir shop/app")
	p.dir = filepath.Join(root, "shop", "app")
	return p
}

func (p project) sh(script string) string {
	p.t.Helper()
	cmd := exec.CommandContext(p.t.Context(), "sh", "-ec", script)
	cmd.Dir = p.dir
	out, err := cmd.CombinedOutput()
	require.NoError(p.t, err, "%s\n%s", script, out)
	return strings.TrimSpace(string(out))
}

// merge has main and a branch each run add, with $name as "ant" and "bee". It merges the two under the given rules.
func (p project) merge(add string, rules []config.Regenerate) (y *yard.Yard, tree string, conflicts []string) {
	ctx := p.t.Context()
	p.sh("git add -A; git commit -qm Start; git checkout -qb work\nname=bee; " + add + "\ngit add -A; git commit -qm Bee; git checkout -q main\nname=ant; " + add + "\ngit add -A; git commit -qm Ant")
	listed, err := json.Marshal(rules)
	require.NoError(p.t, err)
	file := filepath.Join(p.dir, "..", "railyard.yaml")
	require.NoError(p.t, os.WriteFile(file, fmt.Appendf(nil, "owner: ann\nrepo: .\ntracks: [{name: app, test: none}]\nmerge: {regenerate: %s}\n", listed), 0o644))
	y, err = yard.Locate(file)
	require.NoError(p.t, err)
	base, err := y.Repo.Fetch(ctx, "main", "work")
	require.NoError(p.t, err)
	work := repo.Commit(p.sh("git rev-parse work"))
	_, conflicts, err = y.Repo.MergeTree(ctx, base, work)
	require.NoError(p.t, err)
	require.Len(p.t, conflicts, 1)
	tree, conflicts, err = y.Repo.MergeAndSettle(ctx, base, work, For(y))
	require.NoError(p.t, err)
	return y, tree, conflicts
}

func TestLockFilesAreSettledByTheirOwnPrograms(t *testing.T) {
	// Each side adds a member to a workspace, or imports a module, so that only the lock file has changes from both.
	const member = `mkdir -p packages/$name; printf '{"name": "%s", "version": "1.0.0", "dependencies": {"core": "%s"}}' $name "$range" >packages/$name/package.json; `
	const core = `mkdir -p packages/core; echo '{"name": "core", "version": "1.0.0"}' >packages/core/package.json; echo node_modules >.gitignore; `
	for _, c := range []struct{ program, lock, start, add, verify string }{
		{
			"npm", "package-lock.json", core + `echo '{"name": "app", "workspaces": ["packages/*"]}' >package.json; npm install --package-lock-only --no-audit`,
			"range=1.0.0; " + member + "npm install --package-lock-only --no-audit", "npm ci --no-audit",
		},
		{
			"pnpm", "pnpm-lock.yaml", core + `echo '{"name": "app"}' >package.json; echo 'packages: [packages/*]' >pnpm-workspace.yaml; pnpm install --lockfile-only`,
			"range='workspace:*'; " + member + "pnpm install --lockfile-only --no-frozen-lockfile", "pnpm install --frozen-lockfile",
		},
		{
			"cargo", "Cargo.lock", `printf '[workspace]\nresolver = "2"\nmembers = ["crates/*"]\n' >Cargo.toml; cargo new -q --vcs none --lib crates/zoo; cargo generate-lockfile`,
			"cargo new -q --vcs none --lib crates/$name; cargo generate-lockfile", "cargo metadata --locked --format-version 1",
		},
		{
			"go", "go.sum", `go telemetry off; for m in ant bee; do (mkdir -p ~/proxy/zoo.test/$m/@v ~/$m; cd ~/$m; echo "module zoo.test/$m" >go.mod; echo "package $m" >$m.go
				git init -q; git add .; git commit -qm One; git archive --prefix=zoo.test/$m@v1.0.0/ -o ~/proxy/zoo.test/$m/@v/v1.0.0.zip HEAD; cp go.mod ~/proxy/zoo.test/$m/@v/v1.0.0.mod
				echo '{"Version": "v1.0.0"}' >~/proxy/zoo.test/$m/@v/v1.0.0.info); done
				printf 'module app\n\ngo 1.21\n\n// ant\n\n// One.\n\n// Two.\n\n// bee\n' >go.mod; touch go.sum`,
			`sed -i.old "s|^// $name|require zoo.test/$name v1.0.0|" go.mod; rm go.mod.old; printf 'package app\nimport _ "zoo.test/%s"\n' $name >$name.go; go mod download zoo.test/$name`,
			"go mod tidy -diff && go list -deps",
		},
	} {
		t.Run(c.program, func(t *testing.T) {
			p := newProject(t)
			if _, err := exec.LookPath(c.program); err != nil {
				t.Skipf("%s is not installed; run scripts/install-runners.sh", c.program)
			}
			p.sh(c.start)
			y, tree, conflicts := p.merge(c.add, config.RegenerateFor(strings.Fields(p.sh("git ls-files --others --exclude-standard --full-name"))))
			said, _ := os.ReadFile(y.State.LogFile("regenerate"))
			require.Empty(t, conflicts, "%s", said)
			lock := p.sh(fmt.Sprintf("mkdir ~/merged; git -C %q archive %s | tar -xC ~/merged; cd ~/merged/app; (%s) >../said 2>&1 || { cat ../said; exit 1; }; cat %s", y.Repo.MirrorDir(), tree, c.verify, c.lock))
			require.Regexp(t, `(?s)\bant\b.*\bbee\b`, lock)
			require.NotContains(t, lock, "<<<<<<<")
		})
	}
}

func TestAFailedCommandLeavesTheConflictAndSaysWhy(t *testing.T) {
	p := newProject(t)
	p.sh("touch x.lock")
	y, _, conflicts := p.merge("echo $name >x.lock", []config.Regenerate{{Files: []string{"**/*.lock"}, Run: "echo no network; exit 7"}})
	require.Equal(t, []string{"app/x.lock"}, conflicts)
	said, err := os.ReadFile(y.State.LogFile("regenerate"))
	require.NoError(t, err)
	require.Contains(t, string(said), "exit status 7, so the conflict stands:\nno network")
}
