package repo

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNewWorkspace(t *testing.T) {
	t.Parallel()
	y, ctx := bareYard(t), t.Context()
	y.opts.Checkout = ""
	w := y.Workspace(bead)
	for _, err := range []error{second(w.Check(ctx, Completion{Message: "Work"})), second(w.Save(ctx, "")), w.Push(ctx, "abc")} {
		require.ErrorContains(t, err, "be-1 has no usable workspace")
	}
	defer w.Lock(ctx)()
	require.DirExists(t, filepath.Dir(w.Record()))
	w, p := y.prepare()
	require.Equal(t, Prepared{Base: y.tip("main")}, p)
	require.Equal(t, Saved{Commit: p.Base, Base: p.Base}, y.save(w, "echo ignored >x.log"))
	changed, err := w.Check(ctx, Completion{Message: "Work"})
	require.NoError(t, err)
	require.False(t, changed)

	y.sh(w.Path(), "echo 1 >new; git add -A; git commit -qm Mine; git push -q; git push -q origin HEAD:main; touch .git/index.lock")
	require.Equal(t, p.Base, y.tip("main"))
	require.Equal(t, p.Base, y.mirrored(headRefs+"main"))
	require.Equal(t, "ann", y.sh(w.Path(), "git log -1 --format=%an"))
	changed, err = w.Check(ctx, Completion{Message: "Work"})
	require.NoError(t, err)
	require.True(t, changed)
}

func TestReusedWorkspaceCatchesUp(t *testing.T) {
	eachYard(t, func(t *testing.T, y *yard) {
		w, _, _ := y.work("echo 1 >first")
		y.sh(w.Path(), "echo 2 >leftover")
		y.pushByHand("echo 3 >hand")
		base := y.advance("echo 4 >b.txt")
		_, p := y.prepare()
		require.True(t, p.Reused && p.HasWork)
		require.Len(t, p.Log, 3)
		require.Equal(t, "1\n2\n3\n4", y.sh(w.Path(), "git status -s; cat first leftover hand b.txt"))
		require.Equal(t, string(base+"\n"+base), y.sh(w.Path(), "git rev-parse main origin/main"))
		require.Equal(t, []string{"first", "hand", "leftover"}, y.save(w, "true").Files)

		there, p := y.elsewhere().prepare()
		require.True(t, !p.Reused && p.HasWork)
		require.Equal(t, "1\n3\n4", y.sh(there.Path(), "cat first hand b.txt"))
	})
}

func TestWorkspaceFollowsABranchRewrittenElsewhere(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	w, _, _ := y.work("echo old >first")
	y.pushByHand("git reset -q --hard origin/main; echo new >second")
	y.prepare()
	require.Equal(t, []string{"second"}, y.save(w, "true").Files)
	require.Contains(t, y.rescued(), "+old")
}

func TestAnotherBranchStartsOver(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	w, base, _ := y.work("echo 1 >first")
	y.sh(w.Path(), "echo precious >left")
	p, err := w.Prepare(t.Context(), Work{Base: "main", Branch: branch + "-2"})
	require.NoError(t, err)
	require.Equal(t, Prepared{Base: base}, p)
	require.NoFileExists(t, filepath.Join(w.Path(), "first"))
	require.Contains(t, y.rescued(), "+precious")
}

func TestMarkersAreNeverSavedToTheBranch(t *testing.T) {
	for name, c := range map[string]struct{ script, path string }{
		"untouched":    {"true", "a.txt"},
		"committed":    {"git commit -qam Done", "a.txt"},
		"moved":        {"mv a.txt c.txt", "c.txt"},
		"half removed": {"grep -v '>' a.txt >x; mv x a.txt; git commit -qam Done", "a.txt"},
		"merged again": {"git merge --abort; git merge main || true", "a.txt"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			y, paths := bareYard(t), []string{c.path}
			w := y.conflict()
			y.sh(w.Path(), c.script)
			before := y.sh(w.Path(), "git status; git rev-parse HEAD")
			require.Equal(t, &MarkersError{paths}, second(w.Check(t.Context(), Completion{Message: "Work"})))
			require.Equal(t, paths, y.save(w, "true").Markers)
			require.Contains(t, y.rescued(), "+<<<<<<<")
			require.ErrorContains(t, second(y.Unlanded(t.Context(), bead, Work{Base: "main", Branch: branch}, false)), "conflicts remain in "+c.path)
			_, p := y.prepare()
			require.Equal(t, paths, p.Conflicts)
			require.Equal(t, before, y.sh(w.Path(), "git status; git rev-parse HEAD"))

			saved := y.save(w, "rm -f c.txt; echo both >a.txt; printf '<<<<<<< ours\n>>>>>>> theirs\n' >fixture")
			require.Empty(t, saved.Markers)
			require.Equal(t, []string{"a.txt", "fixture"}, saved.Files)
			require.NoError(t, w.Push(t.Context(), saved.Commit))
			require.NoError(t, y.Land(t.Context(), "main", p.Base, saved.Commit))
		})
	}
}

func TestMergeTreeNamesConflicts(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	y.conflict()
	_, conflicts, err := y.MergeTree(t.Context(), y.tip("main"), y.tip(branch))
	require.NoError(t, err)
	require.Equal(t, []string{"a.txt"}, conflicts)
}

func TestSaveCopesWithAWanderingAgent(t *testing.T) {
	const commit = "c() { echo $1 >$1; git add $1; git commit -qm $1; }; "
	const inner = "git -c user.name=x -c user.email=x@example.com"
	for name, c := range map[string]struct {
		script  string
		files   []string
		rescued string
	}{
		"new branch":        {"c one; git checkout -qb other; c two; echo 3 >three", []string{"one", "three", "two"}, ""},
		"back on the base":  {"c one; git checkout -q main", []string{"one"}, ""},
		"detached":          {"c one; git checkout -q --detach main; c two", []string{"two"}, "+one"},
		"deleted branch":    {"git checkout -q main; git branch -D " + branch + "; c one", []string{"one"}, ""},
		"orphan":            {"git checkout -q --orphan other; echo 1 >one", []string{"one"}, ""},
		"rebase half done":  {"c one; c two; echo dirty >b.txt; git rebase --autostash main --exec false || echo 3 >three", []string{"one", "three", "two"}, "+dirty"},
		"rebase at its end": {"c one; git rebase main --exec false || echo 2 >two", []string{"one", "two"}, ""},
		"rebase in conflict": {
			"c one; git checkout -qb other main; echo x >one; git add one; git commit -qm x; git rebase other " + branch + " || true",
			[]string{"one"}, "+<<<<<<<",
		},
		"merge half done":    {"git checkout -qb other; c one; git checkout -q -; git merge --no-ff --no-commit other", []string{"one"}, ""},
		"nested, no commits": {"git init -q app; echo 1 >app/f; git init -q app/sub; echo 2 >app/sub/g", []string{"app/f", "app/sub/g"}, ""},
		"nested, committed":  {"git init -q app; cd app; echo 1 >f; git add f; " + inner + " commit -qm f; cd ..; git add app; git commit -qm app", []string{"app/f"}, ""},
		"git folder deleted": {"c one; rm -rf .git", []string{"one"}, ""},
		"git folder remade":  {"c one; rm -rf .git; git init -q", []string{"one"}, ""},
		"hooks and signing":  {"printf '#!/bin/sh\nexit 1' >.git/hooks/pre-commit; chmod +x .git/hooks/*; git config commit.gpgsign true; echo 1 >one", []string{"one"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			y := bareYard(t)
			w, p := y.prepare()
			y.sh(w.Path(), commit+c.script)
			changed, _ := w.Check(t.Context(), Completion{Message: "Work"})
			require.True(t, changed)
			saved := y.save(w, "true")
			require.Equal(t, c.files, saved.Files)
			require.Equal(t, "## "+branch+"\n"+string(saved.Commit), y.sh(w.Path(), "git status -sb; git rev-parse HEAD"))
			require.Empty(t, operation(w.gitDir()))
			require.Contains(t, y.rescued(), c.rescued)
			require.NoError(t, w.Push(t.Context(), saved.Commit))
			require.NoError(t, y.Land(t.Context(), "main", p.Base, saved.Commit))
			y.prepare()
		})
	}
}

func TestRewrittenBranchIsRescuedThenReplaced(t *testing.T) {
	eachYard(t, func(t *testing.T, y *yard) {
		w, _, old := y.work("echo first >new")
		tip := y.save(w, "echo second >new; git commit -qa --amend -m Again").Commit
		require.NoError(t, w.Push(t.Context(), tip))
		require.Equal(t, tip, y.tip(branch))
		require.Contains(t, y.rescued(), "+first")
		require.True(t, y.elsewhere().Adopt(t.Context(), bead, old))

		theirs := y.pushByHand("echo 1 >hand")
		require.NoError(t, w.Push(t.Context(), tip))
		require.Equal(t, theirs, y.tip(branch), "a branch that is ahead stays so")
	})
}

func TestRefusedPushKeepsTheCommit(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	w, _, _ := y.work("echo 1 >one")
	y.hook("echo not today; exit 1")
	tip := y.save(w, "echo 2 >two").Commit
	require.ErrorContains(t, w.Push(t.Context(), tip), "not today")
	require.NoError(t, w.Remove(t.Context()))
	require.True(t, y.Adopt(t.Context(), bead, tip))
	require.ErrorContains(t, second(y.Unlanded(t.Context(), bead, Work{Base: "main", Branch: branch}, false)), "not today")
	y.hook("true")
	c, err := y.Unlanded(t.Context(), bead, Work{Base: "main", Branch: branch}, false)
	require.NoError(t, err)
	require.Equal(t, tip, c.Commit)
	require.Equal(t, tip, y.tip(branch))
}

func TestAdoptTakesAnUnpushedCommit(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	w, _ := y.prepare()
	tip := y.save(w, "echo 1 >new").Commit
	require.False(t, y.elsewhere().Adopt(t.Context(), bead, tip))
	require.True(t, y.Adopt(t.Context(), bead, tip))
	require.NoError(t, y.PushBranch(t.Context(), branch, tip))
	require.Equal(t, tip, y.tip(branch))
	require.False(t, y.Adopt(t.Context(), bead, "0123456789012345678901234567890123456789"))
}

func TestUnlanded(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	unlanded := func() Commit {
		c, err := y.Unlanded(t.Context(), bead, Work{Base: "main", Branch: branch}, false)
		require.NoError(t, err)
		return c.Commit
	}
	require.Empty(t, unlanded())
	require.Equal(t, y.pushByHand("echo 1 >hand"), unlanded())
	w, p := y.prepare()
	y.sh(w.Path(), "echo 2 >left")
	y.pushByHand("echo 3 >more")
	c := unlanded()
	require.Equal(t, "1\n2\n3", y.sh(y.origin, "git show "+branch+":hand "+branch+":left "+branch+":more"))
	require.NoError(t, y.Land(t.Context(), "main", p.Base, c))
	require.Empty(t, unlanded())
}

func TestSetupsFilesNeverLand(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	w, _ := y.prepare()
	y.sh(w.Path(), "echo 1 >earlier")
	failure := errors.New("setup failed")
	require.Equal(t, failure, w.RunSetup(t.Context(), func() error {
		y.sh(w.Path(), `touch 'odd [name]* '; mkdir gen lib; touch gen/made; for i in $(seq 60); do touch lib/$i; done`)
		return failure
	}))
	require.Equal(t, []string{"earlier", "gen/mine"}, y.save(w, "touch gen/mine lib/cache").Files)

	require.Panics(t, func() {
		_ = w.RunSetup(t.Context(), func() error { panic(y.sh(w.Path(), "touch half")) })
	})
	require.NotContains(t, y.save(w, "true").Files, "half", "even if the engine dies during setup")
}

func TestRemoveLosesNothing(t *testing.T) {
	t.Parallel()
	y, ctx := bareYard(t), t.Context()
	w, _ := y.prepare()
	y.sh(w.Path(), `echo stash1 >a.txt; git stash -q; echo stash2 >a.txt; git stash -q
		git checkout -qb side; echo side >a.txt; git commit -qam Side; git checkout -q -
		echo loose >new; git init -q app; echo nested >app/f; mkdir -p deps/ro/x; chmod 500 deps/ro`)

	y.sh(y.MirrorDir(), "touch refs/railyard")
	require.ErrorContains(t, w.Remove(ctx), "keeping the workspace")
	require.True(t, w.Exists())

	y.sh(y.MirrorDir(), "rm refs/railyard")
	require.NoError(t, w.Remove(ctx))
	require.NoError(t, w.Remove(ctx))
	require.NoDirExists(t, w.Path())
	for _, line := range []string{"+stash1", "+stash2", "+side", "+loose", "+nested"} {
		require.Contains(t, y.rescued(), line)
	}
	y.sh(y.path("rescued"), "ls */.git/HEAD")
}

func TestBundleRestoresUncommittedWork(t *testing.T) {
	t.Parallel()
	y, ctx, file := bareYard(t), t.Context(), filepath.Join(t.TempDir(), "bundle")
	require.Error(t, y.Unbundle(ctx, file))
	require.NoError(t, second(y.Bundle(ctx, file)))
	require.NoError(t, y.Unbundle(ctx, file))

	w := y.conflict()
	before := y.sh(w.Path(), "echo 1 >loose; git status")
	require.NoError(t, second(y.Bundle(ctx, file)))
	require.Equal(t, before, y.sh(w.Path(), "git status"))
	require.ErrorContains(t, second(y.Bundle(ctx, file+"/inside")), "write")

	restored := y.elsewhere()
	require.NoError(t, restored.Unbundle(ctx, file))
	w, p := restored.prepare()
	require.Equal(t, []string{"a.txt"}, p.Conflicts)
	require.Equal(t, "1", readText(w.Path(), "loose"))
	require.ErrorContains(t, restored.Unbundle(ctx, "repo.go"), "read")
}

func TestScratchIsExactlyTheCommit(t *testing.T) {
	t.Parallel()
	y, ctx := bareYard(t), t.Context()
	s := y.Scratch("merge")
	checkout := func(script string, cold bool) string {
		y.advance(script)
		tip, err := y.Fetch(ctx, "main")
		require.NoError(t, err)
		require.NoError(t, s.Checkout(ctx, tip, cold))
		require.Equal(t, string(tip), y.sh(s.Path(), "git rev-parse HEAD"))
		return y.sh(s.Path(), "git status -s --ignored")
	}
	require.Error(t, s.Keep(ctx, y.tip("main"), nil))
	require.Empty(t, checkout("echo 1 >n", false))
	require.DirExists(t, filepath.Dir(s.Record()))
	before, err := os.Stat(filepath.Join(s.Path(), "b.txt"))
	require.NoError(t, err)

	const mess = `mkdir -p deps logs; touch deps/lib logs/x.log .env stray; git init -q nested
		git update-index --skip-worktree a.txt; echo z >a.txt; echo stray >.git/info/exclude; touch .git/index.lock`
	y.sh(s.Path(), mess)
	require.Empty(t, checkout("echo 2 >n", false))
	require.Equal(t, "a", readText(s.Path(), "a.txt"))
	after, err := os.Stat(filepath.Join(s.Path(), "b.txt"))
	require.NoError(t, err)
	require.Equal(t, before.ModTime(), after.ModTime())

	for _, c := range []struct {
		script, want string
		cold         bool
	}{{"echo 3 >n", "!! deps/", false}, {"echo 4 >n", "", true}, {"echo {} >package.json", "", false}, {"rm b.txt", "", false}, {"echo '*.log' >.gitignore", "", false}} {
		y.sh(s.Path(), mess)
		installed, err := s.Installed(ctx)
		require.NoError(t, err)
		require.NoError(t, s.Keep(ctx, y.tip("main"), installed))
		require.Equal(t, c.want, checkout(c.script, c.cold))
	}

	y.sh(s.aside("git"), "touch index.lock")
	require.Empty(t, checkout("echo 5 >n", false))
	require.ErrorContains(t, s.Checkout(ctx, "0123456789012345678901234567890123456789", false), "check out 01234567")
	require.NoError(t, s.Remove())
	require.NoDirExists(t, s.Path())
}

func BenchmarkNewWorkspace(b *testing.B) {
	y := bareYard(b)
	y.advance("for d in $(seq 50); do mkdir $d; for f in $(seq 100); do echo $d $f >$d/$f; done; done")
	y.prepare()
	b.Run("prepare", func(b *testing.B) {
		for b.Loop() {
			_, err := y.Workspace(rand.Text()).Prepare(b.Context(), Work{Base: "main", Branch: branch})
			require.NoError(b, err)
		}
	})
	b.Run("git worktree add", func(b *testing.B) {
		for b.Loop() {
			y.sh(y.origin, "git worktree add -q --detach "+b.TempDir())
		}
	})
}

func TestSubmoduleStaysASubmodule(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	w, _ := y.prepare()
	saved := y.save(w, `git -c protocol.file.allow=always submodule add -q "`+y.origin+`" lib`)
	require.Equal(t, []string{".gitmodules", "lib"}, saved.Files)
}

func TestUnreadableWorkspaceIsKept(t *testing.T) {
	t.Parallel()
	y, ctx := bareYard(t), t.Context()
	w, _, _ := y.work("echo 1 >new")
	y.sh(w.Path(), "echo precious >left; echo '[torn' >>.git/config")
	for _, err := range []error{
		second(w.Check(ctx, Completion{Message: "Work"})), second(w.Save(ctx, "Work")), second(w.Prepare(ctx, Work{Base: "main", Branch: branch})),
		second(w.Prepare(ctx, Work{Base: "main", Branch: branch + "-2"})), w.Remove(ctx), w.RunSetup(ctx, nil),
		second(y.Unlanded(ctx, bead, Work{Base: "main", Branch: branch}, false)),
	} {
		require.ErrorContains(t, err, "bad config line")
	}
	warnings, err := y.Bundle(ctx, filepath.Join(t.TempDir(), "bundle"))
	require.NoError(t, err)
	require.Contains(t, warnings[0], "bad config line")
	require.Equal(t, "precious", readText(w.Path(), "left"))

	require.NoError(t, os.RemoveAll(w.Path()))
	require.ErrorContains(t, second(w.Save(ctx, "Work")), "is gone")
	y.prepare()
	require.Equal(t, "1", readText(w.Path(), "new"))
}

func TestSaveResetsNothingThatItCannotRescue(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	w, _, _ := y.work("echo 1 >one; git add one; git commit -qm One; echo 2 >two")
	y.sh(y.MirrorDir(), "touch refs/railyard")
	for _, script := range []string{"git rebase main --exec false || true", "git rebase --abort; git checkout -q --detach main"} {
		before := y.sh(w.Path(), script+"; echo precious >a.txt; git status; git branch -v")
		require.ErrorContains(t, second(w.Save(t.Context(), "Work")), "update-ref")
		require.Contains(t, before, y.sh(w.Path(), "git status; git branch -v"))
	}
}
