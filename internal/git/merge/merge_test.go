package merge

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"railyard/internal/git/repo"
)

const missing repo.Commit = "0123456789012345678901234567890123456789"

func TestMain(m *testing.M) {
	for _, name := range []string{"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_DIR", "GIT_INDEX_FILE"} {
		os.Unsetenv(name)
	}
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	goleak.VerifyTestMain(m)
}

type rig struct {
	*Merger
	t    *testing.T
	user string
	base repo.Commit
}

func newRig(t *testing.T, config string) *rig {
	t.Parallel()
	r := &rig{t: t, user: t.TempDir()}
	r.sh(r.user, "git init -q -b main; git config user.name Ann; git config user.email ann@example.com; "+
		"mkdir d; seq 20 >d/a; echo b >b; git add .; git commit -qm First; "+config)
	yard := repo.Open(repo.Options{Location: r.user, Checkout: r.user, StateDir: t.TempDir()})
	_, err := Open(yard)
	require.ErrorContains(t, err, "open the mirror")
	r.base, err = yard.Fetch(t.Context(), "main")
	require.NoError(t, err)
	r.Merger, err = Open(yard)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, r.Close()) })
	return r
}

func (r *rig) sh(dir, script string) string {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	require.NoError(r.t, err, "%s", out)
	return strings.TrimSpace(string(out))
}

func (r *rig) git(args string) string { return r.sh(r.repo.MirrorDir(), "git "+args) }

// branch commits what script does, starting from the first commit.
func (r *rig) branch(script string) repo.Commit {
	r.sh(r.user, "git checkout -qB side main; "+script+"; git add -A; git commit -q --no-gpg-sign -m Work; git branch -f out")
	c, err := r.repo.Fetch(r.t.Context(), "out")
	require.NoError(r.t, err)
	return c
}

func (r *rig) merge(onto, branch repo.Commit, message string) (Candidate, error) {
	return r.Add(r.t.Context(), onto, Work{Tip: branch}, Landing{Message: message})
}

func (r *rig) land(c repo.Commit) Candidate {
	r.t.Helper()
	candidate, err := r.merge(r.base, c, "Title\n\nBead: be-1")
	require.NoError(r.t, err)
	r.base = candidate.Commit
	return candidate
}

func TestMergeWritesATwoParentCommit(t *testing.T) {
	r := newRig(t, "")
	onto := r.land(r.branch("echo 21 >>d/a")).Commit
	require.NoError(t, r.repo.Tidy(t.Context()))
	branch := r.branch("git mv d/a moved; rm b; mkdir b; echo 1 >b/c")
	c := r.land(branch)
	require.Equal(t, []string{"b", "b/c", "d/a", "moved"}, c.Paths)
	require.Equal(t, string(onto+" "+branch)+"|Ann|Title|Bead: be-1", r.git("log -1 --format='%P|%an|%s|%b' "+string(c.Commit)))
	require.Contains(t, r.git("show "+c.Tree+":moved"), "21")
	tree, err := r.Tree(c.Commit)
	require.NoError(t, err)
	require.Equal(t, c.Tree, tree)
	r.git("fsck --strict")
}

func TestConflicts(t *testing.T) {
	r := newRig(t, "")
	r.land(r.branch("echo 1 >b"))
	_, err := r.merge(r.base, r.branch("echo 2 >b"), "")
	require.Equal(t, &Conflict{[]string{"b"}}, err)
	require.EqualError(t, err, "merge conflict in b")

	var conflict *Conflict
	_, err = r.merge(r.base, r.branch("git checkout -q --orphan unrelated"), "")
	require.ErrorAs(t, err, &conflict)
	require.ErrorContains(t, err, "cannot be merged")

	_, err = r.merge(r.base, missing, "")
	require.ErrorContains(t, err, "merge 01234567")
	require.NotErrorAs(t, err, &conflict)
}

func TestMergeIsSignedWhenTheUserSigns(t *testing.T) {
	if _, err := exec.LookPath("ssh-keygen"); err != nil {
		t.Skip("signing needs ssh-keygen")
	}
	r := newRig(t, `ssh-keygen -q -t ed25519 -N '' -f .git/key; git config gpg.format ssh
		git config user.signingKey "$PWD/.git/key"; git config commit.gpgSign true`)
	require.Contains(t, r.git("cat-file commit "+string(r.land(r.branch("echo 1 >b")).Commit)), "BEGIN SSH SIGNATURE")
}

func TestLockedKeyIsAnErrorNotAnUnsignedCommit(t *testing.T) {
	r := newRig(t, "git config gpg.program false; git config commit.gpgSign true")
	_, err := r.merge(r.base, r.branch("echo 1 >b"), "Title")
	require.ErrorContains(t, err, "signing key")
}

func TestAncestry(t *testing.T) {
	r := newRig(t, "")
	first := r.base
	future := r.branch("echo 1 >one; export GIT_COMMITTER_DATE='2090-01-01T00:00:00Z'")
	landing := r.land(future)
	stranger := r.branch("echo 2 >two")
	for range 2 { // near the tip, then beyond a glance
		for c, want := range map[repo.Commit]bool{r.base: true, first: true, future: true, stranger: false, missing: false} {
			got, err := r.Contains(t.Context(), r.base, c)
			require.NoError(t, err)
			require.Equal(t, want, got)
		}
		found, ok := r.LandingOf(r.base, future)
		require.True(t, ok)
		require.Equal(t, landing.Commit, found)
		_, ok = r.LandingOf(r.base, first)
		require.False(t, ok)
		for range glance + 1 {
			var err error
			r.base, err = r.commit(t.Context(), landing.Tree, "Later", r.base)
			require.NoError(t, err)
		}
	}
	_, err := r.Contains(t.Context(), missing, first)
	require.ErrorContains(t, err, string(missing))
	_, err = r.Tree(missing)
	require.ErrorContains(t, err, string(missing))
}

func TestInverseUndoesOnlyItsLandings(t *testing.T) {
	r := newRig(t, "")
	first := r.base
	one := r.land(r.branch("echo 1 >one")).Commit
	r.land(r.branch("echo 2 >two"))
	three := r.land(r.branch("echo 3 >b")).Commit
	r.land(r.branch("echo 4 >four"))
	inverse, err := r.Inverse(t.Context(), []repo.Span{{Tip: three}, {Tip: one}}, "Revert")
	require.NoError(t, err)
	require.Equal(t, []string{"b", "one"}, r.land(inverse).Paths)
	require.Equal(t, "four\ntwo", r.git("diff --name-only "+string(first+" "+r.base)))

	for _, bad := range [][]repo.Span{nil, {{Tip: first}}, {{Tip: missing}}, {{Tip: three}, {Tip: first}}} {
		_, err = r.Inverse(t.Context(), bad, "Revert")
		require.Error(t, err)
	}
}

func TestInverseConflictsWithLaterWork(t *testing.T) {
	r := newRig(t, "")
	one := r.land(r.branch("echo 1 >b")).Commit
	r.land(r.branch("git reset -q --hard out; echo 2 >b"))
	three := r.land(r.branch("echo 3 >three")).Commit
	_, err := r.Inverse(t.Context(), []repo.Span{{Tip: three}, {Tip: one}}, "Revert")
	require.Equal(t, &Conflict{[]string{"b"}}, err)
}
