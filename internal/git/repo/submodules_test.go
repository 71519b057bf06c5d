package repo

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

const asAnn = `git() { command git -c user.name=Ann -c user.email=ann@example.com -c protocol.file.allow=always "$@"; }; `

// withSubmodule gives the yard the submodule lib, at the first of its versions v1 to v3. It has a submodule of its own.
func withSubmodule(y *yard) *yard {
	y.sh(filepath.Dir(y.user), asAnn+`git init -q inner; (cd inner; echo inner >f; git add f; git commit -qm Inner)
		git init -q lib; cd lib; git submodule add -q ../inner inner
		for v in v1 v2 v3; do echo $v >version; git add .; git commit -qm $v; git tag $v; done`)
	y.advance(asAnn + "git submodule add -q ../lib lib; git -C lib checkout -q v1")
	return y
}

func (y *yard) libAt(c Commit) string {
	return y.sh(filepath.Join(y.user, "../lib"), "git describe --tags "+y.sh(y.Workspace(bead).Path(), "git rev-parse "+string(c)+":lib"))
}

func (y *yard) shelved() string {
	return y.sh(y.opts.StateDir, "cat rescued/*/lib/version 2>/dev/null || :")
}

func TestSubmodulesAreCheckedOutAndFollowTheBase(t *testing.T) {
	t.Parallel()
	y := withSubmodule(checkoutYard(t))
	y.sh(y.user, "rm -rf .git/modules/lib/modules; git -C lib branch keep v3")
	w, _ := y.prepare()
	for _, dir := range []string{w.Path(), y.checkOut()} {
		require.Equal(t, "v1 inner", y.sh(dir, "git submodule -q update --init --recursive; git status --porcelain; cat lib/version lib/inner/f | xargs"))
	}
	y.sh(y.Scratch("test").Path(), "echo litter >lib/junk; echo litter >lib/inner/f")
	require.Equal(t, []string{"new"}, y.save(w, "touch new").Files)

	y.advance("git -C lib checkout -q v2")
	y.prepare()
	require.Equal(t, "v2", readText(w.Path(), "lib/version"))
	require.Equal(t, "v2 inner", y.sh(y.checkOut(), "git status --porcelain; cat lib/version lib/inner/f | xargs"))

	// An agent that merges the base itself leaves the submodule's checkout behind.
	y.advance("git -C lib checkout -q v3")
	y.checkOut()
	saved := y.save(w, "git fetch -q --no-recurse-submodules; git merge -q --no-edit origin/main; touch more")
	require.Equal(t, "v3", y.libAt(saved.Commit))

	y.advance("git rm -qf lib; mkdir lib; echo vendored >lib/version")
	y.prepare()
	require.Equal(t, "version", y.sh(w.Path(), "ls -A lib"))
	require.Equal(t, []string{"more", "new"}, y.save(w, ":").Files)
	require.Equal(t, "vendored", readText(y.checkOut(), "lib/version"))
	require.Empty(t, y.shelved())
}

func TestAnAgentMayMoveASubmoduleButNotChangeIt(t *testing.T) {
	t.Parallel()
	y, ctx := withSubmodule(bareYard(t)), t.Context()
	y.sh(y.user, "git config --remove-section submodule.lib; mv .git/modules ../modules")
	w, _ := y.prepare()
	require.NoError(t, w.RunSetup(ctx, func() error {
		y.sh(w.Path(), "touch lib/built")
		return nil
	}))
	check := func(script string) error {
		y.sh(w.Path(), script)
		return second(w.Check(ctx, Completion{Message: "Work"}))
	}
	require.NoError(t, check("git -C lib fetch -q --tags --no-recurse-submodules; git -C lib checkout -q v2"))
	require.Equal(t, "v2", y.libAt(y.save(w, ":").Commit))

	require.ErrorContains(t, check("echo edited >lib/version"), "the submodule lib has changes to version;")
	require.ErrorAs(t, check("git -C lib commit -qam Edited"), new(*Incomplete))
	unfit := y.save(w, ":").Commit
	require.NoError(t, w.Push(ctx, unfit))
	require.ErrorAs(t, y.Scratch("test").Checkout(ctx, unfit, false), new(*Incomplete))
	y.elsewhere().prepare()

	require.NoError(t, w.Remove(ctx))
	require.Equal(t, "edited", y.shelved())
}

func TestTwoMovesOfASubmoduleConflictInTheWorkspaceToo(t *testing.T) {
	t.Parallel()
	y := withSubmodule(bareYard(t))
	w, _, work := y.work("git -C lib fetch -q --tags --no-recurse-submodules; git -C lib checkout -q v2")
	y.sh(w.Path(), "echo stray >lib/version")
	base := y.advance("git -C lib checkout -q v3")
	_, p := y.prepare()
	_, conflicts, err := y.MergeTree(t.Context(), base, work)
	require.NoError(t, err)
	require.Equal(t, []string{"lib"}, conflicts)
	require.Equal(t, conflicts, p.Conflicts)
	require.Equal(t, "stray", y.shelved())
	require.ErrorAs(t, second(w.Check(t.Context(), Completion{Message: "Work"})), new(*MarkersError))

	saved := y.save(w, "git -C lib fetch -q --tags --no-recurse-submodules; git -C lib checkout -q v3; git add lib")
	require.Empty(t, saved.Markers)
	require.Equal(t, "v3", y.libAt(saved.Commit))
}

func TestASubmoduleThatCannotBeFetchedIsRefusedOrLeftOut(t *testing.T) {
	t.Parallel()
	y := withSubmodule(bareYard(t))
	y.sh(y.user, "rm -rf ../lib .git/modules")
	_, err := y.examine()
	require.ErrorContains(t, err, "git config submodule.lib.update none")
	_, err = y.Workspace(bead).Prepare(t.Context(), Work{Base: "main", Branch: branch})
	require.ErrorAs(t, err, new(*Incomplete))
	require.NotErrorAs(t, err, new(*WorkspaceError))

	y.sh(y.user, "git -C .. config -f 'my project/.git/config' submodule.lib.update none")
	_, err = y.examine()
	require.NoError(t, err)
	w, _ := y.prepare()
	require.Equal(t, []string{"new"}, y.save(w, "touch new").Files)
}

func TestABeadsOwnSubmoduleIsFetchedWithoutTheUsersAccess(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	other := checkoutYard(t)
	other.advance("touch other")
	w, _ := y.prepare()
	y.sh(w.Path(), asAnn+`git submodule add -q "`+other.user+`" other`)
	require.ErrorContains(t, second(w.Check(t.Context(), Completion{Message: "Work"})), "without credentials")
	y.sh(y.user, "git config protocol.file.allow always")
	require.NoError(t, second(w.Check(t.Context(), Completion{Message: "Work"})))
}

func TestRelativeSubmoduleURLs(t *testing.T) {
	t.Parallel()
	for parent, want := range map[string]string{
		"https://host.example/team/app.git": "https://host.example/team/lib.git",
		"git@host.example:team/app/":        "git@host.example:team/lib.git",
		"git@host.example:app":              "git@host.example:lib.git",
		"file:///srv/app":                   "file:///srv/lib.git",
		"/srv/app":                          "/srv/lib.git",
	} {
		require.Equal(t, want, resolveURL(parent, "../lib.git"))
		require.Equal(t, "/else", resolveURL(parent, "/else"))
	}
}
