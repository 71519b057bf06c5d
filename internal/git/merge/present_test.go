package merge

import (
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/git/repo"
)

func TestUnsignedWorkIsMergedAsASignedCopy(t *testing.T) {
	r := newRig(t, `ssh-keygen -q -t ed25519 -N '' -f .git/key; git config gpg.format ssh; git config user.signingKey "$PWD/.git/key"; git config commit.gpgSign true`)
	work := repo.Commit(r.sh(r.user, "git checkout -qb side; touch new; git add new; git commit -q --no-gpg-sign -m Work; git rev-parse HEAD"))
	_, err := r.repo.Fetch(t.Context(), "main", "side")
	require.NoError(t, err)
	merged, err := r.merge(r.base, work, "Explain [skip ci]")
	require.NoError(t, err)
	require.NotContains(t, r.git("cat-file commit "+string(work)), "gpgsig")
	require.Contains(t, r.git("cat-file commit "+string(merged.Commit)+"^2"), "gpgsig")
	require.Empty(t, r.git("diff "+string(work)+" "+string(merged.Commit)+"^2"))
	require.Equal(t, string(r.base), r.git("rev-parse "+string(merged.Commit)+"^2^"))
	require.Equal(t, "Explain (skip ci)", r.git("log -1 --format=%s "+string(merged.Commit)))
}
