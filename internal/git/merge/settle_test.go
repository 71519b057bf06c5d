package merge

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/git/repo"
)

func TestMergeAndCarryOverSettleGeneratedFilesAlike(t *testing.T) {
	r, runs := newRig(t, ""), 0
	first, second := r.branch("touch one.dep; echo one >b"), r.branch("touch two.dep; echo two >b")
	_, err := r.merge(first, second, "Second")
	require.Equal(t, &Conflict{[]string{"b"}}, err)

	r.Settle = &repo.Settler{
		Recipe: func(string) (repo.Recipe, bool) { return repo.Recipe{Command: "echo *.dep >b; echo $$ >>b"}, true },
		Run: func(_ context.Context, in *repo.Scratch, recipe repo.Recipe) (bool, error) {
			runs++
			r.sh(in.Path(), recipe.Command)
			return true, nil
		},
	}
	merged, err := r.merge(first, second, "Second")
	require.NoError(t, err)
	require.Equal(t, []string{"b", "two.dep"}, merged.Paths)
	require.Contains(t, r.git("show "+merged.Tree+":b"), "one.dep two.dep")
	carried, err := r.Add(t.Context(), first, Work{From: r.base, Tip: second, Detached: true}, Landing{Message: "Second"})
	require.NoError(t, err)
	require.Equal(t, merged.Tree, carried.Tree)
	require.Equal(t, 1, runs)
}
