package repo

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// countdownGit runs the real git, except for the one call at which the count in its folder reaches zero.
const countdownGit = `#!/bin/sh
if read -r left 2>/dev/null <"${0%/*}/left"; then
	[ "$left" -gt 0 ] || { rm "${0%/*}/left"; echo "fatal: out of luck" >&2; exit 128; }
	echo $((left - 1)) >"${0%/*}/left"
fi
exec "${0%/*}/real/git" "$@"
`

// failingGit returns a function that repeats a step, with git failing one call later each time, until the step gets through
// without meeting the failure.
func failingGit(t *testing.T) (outlast func(step func() error)) {
	dir := t.TempDir()
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	require.NoError(t, os.Symlink(filepath.Dir(git), filepath.Join(dir, "real")))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "git"), []byte(countdownGit), 0o700))
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	return func(step func() error) {
		t.Helper()
		for n, count := 0, filepath.Join(dir, "left"); ; n++ {
			require.NoError(t, os.WriteFile(count, []byte(strconv.Itoa(n)+"\n"), 0o600))
			err := step()
			if os.Remove(count) == nil {
				require.NoError(t, err, "after git had failed at each of %d calls", n)
				return
			}
		}
	}
}

func TestWorkIsKeptAndWithdrawnWorkLeftOutWhereverGitFails(t *testing.T) {
	ctx, y := t.Context(), bareYard(t)
	first := y.advance("echo 'b.txt merge=union' >.gitattributes")
	y.sh(y.user, "git checkout -qb under; echo under | tee -a a.txt >>b.txt; git commit -qam Under; git push -q origin under; git checkout -q main")
	under := Layer{Bead: "be-0", Branch: "under", From: first, Tip: y.tip("under")}
	y.advance("echo new >c.txt")

	outlast, w := failingGit(t), y.Workspace(bead)
	work := Work{Base: "main", Branch: branch, Stack: []Layer{under}}
	var prepared Prepared
	var saved Saved
	prepare := func() (err error) { prepared, err = w.Prepare(ctx, work); return err }
	handIn := func() {
		outlast(func() error { _, err := w.Try(ctx, func() error { return nil }); return err })
		outlast(func() error { _, err := w.Check(ctx, Completion{Message: "Work"}); return err })
		outlast(func() error { _, err := w.Amended(ctx, "Work"); return err })
		outlast(func() (err error) { saved, err = w.Save(ctx, "Work"); return err })
		outlast(func() (err error) { saved.Commit, err = w.Deliver(ctx, saved, "Work", always); return err })
	}
	outlast(prepare)
	y.sh(w.Path(), "echo mine | tee -a a.txt >>b.txt")
	handIn()
	require.Equal(t, "a\nunder\nmine\nnew", y.sh(y.origin, "git show "+branch+":a.txt "+branch+":c.txt"))

	work.Stack, work.BuiltOn = nil, saved.Base
	outlast(prepare)
	require.Equal(t, []string{"a.txt"}, prepared.Conflicts)
	y.sh(w.Path(), "grep -v '^[<=>]' a.txt >new; mv new a.txt")
	handIn()
	require.Equal(t, "a\nmine\nb\nmine", y.sh(y.origin, "git show "+branch+":a.txt "+branch+":b.txt"))
	require.Empty(t, y.sh(y.origin, "git diff --name-only main "+branch+" -- . :!a.txt :!b.txt"))

	y.pushByHand("echo more >>c.txt")
	var unrecorded string
	outlast(func() (err error) {
		unrecorded, err = y.elsewhere().Unrecorded(ctx, bead, branch, saved.Commit)
		return err
	})
	require.Contains(t, unrecorded, "has changes to c.txt")
}
