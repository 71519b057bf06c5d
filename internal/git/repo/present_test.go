package repo

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func (y *yard) deliver(w *Workspace, script string) Commit {
	y.t.Helper()
	c, err := w.Deliver(y.t.Context(), y.save(w, script), "Work", always)
	require.NoError(y.t, err)
	require.Equal(y.t, []Commit{c, c}, []Commit{y.tip(branch), w.tip(branch)})
	return c
}

func (y *yard) signs() {
	y.sh(y.user, `ssh-keygen -q -t ed25519 -N '' -f ../key; git config gpg.format ssh; git config user.signingKey "$PWD/../key"; git config commit.gpgSign true
		echo "ann@example.com $(cat ../key.pub)" >../signers`)
}

func TestDeliveredWorkIsSignedAndOtherwiseTheSame(t *testing.T) {
	needs(t, "ssh-keygen")
	t.Parallel()
	y := bareYard(t)
	y.signs()
	w, _ := y.prepare()
	const log = "git -c gpg.ssh.allowedSignersFile=../signers log main.." + branch + " --topo-order --format="
	first := y.deliver(w, `touch 1; git add 1; git commit -q --author 'Bo Ö <bo@example.com>' --date '2001-02-03 04:05:06 +0530' -m One -m '	indented'; touch 2`)
	require.Equal(t, "G Ann Work\nG Bo Ö One", y.sh(y.origin, log+"'%G? %an %s'"))
	require.Equal(t, "2001-02-03T04:05:06+05:30 One\n\n\tindented", y.sh(y.origin, "git log -1 --format='%aI %B' "+branch+"^"))

	y.advance("echo 2 >a.txt")
	y.prepare()
	y.deliver(w, "touch 3")
	require.Equal(t, "G\nG\nG\nG", y.sh(y.origin, log+"%G?"))
	require.Contains(t, y.sh(y.origin, log+"%H"), string(first))
	require.NoError(t, second(w.Check(t.Context(), Completion{Message: "Work"})))

	y.sh(y.user, "rm ../key")
	last := y.deliver(w, "touch 4")
	require.ErrorContains(t, second(y.Presentable(t.Context(), last)), "unlock your signing key")
}

func TestOnlyCheckpointsSkipCI(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{"uncommitted": "touch new", "committed": "touch new; git add new; git commit -qm 'Mine [CI skip]'"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			y, ctx := bareYard(t), t.Context()
			messages := func() string { return strings.ToLower(y.sh(y.origin, "git log --format=%B main.."+branch)) }
			w, _ := y.prepare()
			y.sh(w.Path(), script)
			require.NoError(t, w.Checkpoint(ctx, "Unfinished", always))
			require.NoError(t, w.Checkpoint(ctx, "Unfinished", always))
			require.Len(t, w.checkpoints(), 1)
			require.Equal(t, "Unfinished\n\n[skip ci]", y.sh(y.origin, "git log -1 --format=%B "+branch))

			// Another machine takes the work over, and finds nothing to add.
			other, _ := y.elsewhere().prepare()
			y.deliver(other, ":")
			require.NotContains(t, messages(), "[")

			// Or a person finishes it by hand.
			y.sh(y.origin, "git update-ref refs/heads/"+branch+" "+string(w.checkpoints()[0]))
			saved, err := y.elsewhere().Unlanded(ctx, bead, Work{Base: "main", Branch: branch}, false)
			require.NoError(t, err)
			require.Equal(t, saved.Commit, y.tip(branch))
			require.NotContains(t, messages(), "[")
		})
	}
}
