package repo

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCompletingAsksOnlyAboutWorkThatIsMissing(t *testing.T) {
	t.Parallel()
	for script, missing := range map[string]string{
		"echo 1 >>a.txt; git stash -q; echo 2 >>a.txt":                                                     "the stash changes a.txt",
		"echo 1 >>a.txt; git stash -q; git stash apply -q; echo 2 >>a.txt":                                 "",
		"echo 1 >n; git add n; git commit -qm N; git branch old; echo 2 >>n; git commit -qa --amend -m N":  "",
		"echo 1 >n; git add n; git commit -qm N; git reset -q HEAD~; mkdir m; mv n m":                      "",
		"git checkout -qb side; echo 1 >n; git add n; git commit -qm N; git checkout -q -; echo 1 >>a.txt": "the branch side changes n",
	} {
		y := bareYard(t)
		w, _ := y.prepare()
		y.sh(w.Path(), script)
		_, err := w.Check(t.Context(), Completion{Message: "Work"})
		if missing == "" {
			require.NoError(t, err, script)
		} else {
			require.ErrorContains(t, err, missing, script)
		}
	}
}

func TestARefKeepsCommitsWhoseReflogIsGone(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	w, _ := y.prepare()
	y.save(w, `git worktree add -q --detach "`+t.TempDir()+`/w"; cd "$(git worktree list --porcelain | sed -n 's/^worktree //p' | tail -1)"
		git commit -q --allow-empty -m Elsewhere; git worktree remove .`)
	require.Contains(t, y.sh(y.MirrorDir(), "git log --format=%s --glob=refs/railyard/rescue"), "Elsewhere")
}

func TestWorkThatIsPartlyUndoneAndPartlyReworkedAfterCompletingIsUnfit(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	w, _ := y.prepare()
	y.sh(w.Path(), "echo one >>a.txt; echo junk >junk")
	require.NoError(t, second(w.Check(t.Context(), Completion{Message: "Work"})))
	require.ErrorContains(t, y.save(w, "rm junk; echo fix >>a.txt").LeftOut, "changes junk")
	require.Equal(t, "a\none\nfix", readText(w.Path(), "a.txt"))
}

func TestSetupsLinesAreTakenOutOfAFileThatTheAgentEditsToo(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	y.advance("seq 9 >list")
	w, _ := y.prepare()
	require.NoError(t, w.RunSetup(t.Context(), func() error { y.sh(w.Path(), "(echo setup; seq 2 9) >list"); return nil }))
	saved := y.save(w, "echo agent >>list")
	require.Equal(t, y.sh(w.Path(), "seq 9; echo agent"), y.sh(w.Path(), "git show "+string(saved.Commit)+":list"))
}

func TestAnAgentThatTakesInARewrittenBaseBringsNothingBack(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"merge -q --no-edit", "rebase -q"} {
		y := bareYard(t)
		secret := y.advance("echo hunter2 >secret")
		w, _ := y.prepare()
		y.sh(y.user, "git reset -q --hard HEAD~; echo 1 >other; git add -A; git commit -qm Other; git push -qf origin main")
		base, err := y.Fetch(t.Context(), "main")
		require.NoError(t, err)
		saved := y.save(w, "echo 1 >work; git add -A; git commit -qm Work; git fetch -q; git "+how+" origin/main")
		require.NoError(t, w.Push(t.Context(), saved.Commit))
		removed, err := y.RemovedBase(t.Context(), saved.Commit, saved.Base, base)
		require.NoError(t, err)
		require.Equal(t, secret, removed, how)
		y.prepare()
		require.Equal(t, "work", y.sh(w.Path(), "git log --format= --name-only main..HEAD"), how)
	}
}

func TestAKeptFolderGoesWithTheSourceThatItMayHoldACopyOf(t *testing.T) {
	t.Parallel()
	y, ctx := bareYard(t), t.Context()
	s := y.Scratch("merge")
	y.advance("echo node_modules/ >>.gitignore")
	for _, c := range []struct{ change, left string }{
		{"true", ""}, {"echo 1 >new", "deps\nnode_modules"}, {"echo 2 >a.txt", "node_modules"}, {"rm new", "node_modules"}, {"rm a.txt", ""},
	} {
		y.advance(c.change + "; echo >>stamp")
		tip, err := y.Fetch(ctx, "main")
		require.NoError(t, err)
		require.NoError(t, s.Checkout(ctx, tip, false))
		require.Equal(t, c.left, y.sh(s.Path(), "ls -d deps node_modules 2>/dev/null || true"), c.change)
		y.sh(s.Path(), "mkdir -p deps node_modules; touch deps/a.o node_modules/a.js")
		installed, err := s.Installed(ctx)
		require.NoError(t, err)
		require.NoError(t, s.Keep(ctx, tip, installed))
	}
}
