package repo

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// checkpoint runs script as the agent, and returns where the branch is after a checkpoint.
func (y *yard) checkpoint(w *Workspace, script string) Commit {
	y.t.Helper()
	y.sh(w.Path(), script)
	require.NoError(y.t, w.Checkpoint(y.t.Context(), "Unfinished", always))
	return y.tip(branch)
}

func TestCheckpointsDisturbNoAgentAndLeaveNoTrace(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	w, _ := y.prepare()
	require.Empty(t, y.checkpoint(w, "true"), "there is no work yet")

	const view = "git --no-optional-locks status -s; git for-each-ref; cksum .git/index"
	before := y.sh(w.Path(), "echo staged >a.txt; git add a.txt; echo 1 >new; echo secret >.env;"+view)
	first := y.checkpoint(w, "true")
	require.Equal(t, before, y.sh(w.Path(), view))
	require.Equal(t, "a.txt\nnew", y.sh(y.origin, "git diff --name-only main "+branch))
	require.Equal(t, first, y.checkpoint(w, "true"))
	require.NotEqual(t, first, y.checkpoint(w, "echo 2 >new; git add new; git commit -qm Own; echo 3 >new"))

	// The engine dies without hearing that its push worked, and the agent has gone on.
	st, err := w.load()
	require.NoError(t, err)
	st.Pushed = first
	require.NoError(t, w.store(st))
	y.sh(w.Path(), "git checkout -q new")
	w, p := y.prepare()
	require.Empty(t, p.Conflicts)
	tip := y.save(w, "true").Commit
	require.NoError(t, w.Push(t.Context(), tip))
	require.Equal(t, tip, y.tip(branch))
	require.False(t, w.Checkpointed())
	require.Equal(t, "Own", y.sh(y.origin, "git log --format=%s --all ^main"))
}

func TestNoCheckpointHasMarkersOrComesFromAReadOnlyPhase(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	w := y.conflict()
	pushed := y.tip(branch)
	require.Equal(t, pushed, y.checkpoint(w, "echo more >new"))
	resolved := y.checkpoint(w, "echo both >a.txt")
	require.Equal(t, "both", y.sh(y.origin, "git show "+branch+":a.txt"))

	y.save(w, "true")
	require.NoError(t, w.BeginReading(t.Context()))
	require.Equal(t, resolved, y.checkpoint(w, "echo scribble >a.txt"))
}

func TestWorkMovesHostAndBack(t *testing.T) {
	t.Parallel()
	ctx, here := t.Context(), bareYard(t)
	old, _ := here.prepare()
	here.checkpoint(old, "echo 1 >new")
	here.sh(old.Path(), "echo late >new")
	require.NoError(t, old.GiveWay(ctx, branch))
	require.Equal(t, "late", here.sh(old.Path(), "cat new"), "nobody has pushed anything better")

	there := here.elsewhere()
	require.NoError(t, there.Workspace(bead).GiveWay(ctx, branch))
	_, _, tip := there.work("echo 2 >>new")

	require.ErrorIs(t, old.Checkpoint(ctx, "Unfinished", replaced), errReplaced)
	require.ErrorIs(t, old.PushAs(ctx, here.save(old, "true").Commit, replaced), errReplaced)
	require.Equal(t, tip, here.tip(branch))

	require.NoError(t, old.GiveWay(ctx, branch))
	w, p := here.prepare()
	require.Empty(t, p.Conflicts)
	require.Equal(t, "1\n2", here.sh(w.Path(), "cat new"))
	require.Contains(t, here.rescued(), "+late")
}
