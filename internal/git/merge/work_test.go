package merge

import (
	"testing"

	"railyard/internal/git/repo"

	"github.com/stretchr/testify/require"
)

func TestASpliceIsWhatGitWouldMake(t *testing.T) {
	r := newRig(t, "mkdir -p e/f; echo 1 >e/f/1; echo 2 >e/f/2; git add .; git commit -qm More")
	for _, c := range []struct {
		ours, theirs string
		spliced      bool
	}{
		{"touch d/ours d.txt", "touch d/theirs d-x; rm b", true},
		{"mkdir n; touch n/1", "mkdir n; touch n/2; chmod +x b", true},
		{"git mv b moved", "rm e/f/1", true},
		{"rm e/f/1", "rm e/f/2", false},
		{"git mv d renamed", "touch d/new", false},
		{"git mv b one", "git mv b two", false},
		{"echo 21 >>d/a", "seq 0 20 >d/a", false},
		{"touch n", "mkdir n; touch n/1", false},
	} {
		ours, theirs := r.branch(c.ours), r.branch(c.theirs)
		tree, spliced := r.splice(ours, Work{From: r.base, Tip: theirs})
		require.Equal(t, c.spliced, spliced, c.ours)
		if spliced {
			require.Equal(t, r.git("merge-tree --write-tree "+string(ours+" "+theirs)), tree, c.ours)
		}
	}
}

func TestOnlyTheWorksOwnChangesAreAdded(t *testing.T) {
	r := newRig(t, "")
	under := r.branch("touch under; echo 21 >>d/a")
	top := r.branch("git merge -q out; sed -i.old s/^1$/one/ d/a; rm d/a.old; git commit -qam Half; touch top")
	work, err := r.WorkOf(t.Context(), r.base, top, under)
	require.NoError(t, err)
	require.Equal(t, Work{From: under, Tip: top, Detached: true, Paths: []string{"d/a", "top"}}, work)

	alone, err := r.Add(t.Context(), r.base, work, Landing{Message: "Top"})
	require.NoError(t, err)
	require.Equal(t, work.Paths, alone.Paths)
	require.NotContains(t, r.git("show "+alone.Tree+":d/a"), "21")
	require.NotContains(t, r.git("rev-list "+string(alone.Commit)), under)

	behind, err := r.Add(t.Context(), r.land(under).Commit, work, Landing{Message: "Top"})
	require.NoError(t, err)
	require.Equal(t, string(top), r.git("rev-parse "+string(behind.Commit)+"^2"), "the agent's commits stay where they can")
}

func TestACommitThatTheMirrorLacksIsAnErrorAndNoConflict(t *testing.T) {
	r := newRig(t, "")
	ctx, tip := t.Context(), r.branch("touch new")
	ahead := []repo.Step{{Commit: tip, Parents: []repo.Commit{r.base}}}
	for i, err := range []error{
		errOf(r.WorkOf(ctx, missing, tip, r.base)),
		errOf(r.WorkOf(ctx, r.base, missing, "")),
		errOf(r.Add(ctx, missing, Work{From: r.base, Tip: tip}, Landing{})),
		errOf(r.Add(ctx, r.base, Work{From: r.base, Tip: missing, Detached: true}, Landing{})),
		errOf(r.Sync(ctx, repo.Divergence{Trial: missing, Base: r.base, Ahead: ahead}, "")),
		errOf(r.Promote(ctx, repo.Divergence{Trial: tip, Base: missing, Ahead: ahead}, true, "")),
		errOf(r.Promote(ctx, repo.Divergence{Trial: missing, Base: r.base, Promoted: tip, Copies: []repo.Copy{{Commit: tip}}}, true, "")),
		errOf(r.Promote(ctx, repo.Divergence{Trial: r.base, Base: missing, Promoted: tip, Copies: []repo.Copy{{Commit: tip}}}, true, "")),
		errOf(r.Inverse(ctx, []repo.Span{{Tip: tip}, {Tip: missing}}, "")),
		errOf(r.Inverse(ctx, []repo.Span{{Tip: missing}}, "")),
	} {
		require.Error(t, err, i)
		require.NotErrorAs(t, err, new(*Conflict), i)
	}
}

func errOf[T any](_ T, err error) error { return err }
