package repo

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestLandThenDeleteTheBranch(t *testing.T) {
	eachYard(t, func(t *testing.T, y *yard) {
		ctx := t.Context()
		w, base, tip := y.work("echo 1 >new")
		require.NoError(t, y.Land(ctx, "main", base, tip))
		require.Equal(t, tip, y.tip("main"))
		require.NoError(t, y.Land(ctx, "main", base, tip), "a lost reply is safe to retry")
		require.ErrorContains(t, y.Land(ctx, "main", tip, base), "never forced")

		require.NoError(t, y.DeleteBranches(ctx, nil))
		require.NoError(t, y.DeleteBranches(ctx, map[string]Commit{branch: base}))
		require.Equal(t, tip, y.tip(branch), "it has moved on")
		require.NoError(t, y.DeleteBranches(ctx, map[string]Commit{branch: tip, "gone": tip}))
		require.Empty(t, y.tip(branch))
		require.NoError(t, w.Remove(ctx))
		require.Equal(t, "refs/heads/main", y.sh(y.MirrorDir(), "git for-each-ref --format='%(refname)'"))
	})
}

func TestLandNoticesAMovedBase(t *testing.T) {
	eachYard(t, func(t *testing.T, y *yard) {
		first := y.tip("main")
		y.advance("echo 2 >b.txt")
		_, base, tip := y.work("echo 1 >new")
		theirs := y.advance("echo 3 >b.txt")
		require.ErrorIs(t, y.Land(t.Context(), "main", base, tip), ErrBaseMoved)
		require.Equal(t, theirs, y.tip("main"))

		y.sh(y.origin, "git update-ref refs/heads/main "+string(first))
		require.ErrorIs(t, y.Land(t.Context(), "main", base, tip), ErrBaseMoved, "a commit that was taken off stays off")
	})
}

func TestRefusalQuotesTheRemote(t *testing.T) {
	t.Parallel()
	y := urlYard(t)
	_, base, tip := y.work("echo 1 >new")
	y.hook("echo frozen for the release; exit 1")
	var obstacle *Obstacle
	require.ErrorAs(t, y.Land(t.Context(), "main", base, tip), &obstacle)
	require.Contains(t, obstacle.Error(), "frozen for the release")
	require.ErrorContains(t, y.DeleteBranches(t.Context(), map[string]Commit{branch: tip}), "frozen")

	require.NoError(t, os.RemoveAll(y.origin))
	err := y.Land(t.Context(), "main", base, tip)
	require.ErrorContains(t, err, "push main")
	require.NotErrorAs(t, err, &obstacle)
}

func TestLandingKeepsTheUsersEdits(t *testing.T) {
	t.Parallel()
	y := checkoutYard(t)
	_, base, tip := y.work("echo 1 >new")
	y.sh(y.user, `echo staged >a.txt; git add a.txt; echo unstaged >b.txt; echo u >untracked; git config branch.main.mergeOptions --squash
		mkdir .git/hooks; printf '#!/bin/sh\ntouch hooked' >.git/hooks/post-merge; chmod +x .git/hooks/*`)
	require.NoError(t, y.Land(t.Context(), "main", base, tip))
	require.Equal(t, "M  a.txt\n M b.txt\n?? untracked\n1", y.sh(y.user, "git status -s; cat new"))
}

func TestLandingWaitsForTheUser(t *testing.T) {
	for want, script := range map[string]string{
		"a.txt":  "echo mine >a.txt; git config merge.autoStash true",
		".env":   "echo secret >.env",
		"rebase": "git rebase --root --exec false || true",
		"bisect": "git bisect start",
		"merge":  "git merge --no-ff --no-commit $(git commit-tree -p HEAD -m Side HEAD^{tree})",
		"prune":  "git checkout -q --detach; git worktree add -q ../linked main; rm -rf ../linked",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			y := checkoutYard(t)
			_, base, tip := y.work("echo 1 >a.txt; echo 1 >.env; git add -f .env")
			y.sh(y.user, script)
			before := y.sh(y.user, "cat a.txt .env || true")
			var obstacle *Obstacle
			require.ErrorAs(t, y.Land(t.Context(), "main", base, tip), &obstacle)
			require.Contains(t, obstacle.Reason, want)
			require.Equal(t, base, y.tip("main"))
			require.Equal(t, before, y.sh(y.user, "cat a.txt .env || true"))
		})
	}
}

func TestLandingFindsWhereTheBaseIsCheckedOut(t *testing.T) {
	for script, want := range map[string]string{
		"git checkout -qb other":                                     "",
		"git checkout -qb other; git worktree add -q ../linked main": "linked/new",
		"git init -q --separate-git-dir ../apart":                    "my project/new",
	} {
		y := checkoutYard(t)
		y.sh(y.user, script)
		_, base, tip := y.work("echo 1 >new")
		require.NoError(t, y.Land(t.Context(), "main", base, tip))
		require.Equal(t, tip, y.tip("main"))
		require.Equal(t, want, y.sh(y.user, "cd ..; ls */new 2>/dev/null || true"))
	}
}

func TestCheckedOutBranchIsNotDeleted(t *testing.T) {
	t.Parallel()
	y := checkoutYard(t)
	_, _, tip := y.work("echo 1 >new")
	y.sh(y.user, "git checkout -q "+branch)
	require.NoError(t, y.DeleteBranches(t.Context(), map[string]Commit{branch: tip}))
	require.Equal(t, tip, y.tip(branch))
}

func TestBegunLandingOutlivesItsContextAndIsAwaited(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	_, base, tip := y.work("echo 1 >new")
	y.hook("touch begun; until [ -e go ] || [ ! -e begun ]; do sleep 0.01; done")
	ctx, cancel := context.WithCancel(t.Context())
	landed := make(chan error)
	go func() { landed <- y.Land(ctx, "main", base, tip) }()
	require.Eventually(t, func() bool { return exists(y.origin, "begun") }, time.Minute, time.Millisecond)
	cancel()

	brief, stop := context.WithTimeout(t.Context(), 30*time.Millisecond)
	defer stop()
	require.NoError(t, Open(y.opts).AwaitLanding(brief))
	require.Error(t, brief.Err(), "it waited as long as it could")

	require.NoError(t, os.WriteFile(filepath.Join(y.origin, "go"), nil, 0o644))
	require.NoError(t, Open(y.opts).AwaitLanding(t.Context()))
	require.Equal(t, tip, y.tip("main"))
	require.NoError(t, <-landed)
}
