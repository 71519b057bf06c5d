package repo

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

const (
	bead   = "be-1"
	branch = "ry/ann/core/be-1"
)

func TestMain(m *testing.M) {
	for _, name := range []string{"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL", "GIT_DIR", "GIT_INDEX_FILE"} {
		os.Unsetenv(name)
	}
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	os.Setenv("XDG_CONFIG_HOME", os.DevNull)
	goleak.VerifyTestMain(m)
}

// yard is a Repo whose user has a checkout with a.txt and b.txt on main.
type yard struct {
	*Repo
	t      testing.TB
	user   string
	origin string // the checkout itself, or a bare repository that it pushes to
}

func checkoutYard(t testing.TB) *yard {
	dir := Normalize(t.TempDir())
	y := &yard{t: t, user: filepath.Join(dir, "my project")}
	y.origin = y.user
	y.sh(dir, `git init -q -b main --template= "my project" && cd "my project" && git config user.name Ann && git config user.email ann@example.com
		echo a >a.txt; echo b >b.txt; printf '.env\ndeps/\n*.log\n' >.gitignore; git add .; git commit -qm First`)
	y.Repo = Open(Options{Location: y.user, StateDir: filepath.Join(dir, "state"), Checkout: y.user, Owner: "ann"})
	return y
}

func bareYard(t testing.TB) *yard {
	y := checkoutYard(t)
	y.origin = filepath.Join(filepath.Dir(y.user), "origin.git")
	y.sh(y.user, `git clone -q --bare --template= . ../origin.git && git remote add origin ../origin.git`)
	y.opts.Location = y.origin
	return y
}

// urlYard reaches its bare repository as a URL, through a stand-in for ssh that
// runs the far end here.
func urlYard(t testing.TB) *yard {
	y := bareYard(t)
	y.sh(y.user, `git config ssh.variant simple; git config core.sshCommand 'f() { unset GIT_DIR GIT_CONFIG_COUNT; eval "$2"; }; f'`)
	y.opts.Location = "git@host.invalid:" + y.origin
	return y
}

func eachYard(t *testing.T, test func(*testing.T, *yard)) {
	for name, open := range map[string]func(testing.TB) *yard{"checkout": checkoutYard, "bare": bareYard, "url": urlYard} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, open(t))
		})
	}
}

// elsewhere is the same yard on another machine.
func (y *yard) elsewhere() *yard {
	o := y.opts
	o.StateDir = y.t.TempDir()
	return &yard{Repo: Open(o), t: y.t, user: y.user, origin: y.origin}
}

// needs skips a test on a machine that lacks a program.
func needs(t *testing.T, program string) {
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(program + " is not installed")
	}
}

func (y *yard) sh(dir, script string) string {
	y.t.Helper()
	cmd := exec.CommandContext(y.t.Context(), "sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	require.NoError(y.t, err, "%s\n%s", script, out)
	return strings.TrimSpace(string(out))
}

// advance has the user commit what script does, to the base.
func (y *yard) advance(script string) Commit {
	y.sh(y.user, script+"; git add -A; git commit -qm Advance")
	if y.origin != y.user {
		y.sh(y.user, "git push -q origin main")
	}
	return y.tip("main")
}

// pushByHand has a person commit what script does, to the bead's branch.
func (y *yard) pushByHand(script string) Commit {
	y.sh(y.t.TempDir(), `git clone -q "`+y.origin+`" .; git checkout -q `+branch+` || git checkout -qb `+branch+"\n"+
		script+`; git add -A; git -c user.name=Bo -c user.email=bo@example.com commit -qm "By hand"; git push -qf origin HEAD`)
	return y.tip(branch)
}

func (y *yard) tip(name string) Commit {
	return Commit(y.sh(y.origin, "git rev-parse -q --verify refs/heads/"+name+" || true"))
}

func (y *yard) prepare() (*Workspace, Prepared) {
	y.t.Helper()
	w := y.Workspace(bead)
	p, err := w.Prepare(y.t.Context(), Work{Base: "main", Branch: branch})
	require.NoError(y.t, err)
	return w, p
}

func (y *yard) save(w *Workspace, script string) Saved {
	y.t.Helper()
	y.sh(w.Path(), script)
	saved, err := w.Save(y.t.Context(), "Work")
	require.NoError(y.t, err)
	return saved
}

// work runs script as the agent, then saves and pushes.
func (y *yard) work(script string) (w *Workspace, base, tip Commit) {
	y.t.Helper()
	w, p := y.prepare()
	tip = y.save(w, script).Commit
	require.NoError(y.t, w.Push(y.t.Context(), tip))
	return w, p.Base, tip
}

// conflict returns a workspace that has been handed a conflict in a.txt.
func (y *yard) conflict() *Workspace {
	y.work("echo mine >a.txt")
	y.advance("echo theirs >a.txt")
	w, p := y.prepare()
	require.Equal(y.t, []string{"a.txt"}, p.Conflicts)
	return w
}

// rescued returns every change that the rescue refs hold, as a patch.
func (y *yard) rescued() string {
	return y.sh(y.MirrorDir(), "git log -p -m --glob=refs/railyard/rescue")
}

func (y *yard) hook(script string) {
	y.sh(y.origin, `cd "$(git rev-parse --git-dir)"; mkdir -p hooks; cat >hooks/pre-receive <<'END'`+"\n#!/bin/sh\n"+script+"\nEND\nchmod +x hooks/*")
}
