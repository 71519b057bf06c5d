package repo

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func TestSpellingsOfOneRepoAgree(t *testing.T) {
	for _, url := range []string{"git@Example.com:o/r.git", "ssh://git@example.com:22/o/r", "https://u:p@example.com/o/r.git/"} {
		require.True(t, IsURL(url))
		require.Equal(t, "example.com/o/r", Normalize(url))
	}
	require.False(t, IsURL("./a:b"))
	dir, link := t.TempDir(), filepath.Join(t.TempDir(), "a link")
	require.NoError(t, os.Symlink(dir, link))
	require.Equal(t, Normalize(dir), Normalize("file://"+strings.ReplaceAll(link, " ", "%20")))
}

func TestRedact(t *testing.T) {
	require.Equal(t, "https://h/r", Redact("https://token@h/r"))
	require.Equal(t, "ssh://git@h/r", Redact("ssh://git:p@ss@h/r"))
	require.Equal(t, "git@h:r", Redact("git@h:r"))
	require.Equal(t, "at 'https://h/r': no", hidePasswords("at 'https://u:p@h/r': no"))
}

func TestCheckGit(t *testing.T) {
	version, err := CheckGit(t.Context())
	require.NoError(t, err)
	require.Regexp(t, `^\d+\.\d+`, version)

	dir := t.TempDir()
	t.Setenv("PATH", dir)
	_, err = CheckGit(t.Context())
	require.ErrorContains(t, err, "install git")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "git"), []byte("#!/bin/sh\necho git version 2.37.1\n"), 0o755))
	_, err = CheckGit(t.Context())
	require.ErrorContains(t, err, "git 2.37.1 cannot")
}

func TestBranches(t *testing.T) {
	eachYard(t, func(t *testing.T, y *yard) {
		ctx, first := t.Context(), y.tip("main")
		second := y.advance("echo 2 >a.txt")
		y.sh(y.origin, "git pack-refs --all")
		name, err := y.DefaultBranch(ctx)
		require.NoError(t, err)
		require.Equal(t, "main", name)
		root, err := y.Root(ctx, "main")
		require.NoError(t, err)
		require.Equal(t, first, root)
		_, err = y.Root(ctx, "trunk")
		require.ErrorContains(t, err, `has no branch "trunk"`)

		require.NoError(t, y.CanPush(ctx, "main", "ry/ann"))
		require.Empty(t, y.tip("ry/ann/doctor"))
		require.NoError(t, y.EnsureBranch(ctx, "ry", "main"))
		y.advance("echo 3 >a.txt")
		require.NoError(t, y.EnsureBranch(ctx, "ry", "main"))
		require.Equal(t, second, y.tip("ry"))
		require.ErrorContains(t, y.CanPush(ctx, "main", "ry/ann"), "branch ry leaves no room")
		require.ErrorContains(t, y.EnsureBranch(ctx, "ry/x", "main"), "make branch ry/x")
		require.ErrorContains(t, y.EnsureBranch(ctx, "x", "trunk"), "no branch")

		y.sh(y.origin, "git symbolic-ref refs/heads/alias refs/heads/ry")
		tip, err := y.Fetch(ctx, "alias")
		require.NoError(t, err)
		require.Equal(t, second, tip)
	})
}

func TestDefaultBranchWhenHeadIsNoGuide(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	y.sh(y.origin, "git branch -m main trunk; git symbolic-ref HEAD refs/heads/gone")
	name, err := y.DefaultBranch(t.Context())
	require.NoError(t, err)
	require.Equal(t, "trunk", name)
	y.sh(y.origin, "git branch other trunk")
	_, err = y.DefaultBranch(t.Context())
	require.ErrorContains(t, err, "base_branch")
	y.sh(y.origin, "git branch -D other trunk")
	_, err = y.DefaultBranch(t.Context())
	require.ErrorContains(t, err, "no commits")
}

// calls is every way to ask for something that needs both the repo and the mirror.
func calls(ctx context.Context, r *Repo, c Commit) []error {
	return []error{
		second(r.DefaultBranch(ctx)), second(r.Fetch(ctx, "main")), r.EnsureBranch(ctx, "x", "main"),
		r.CanPush(ctx, "main", "ry"), r.Land(ctx, "main", c, c), r.PushBranch(ctx, branch, c),
		r.DeleteBranches(ctx, map[string]Commit{"main": c}), second(r.Unlanded(ctx, bead, Work{Base: "main", Branch: branch}, false)),
		second(r.Workspace(bead).Prepare(ctx, Work{Base: "main", Branch: branch})),
	}
}

func second[T any](_ T, err error) error { return err }

func TestMissingRepoIsNamed(t *testing.T) {
	t.Parallel()
	r := Open(Options{Location: filepath.Join(t.TempDir(), "nowhere"), StateDir: t.TempDir()})
	for _, err := range calls(t.Context(), r, "abc") {
		require.ErrorContains(t, err, "cannot open the repo")
	}
}

func TestUnusableStateFolderIsNamed(t *testing.T) {
	t.Parallel()
	y, ctx := bareYard(t), t.Context()
	y.sh(y.user, "touch ../state")
	c := y.tip("main")
	for _, err := range append(calls(ctx, y.Repo, c), y.Tidy(ctx), second(y.Change(ctx, Span{Tip: c})), second(y.Workspaces()),
		second(y.SignedCommit(ctx, "", "")), second(y.Bundle(ctx, "file")), y.Unbundle(ctx, "repo.go"), y.Scratch("s").Checkout(ctx, c, true)) {
		require.ErrorContains(t, err, "not a directory")
	}
}

func TestMissingCredentialsFailWithoutAPrompt(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", "Basic")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	t.Setenv("no_proxy", "127.0.0.1")
	for user, want := range map[string]string{"": "prompts disabled", "ann:secret@": "Authentication failed"} {
		r := Open(Options{Location: strings.Replace(server.URL, "//", "//"+user, 1), StateDir: t.TempDir()})
		_, err := r.Fetch(t.Context(), "main")
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "secret")
	}
}

func TestHungRemoteEndsWithItsContext(t *testing.T) {
	t.Parallel()
	y := urlYard(t)
	y.sh(y.user, `git config core.sshCommand 'sleep 600 #'`)
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	require.ErrorIs(t, second(y.Fetch(ctx, "main")), context.DeadlineExceeded)
}

func TestInheritedGitVariablesAreIgnored(t *testing.T) {
	y := bareYard(t)
	t.Setenv("GIT_DIR", filepath.Join(y.user, ".git"))
	t.Setenv("GIT_INDEX_FILE", os.DevNull)
	w, _ := y.prepare()
	require.Equal(t, "a", readText(w.Path(), "a.txt"))
}

func TestCheckoutAddsToGlobalSettings(t *testing.T) {
	y := bareYard(t)
	y.sh(y.user, `git config -f ../global http.extraHeader "A: 1"; git config http.extraHeader "B: 2"; printf '[commit]\ngpgsign\n' >>.git/config`)
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(y.user, "../global"))
	headers, err := y.inMirror(t.Context(), "config", "--get-all", "http.extraHeader")
	require.NoError(t, err)
	require.Equal(t, "A: 1\nB: 2", headers)
	id, err := y.Identity(t.Context())
	require.NoError(t, err)
	require.Equal(t, Identity{"Ann", "ann@example.com", true}, id)
}

func TestManyShareOneMirror(t *testing.T) {
	t.Parallel()
	y, ctx := bareYard(t), t.Context()
	var group errgroup.Group
	for i := range 20 {
		group.Go(func() error {
			w := Open(y.opts).Workspace(fmt.Sprint("be-", i))
			if _, err := w.Prepare(ctx, Work{Base: "main", Branch: "ry/" + w.ID()}); err != nil {
				return err
			}
			if err := writeFiles(w.Path(), map[string]string{w.ID(): w.ID()}); err != nil {
				return err
			}
			saved, err := w.Save(ctx, "Work")
			if err != nil {
				return err
			}
			return w.Push(ctx, saved.Commit)
		})
	}
	require.NoError(t, group.Wait())
	require.Len(t, strings.Fields(y.sh(y.origin, "git branch --list 'ry/*'")), 20)
	y.sh(y.MirrorDir(), "git fsck")
}

func TestDebrisOfKilledProcessesIsCleared(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	y.sh(y.user, "mkdir -p ../state/mirror.git/objects ../state/workspaces/be-1; echo who >../state/workspaces/be-1/knows")
	require.False(t, y.Workspace(bead).Exists())
	w, _, tip := y.work("echo 1 >new")
	require.Equal(t, "who", y.sh(y.path("rescued"), "cat */be-1/knows"))

	base := y.advance("echo 2 >b.txt")
	y.sh(y.MirrorDir(), "touch -t 200001010000 refs/heads/main.lock")
	y.sh(w.Path(), "echo 2 >new; echo torn >.git/index; touch .git/index.lock; touch -t 200001010000 .git/HEAD.lock")
	_, p := y.prepare()
	require.Equal(t, base, p.Base)
	require.Equal(t, "2", y.sh(w.Path(), "git status -s; git show HEAD:new"))

	y.sh(y.MirrorDir(), "touch -t 200001010000 packed-refs.lock packed-refs.new")
	require.NoError(t, y.Tidy(t.Context()))
	require.Equal(t, tip, y.mirrored(headRefs+branch))
}

func TestFrozenLockHolderDelaysOthersOnlySoLong(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	defer hold(t.Context(), path, time.Minute)()
	start := time.Now()
	hold(t.Context(), path, 20*time.Millisecond)()
	require.GreaterOrEqual(t, time.Since(start), 20*time.Millisecond)
}

func TestTidyKeepsUnreferencedObjects(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	_, base, tip := y.work("echo 1 >new")
	require.NoError(t, y.DeleteBranches(t.Context(), map[string]Commit{branch: tip}))
	require.NoError(t, y.Tidy(t.Context()))
	require.Contains(t, y.sh(y.MirrorDir(), "git count-objects"), "0 objects")
	tree, conflicts, err := y.MergeTree(t.Context(), base, tip)
	require.NoError(t, err)
	require.Empty(t, conflicts)
	require.Equal(t, "1", y.sh(y.MirrorDir(), "git show "+tree+":new"))
}

func TestChangeIsAgainstTheFirstParent(t *testing.T) {
	t.Parallel()
	y := checkoutYard(t)
	y.advance("mkdir tests; seq 9 >tests/x.py; seq 20 29 >a_test.go; seq 40 49 >b_test.go")
	y.sh(y.user, `git checkout -qb side; git rm -q tests/x.py; git mv a_test.go a.off; git mv b_test.go c_test.go
		echo more >>a.txt; git commit -qam Side; git checkout -q main`)
	y.advance("echo 2 >b.txt")
	y.sh(y.user, "git merge -q --no-edit side")
	tip, err := y.Fetch(t.Context(), "main")
	require.NoError(t, err)
	change, err := y.Change(t.Context(), Span{Tip: tip})
	require.NoError(t, err)
	require.Equal(t, Change{
		Files: []string{"a.off", "a.txt", "c_test.go", "tests/x.py"}, Added: 1, Removed: 9,
		DeletedTests: []string{"a_test.go", "tests/x.py"},
	}, change)
}

func TestShallowCheckoutWorks(t *testing.T) {
	t.Parallel()
	y := checkoutYard(t)
	y.advance("echo 2 >a.txt")
	y.sh(y.user, `git clone -q --depth 1 "file://$PWD" ../shallow`)
	y.opts.Location = filepath.Join(y.user, "../shallow")
	w, base, tip := y.work("git log; echo 1 >new")
	require.NoError(t, y.Land(t.Context(), "main", base, tip))
	require.FileExists(t, filepath.Join(y.opts.Location, "new"))
	require.NoError(t, w.Remove(t.Context()))
}

func TestSignedCommitReportsALockedKey(t *testing.T) {
	t.Parallel()
	y := checkoutYard(t)
	y.sh(y.user, "git config gpg.program false")
	tip, err := y.Fetch(t.Context(), "main")
	require.NoError(t, err)
	require.ErrorContains(t, second(y.SignedCommit(t.Context(), string(tip)+"^{tree}", "Signed", tip)), "unlock your signing key")
}
