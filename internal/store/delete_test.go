package store

import (
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
)

func TestDeletingBeadsLeavesTheGraphWhole(t *testing.T) {
	y := newRig(t)
	ran := y.task()
	e := y.engine()
	e.settle(e.start(), Result{Status: bead.RunInterrupted})
	epic, plan := y.epic(), y.epic()
	done, last, step := y.child(epic), y.child(epic), y.child(plan)
	y.finish(done, "")
	dependent := y.epic(last)
	below := y.child(dependent)
	must(y.Say(ctx, last, "Mind the lock", false))

	require.ErrorContains(t, errOf(y.Delete(ctx, []string{last, ran}, false)), "has been worked on")
	require.ErrorContains(t, errOf(y.Delete(ctx, []string{last, plan}, false)), "--children")
	require.ErrorIs(t, errOf(y.Delete(ctx, []string{last, "be-zzzzz"}, false)), ErrNotFound)
	y.is(bead.Ready, last)

	deletion := must(y.Delete(ctx, []string{last, plan, last}, true))
	require.ElementsMatch(t, []string{last, plan, step}, deletion.Deleted)
	require.Equal(t, []string{below}, deletion.Freed)
	require.ErrorIs(t, errOf(y.Bead(ctx, step)), ErrNotFound)
	require.Empty(t, y.get(dependent).BlockedBy)
	require.Empty(t, must(y.MessageDepth(ctx)))
	y.is(bead.Done, epic)
}

func TestADeletedBeadNoLongerLengthensAChain(t *testing.T) {
	y := newRig(t)
	ids := y.chains()
	must(y.Delete(ctx, []string{ids["short 2"]}, false))
	require.Equal(t, []string{"child", "alone", "short"}, y.chainOrder())
}
