package repo

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLinksInAWorkspaceLeadTheYardNowhereElse(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	outside := t.TempDir()
	y.sh(outside, "echo hunter2 >password; mkdir refs; git init -q project")
	w, _ := y.prepare()

	require.NoError(t, w.RunSetup(t.Context(), func() error {
		y.sh(w.Path(), `ln -sf "`+outside+`/password" .git/info/exclude; touch made-by-setup; mkfifo .git/MERGE_AUTOSTASH`)
		return nil
	}))
	require.NotContains(t, y.sh(w.Path(), "cat .git/info/exclude"), "hunter2")

	y.save(w, "git init -q nested; echo n >nested/n.txt")
	y.save(w, `rm -rf nested; ln -s "`+outside+`/project" nested; rm -r .git/refs/remotes/origin; ln -s "`+outside+`/refs" .git/refs/remotes/origin`)
	_, err := w.Prepare(t.Context(), Work{Base: "main", Branch: branch})
	require.Error(t, err)
	require.NoFileExists(t, filepath.Join(outside, "refs", "main"))

	require.NoError(t, w.Remove(t.Context()))
	require.DirExists(t, filepath.Join(outside, "project", ".git"))
}

func TestAGitFolderThatIsALinkIsReplaced(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	other := y.Workspace("be-2")
	_, err := other.Prepare(t.Context(), Work{Base: "main", Branch: "ry/ann/core/be-2"})
	require.NoError(t, err)
	w, _ := y.prepare()

	saved := y.save(w, `rm -rf .git; ln -s ../be-2/.git .git; echo mine >a.txt`)
	require.Equal(t, []string{"a.txt"}, saved.Files)
	require.Equal(t, "## ry/ann/core/be-2", y.sh(other.Path(), "git status -sb"))
}

func TestOnlyHashesPassFromAWorkspaceToTheMirror(t *testing.T) {
	t.Parallel()
	w, _ := bareYard(t).prepare()
	require.ErrorContains(t, w.rescue(t.Context(), "--not"), "no commit's hash")
}

func TestKeepRunsNoFilterOfASubmodule(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	y.advance("git init -q sub; git -C sub -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m Sub")
	tip, err := y.Fetch(t.Context(), "main")
	require.NoError(t, err)
	s, ran := y.Scratch("test"), filepath.Join(t.TempDir(), "ran")
	require.NoError(t, s.Checkout(t.Context(), tip, true))
	y.sh(s.Path(), `cd sub; git init -q; echo 1 >f; git add f; echo '* filter=x' >.gitattributes; git config filter.x.clean 'touch "`+ran+`"'; echo 2 >f`)
	require.NoError(t, s.Keep(t.Context(), y.tip("main"), nil))
	require.NoFileExists(t, ran)
}
